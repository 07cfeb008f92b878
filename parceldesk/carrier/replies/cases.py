"""A parcel's case. Its situation and the customer's need choose the facts, the advice and the buttons."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from graph.commands import Command, File, HandOff, Start
from graph.language import Language, Markdown
from graph.memory import PERSON, Choice
from graph.replies.reply import Block, Card, Occasion, Presentation, Row
from graph.wording import escape
from parceldesk.carrier.domain.cases import Step, next_step
from parceldesk.carrier.domain.results import Delivery, Tracking
from parceldesk.carrier.domain.shipments import Shipment
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.needs import PROOF

POSTCODE = "destination_postcode"
PRESSES: dict[str, Command] = {
    PERSON: HandOff(),
    "claim": File(kind="claim"),
    "investigate": File(kind="investigate"),
    "not_received": Start(need="not_received", link="same"),
    "damaged": Start(need="claim", link="same"),
}


@dataclass(frozen=True)
class Cases:
    language: Language
    tariff: Callable[[], Tariff]

    def tracking(self, tracking: Tracking, occasion: Occasion) -> Presentation:
        if not (parcel := tracking.shipment):
            unknown = Block(text=self.language.say("parcel.unknown", number=tracking.tracking_number))
            return Presentation([unknown], [self._button(PERSON)], invites=["tracking_number"])
        step = next_step(parcel, occasion.need, occasion.answered, is_overdue=tracking.overdue)
        if (
            PROOF in occasion.beside and occasion.answered and parcel.stage == "finished"
        ):  # the postcode alone needs no advice again
            step = replace(step, topic="", remarks=())
        facts = self._facts(parcel, tracking)
        is_follow_up = bool(occasion.answered) and (
            occasion.need not in ("where_is", "late") or PROOF in occasion.beside
        )
        blocks = [self._reminder(parcel, facts) if is_follow_up else self._card(parcel, tracking, facts)]
        paragraphs = [" ".join(self.language.say(f"case.{key}") for key in step.remarks), self._advice(step)]
        wants_proof = step.has_more_with_proof and PROOF not in occasion.beside
        can_prove = wants_proof and tracking.has_postcode
        asks = [POSTCODE] if can_prove and occasion.need == "who_took" else []
        if can_prove:
            paragraphs.append(self.language.say("proof.ask" if asks else "proof.invite"))
        elif wants_proof and occasion.need == "who_took":
            paragraphs.append(self.language.say("proof.impossible"))
        blocks += [Block(text=text) for text in paragraphs if text]
        return Presentation(blocks, [*map(self._button, step.buttons)], step.offer, asks, [POSTCODE] * can_prove)

    def delivery(self, delivery: Delivery, _: Occasion) -> Presentation:
        say = self.language.say
        if delivery.outcome == "undelivered":  # the status beside it says all that there is
            return Presentation([], [self._button(PERSON)])
        if delivery.outcome != "proved":
            text = say(f"proof.{delivery.outcome}")
            return Presentation(
                [Block(text=text)], [self._button(PERSON)], invites=[POSTCODE] * (delivery.outcome == "wrong")
            )
        lines = [say("proof.left", place=delivery.left)] if delivery.left else []
        lines += [say("proof.taker", taker=delivery.taker)] if delivery.taker else []
        return Presentation([Block(text=" ".join([say("proof.proved"), *(lines or [say("proof.nothing")])]))])

    def _card(self, parcel: Shipment, tracking: Tracking, facts: list[Markdown]) -> Block:
        language = self.language
        ends = {
            "origin": ", ".join(filter(None, [parcel.origin_city, parcel.origin_country])),
            "destination": ", ".join(filter(None, [parcel.destination_city, parcel.destination_country])),
        }
        details = (
            [language.say("parcel.weight", weight=parcel.weight, unit=tracking.weight_unit)] if parcel.weight else []
        )
        details += (
            [language.say("parcel.services", services=language.listing(parcel.services))] if parcel.services else []
        )
        details.append(language.say("parcel.updated", time=language.moment(parcel.last_update)))
        card = Card(
            label=language.plain("parcel.label", number=parcel.tracking_number),
            title=language.plain("journey.ends", **ends),
            headline=parcel.status,
            tone=parcel.stage,
            lines=list(facts),
            rows=[
                Row(label=", ".join(filter(None, [language.moment(event.time), event.place])), value=event.event)
                for event in reversed(parcel.events)
            ],
            notes=[" ".join(details)],
        )
        return card.block("parcel")

    def _reminder(self, parcel: Shipment, facts: list[Markdown]) -> Block:
        """The card is just above, so a follow-up gets the status in a line."""
        values = {"number": parcel.tracking_number, "status": parcel.status}
        status = self.language.say("parcel.status", time=self.language.moment(parcel.last_update), **values)
        return Block(text=" ".join([status, *facts]))

    def _facts(self, parcel: Shipment, tracking: Tracking) -> list[Markdown]:
        language, facts = self.language, []
        day = parcel.estimated_delivery and language.day(parcel.estimated_delivery)
        if not parcel.is_coming:
            pass
        elif tracking.overdue:
            facts.append(language.say("parcel.overdue", day=day))
        elif day and parcel.delivery_window:
            start, end = map(language.time, parcel.delivery_window)
            facts.append(language.say("parcel.window", day=day, start=start, end=end))
        else:
            facts.append(language.say("parcel.expected" if day else "parcel.no_estimate", day=day))
        if parcel.point:
            is_there = parcel.situation == "ready_to_collect" or parcel.stage == "waiting"
            facts.append(language.say("parcel.waiting_at" if is_there else "parcel.point", point=parcel.point))
        if parcel.amount_due and parcel.stage != "finished":
            amount = language.money(parcel.amount_due, self.tariff().company.currency)
            facts.append(language.say("parcel.amount_due", amount=amount))
        return facts

    def _advice(self, step: Step) -> str:
        """The company's own words, whole; or else ours, which state no policy."""
        tariff = self.tariff()
        texts = tariff.advice.get(step.topic, {})
        if own := texts.get(self.language.code) or texts.get(tariff.company.language):
            return escape(own)
        return self.language.say(f"advice.{step.topic}") if f"advice.{step.topic}" in self.language else ""

    def _button(self, name: str) -> Choice:
        return Choice(id=name, label=self.language.plain(f"button.{name}"), commands=[PRESSES[name]])
