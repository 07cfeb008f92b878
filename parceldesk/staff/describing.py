"""Put a trace in words, for the page and the terminal alike."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from parceldesk.records.filings import Filing
from parceldesk.records.tickets import Ticket
from parceldesk.records.turns import Json, TurnRecord


@dataclass(frozen=True)
class Stage:
    node: str
    ms: float
    start: float  # these two are shares of the turn's time
    length: float
    notes: list[list[str]]  # each is a headline, and then its details


def stages(steps: list[Json]) -> list[Stage]:
    if not steps:
        return []
    begun = steps[0]["started"]
    whole = (steps[-1]["started"] - begun) * 1000 + steps[-1]["ms"] or 1
    return [
        Stage(s["node"], s["ms"], (s["started"] - begun) * 1000 / whole, s["ms"] / whole, list(_notes(s["detail"])))
        for s in steps
    ]


def flags(turn: TurnRecord) -> list[str]:
    marks = {
        turn.outcome: turn.outcome != "answered",
        "rejected": turn.rejected,
        "error": turn.error,
        "thumbs down": turn.feedback < 0,
        "thumbs up": turn.feedback > 0,
    }
    return [mark for mark, applies in marks.items() if applies]


def clock(at: float) -> str:
    return f"{datetime.fromtimestamp(at).astimezone():%Y-%m-%d %H:%M:%S %Z}"


def _notes(detail: Json) -> Iterator[list[str]]:
    for part in detail.get("parts", []):
        scores = ", ".join(f"{name} {score:.0%}" for name, score in part.get("scores", {}).items())
        values = [
            f"{v['kind']} {v['value']!r} from {v['words']!r}{', refused' * v['rejected']}"
            for v in part.get("values", [])
        ]
        yield [f"{part['text']!r} read as {part['read_as']}", *([f"how sure: {scores}"] if scores else []), *values]
    for exchange in detail.get("model", []):
        yield [f"prompt, {exchange['tokens_in']} tokens", exchange["prompt"]]
        yield [f"output, {exchange['tokens_out']} tokens", *filter(None, [exchange["output"], exchange["error"]])]
    for verdict in detail.get("verdicts", []):
        if verdict["faults"]:
            yield [f"{verdict['tool']} {_brief(verdict['proposed'])} rejected", *verdict["faults"]]
        if "given" in verdict:
            outcome = f"lacks {', '.join(verdict['missing'])}" if verdict["missing"] else "accepted"
            grounds = (
                f"{name} {g['value']!r} from {g['words']!r}" for name, given in verdict["given"].items() for g in given
            )
            yield [f"{verdict['tool']} {outcome}", *grounds]
    for tool in detail.get("awaiting_confirmation", []):
        yield [f"{tool} waits for the customer to confirm"]
    for call in detail.get("calls", []):
        yield [f"{call['tool']} {_brief(call['arguments'])}", call["error"] or _brief(call["result"])]
    for search in detail.get("searches", []):
        outcome = "answered" if search["answered"] else "not answered"
        passages = (f"{p['score']:5.2f}  {p['file']}, {p['section']}: {p['text']}" for p in search["passages"])
        yield [f"{search['question']!r} {outcome}, confidence {search['confidence']:.0%}", *passages]


def _brief(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) < 600 else f"{text[:600]} ... (the JSON has it all)"


def parcels(ticket: Ticket) -> str:
    numbers = [number.strip() for number in ticket.parcels.split(",") if number.strip()]
    return f"{'Parcel' if len(numbers) == 1 else 'Parcels'}: {', '.join(numbers)}" if numbers else ""


def filed(filing: Filing) -> str:
    """A filing's kind, and its parcel if it has one."""
    return " · ".join(filter(None, (filing.kind.capitalize(), filing.tracking_number)))
