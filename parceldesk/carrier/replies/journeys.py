"""Prices, arrival dates, routes and services."""

from dataclasses import dataclass
from decimal import Decimal

from graph.language import Language, Markdown
from graph.replies.reply import Block, Card, Occasion, Presentation, Row
from parceldesk.carrier.domain.results import Estimate, Journey, Offer, Quote, Routes
from parceldesk.carrier.domain.tariff import WEEKDAYS, Route


@dataclass(frozen=True)
class Journeys:
    language: Language

    def quote(self, quote: Quote, _: Occasion) -> Presentation:
        if quote.total is None:
            return _text(*self._no_price(quote))
        language, journey = self.language, quote.journey

        def money(amount: Decimal) -> str:
            return language.money(amount, quote.currency)

        extras = [language.plain("price.extra", service=each.label, fee=money(each.amount)) for each in quote.extras]
        notes = [language.say("price.by_volume", weight=quote.billed_by_volume)] if quote.billed_by_volume else []
        notes += [language.say("price.extras", extras=", ".join(extras))] if extras else []
        card = Card(
            label=self._with_services("price.label", journey, parcel=_parcel(quote)),
            title=language.plain("journey.ends", origin=journey.origin, destination=journey.destination),
            headline=money(quote.total),
            rows=[Row(label=line.label, value=money(line.amount)) for line in quote.lines],
            notes=list(notes),
            total_label=language.plain("price.total"),
        )
        return Presentation([card.block("price")])

    def estimate(self, estimate: Estimate, _: Occasion) -> Presentation:
        if not (schedule := estimate.schedule):
            return _text(*self._refusal(estimate.journey))
        language = self.language
        arrival = self._say("arrival.date", estimate.journey, day=language.day(schedule.arrives))
        leaving = "after_cutoff" if schedule.after_cutoff else "by_cutoff"
        leaving += "_that_day" if schedule.leaves == schedule.handed_in else ""
        days = {"handed_in": language.day(schedule.handed_in), "leaves": language.day(schedule.leaves)}
        leaves = language.say(f"arrival.{leaving}", cutoff=estimate.cutoff, **days)
        takes = language.say(language.counted("arrival.takes", schedule.business_days), days=schedule.business_days)
        return _text(arrival, f"{leaves} {takes}")

    def routes(self, routes: Routes, _: Occasion) -> Presentation:
        say, journey = self.language.say, routes.journey
        end, country = ("from", routes.origin) if routes.origin else ("to", routes.destination)
        if journey and (not journey.route or journey.not_offered):
            return _text(*self._refusal(journey))
        if not routes.routes:
            return _text(say(f"route.none_{end}", country=country))
        if journey and journey.route:
            paragraphs = [self._say("route.yes", journey), _list(self._terms(journey.route, routes))]
        else:
            others = [(route.destination if routes.origin else route.origin, route) for route in routes.routes]
            rows = [say("route.row", country=other, terms=self._brief(route, routes)) for other, route in others]
            paragraphs = [say(f"route.all_{end}", country=country), _list(rows)]
        if routes.surcharges:
            paragraphs.append(say("route.surcharges", surcharges=self.language.listing(routes.surcharges)))
        for country, cities in routes.depots.items():
            paragraphs.append(say("route.depots", country=country, cities=self.language.listing(cities)))
        return _text(*paragraphs)

    def services(self, offer: Offer, _: Occasion) -> Presentation:
        say = self.language.say
        if not offer.services:
            return _text(say("services.none"))
        rows = [
            say("services.row" if each.description else "services.bare", service=each.name, text=each.description)
            for each in offer.services
        ]
        return _text(say("services.lead"), _list(rows), say("services.fees"))

    def _no_price(self, quote: Quote) -> list[Markdown]:
        journey = quote.journey
        if not journey.route or (journey.not_offered and not quote.over_limit):
            return self._refusal(journey)
        if not quote.over_limit:
            return [self._say("price.none", journey, parcel=_parcel(quote))]
        key = "price.too_large" if quote.billed_by_volume else "price.too_heavy"
        return [self._say(key, journey, weight=quote.weight, limit=quote.over_limit, billed=quote.billed_by_volume)]

    def _refusal(self, journey: Journey) -> list[Markdown]:
        listing = self.language.listing
        if journey.route:
            others = listing(list(journey.route.fees), "or")
            refused = self._say("route.no_service", journey, refused=listing(journey.not_offered, "or"))
            return [
                refused,
                self.language.say("route.other_services" if others else "route.only_standard", others=others),
            ]
        others = listing(journey.other_destinations)
        return [
            self._say("route.no_within" if journey.origin == journey.destination else "route.no", journey),
            self._say("route.other_ends" if others else "route.no_other_ends", journey, others=others),
        ]

    def _terms(self, route: Route, routes: Routes) -> list[Markdown]:
        say = self.language.say
        leaves, *prices = self._facts(route, routes)
        by_weight = [say("route.by_weight")] if route.rate is None else []
        return [leaves, say("route.transit", days=route.transit_days), *by_weight, *prices]

    def _brief(self, route: Route, routes: Routes) -> Markdown:
        return Markdown("; ".join(self._facts(route, routes)))

    def _facts(self, route: Route, routes: Routes) -> list[Markdown]:
        language = self.language

        def priced(key: str, amount: Decimal, **values: str) -> Markdown:
            return language.say(key, amount=language.money(amount, routes.currency), **values)

        days = language.listing([language.weekday(WEEKDAYS.index(day)) for day in route.departs])
        facts = [language.say("route.leaves", days=days)]
        facts += [priced("route.rate", route.rate, unit=routes.weight_unit)] if route.rate is not None else []
        facts += [priced("route.minimum", route.minimum_charge)] if route.minimum_charge else []
        for service, fee in route.fees.items():
            facts.append(
                language.say("route.available", service=service)
                if fee is None
                else priced("route.fee", fee, service=service)
            )
        return facts

    def _say(self, key: str, journey: Journey, **values: object) -> Markdown:
        ends = {"origin": journey.origin, "destination": journey.destination}
        return self.language.say(
            self._key(key, journey), services=self.language.listing(journey.services), **ends, **values
        )

    def _with_services(self, key: str, journey: Journey, **values: object) -> str:
        return self.language.plain(self._key(key, journey), services=self.language.listing(journey.services), **values)

    def _key(self, key: str, journey: Journey) -> str:
        """A sentence may have a second form, which names the extras."""
        return f"{key}_with" if journey.services and f"{key}_with" in self.language else key


def _parcel(quote: Quote) -> str:
    return ", ".join(filter(None, [quote.weight, quote.size]))


def _list(items: list[Markdown]) -> Markdown:
    return Markdown("\n".join(f"- {item}" for item in items))


def _text(*paragraphs: str) -> Presentation:
    return Presentation([Block(text="\n\n".join(paragraphs))])
