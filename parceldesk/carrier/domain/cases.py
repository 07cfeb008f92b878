"""What to tell a customer about their parcel besides the facts, and what can be done."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from parceldesk.carrier.domain.shipments import Shipment

PERSON, CLAIM, INVESTIGATE = "person", "claim", "investigate"
BUTTONS = {
    "": (),
    "not_handed_in": (),
    "moving": (),
    "out_for_delivery": (),
    "delivered": ("not_received", "damaged"),
    "overdue": (INVESTIGATE, PERSON),
    "delayed": (INVESTIGATE, PERSON),
    "not_received": (INVESTIGATE, PERSON),
    "damaged": (CLAIM, PERSON),
    "lost": (CLAIM, PERSON),
}
MAY_BE_OVERDUE = ("moving", "out_for_delivery", "delayed")
EXPECTS_IT = ("late", "not_received", "missed_delivery", "investigate")  # said only of a parcel that hasn't come


@dataclass(frozen=True)
class Step:
    topic: str  # of the advice
    remarks: tuple[str, ...] = ()  # what answers the need itself
    buttons: tuple[str, ...] = ()
    offer: str = ""  # put as a question, which a yes accepts
    has_more_with_proof: bool = False


def next_step(parcel: Shipment, need: str, answered: Sequence[str], *, is_overdue: bool) -> Step:
    """`answered` are the needs that this conversation has already had answered for the parcel."""
    topic = _topic(parcel, need, answered, is_overdue=is_overdue)
    buttons = BUTTONS.get(topic, (PERSON,))
    if PERSON not in buttons and (need != "where_is" or (not topic and parcel.stage in ("waiting", "problem"))):
        buttons = (*buttons, PERSON)
    step = _for_need(Step(topic, buttons=buttons), parcel, need)
    if topic == "not_received" and need in EXPECTS_IT and set(answered) & set(EXPECTS_IT):
        # They have had the advice, and it hasn't helped.
        return replace(step, topic="", remarks=("still_missing",), has_more_with_proof=False)
    if need in answered and need not in ("where_is", "who_took") and not step.offer:  # there is no more to tell
        return replace(step, offer=next(button for button in step.buttons if button in (INVESTIGATE, CLAIM, PERSON)))
    return step


def _topic(parcel: Shipment, need: str, answered: Sequence[str], *, is_overdue: bool) -> str:
    if parcel.situation == "delivered" and need != CLAIM and {need, *answered} & set(EXPECTS_IT):
        return "not_received"
    is_on_its_way = parcel.situation in MAY_BE_OVERDUE or (not parcel.situation and parcel.stage == "underway")
    return "overdue" if is_overdue and is_on_its_way else parcel.situation or ""


def _for_need(step: Step, parcel: Shipment, need: str) -> Step:
    situation, is_delivered = parcel.situation, parcel.situation == "delivered"
    meaning = f"means.{situation or 'unknown'}"
    match need:
        case "meaning":
            return replace(step, remarks=(meaning,))
        case "when" if not parcel.is_coming:
            return replace(step, remarks=(meaning,))
        case "when" if not parcel.delivery_window or step.topic == "overdue":
            return replace(step, remarks=("no_time",))
        case "next_step" if step.topic in ("moving", "out_for_delivery") and not parcel.amount_due:
            return replace(step, remarks=("nothing_to_do",))
        case "next_step" if step.topic != "delivered":
            return replace(step, offer=step.buttons[0])
        case "charges":
            remark = "why_charges" if parcel.amount_due else "no_amount" if situation == "customs" else "no_charges"
            return replace(step, remarks=(remark,), topic="" if is_delivered else step.topic)
        case "change_delivery":
            remark = "too_late_to_change" if parcel.stage == "finished" else "cannot_change"
            return replace(step, remarks=(remark,), offer=PERSON)
        case "claim" if parcel.is_coming:
            return replace(step, remarks=("not_lost",), buttons=(INVESTIGATE, CLAIM, PERSON), offer=CLAIM)
        case "claim":
            return replace(step, buttons=(CLAIM, PERSON), offer=CLAIM)
        case "who_took" if is_delivered:
            return replace(step, topic="", has_more_with_proof=True)
        case "not_received" | "who_took" if situation and not is_delivered:
            return replace(step, remarks=("not_delivered",))
        case "not_received" | "investigate" if not is_delivered:
            return replace(step, offer=INVESTIGATE)
    if step.topic == "not_received":
        return replace(step, offer=INVESTIGATE, has_more_with_proof=True)
    return step
