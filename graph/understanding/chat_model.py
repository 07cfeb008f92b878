"""The chat model as interpreter. It only names intents and quotes the customer: readers parse each quote."""

import tomllib
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel, Field, ValidationError

from graph.memory import Memory
from graph.model import Exchange, ask_model
from graph.understanding.domain import Domain
from graph.understanding.parts import ADDED, REFUSED, SUBTRACTED, Entity, Interpretation, Part
from graph.understanding.tokens import candidates
from graph.understanding.translation import to_commands
from graph.values import Mention

MEANINGS = tomllib.loads((Path(__file__).parents[1] / "prompts" / "meanings.toml").read_text("utf-8"))
SIGNS = {"use": "", "remove": REFUSED, "add": ADDED, "subtract": SUBTRACTED}
MAX_REQUESTS, MAX_VALUES = 3, 12


class Quote(BaseModel):
    slot: str
    words: str
    how: str = "use"


class Request(BaseModel):
    intent: str
    values: list[Quote] = Field([], max_length=MAX_VALUES)
    flags: list[str] = []
    words: str = ""


class Output(BaseModel):
    requests: list[Request] = Field(min_length=1, max_length=MAX_REQUESTS)


def meanings(domain: Domain) -> dict[str, str]:
    own = {name: need.description for name, need in domain.needs.items()}
    return own | {tool.name: tool.description for tool in domain.added_tools} | dict(MEANINGS["intents"])


def interpret(
    message: str, memory: Memory, domain: Domain, model: BaseChatModel | None
) -> tuple[Interpretation | None, Exchange]:
    """Return nothing where the model fails, or answers outside the schema."""
    intents = meanings(domain)
    exchange = Exchange.of(
        "interpret", intents=intents, slots=domain.slots, flags=MEANINGS["flags"], recent=memory.recent, message=message
    )
    ask_model(model, exchange, _schema(list(intents), list(domain.slots)))
    try:
        requests = Output.model_validate(exchange.parsed()).requests
    except ValidationError:
        requests = []
    if not requests or any(request.intent not in intents for request in requests):
        exchange.error = exchange.error or "its answer names no known intent"
        return None, exchange
    parts = [_part(request, message, memory, domain, is_alone=len(requests) == 1) for request in requests]
    commands = [command for part in parts for command in to_commands(domain, part, memory)]
    return Interpretation(commands, [part.account for part in parts]), exchange


def _part(request: Request, message: str, memory: Memory, domain: Domain, *, is_alone: bool) -> Part:
    quotes = [quote for quote in request.values if quote.slot in domain.slots and quote.words.strip()]
    # The dialogue holds earlier values itself, and a quote of one may be only a piece of it.
    quotes = [quote for quote in quotes if quote.words in message or quote.words not in "\n".join(memory.said)]
    found = [entity for quote in quotes if (entity := _entity(quote, message, domain))]
    # The same words play one role: a small model fills both ends of a journey with its one place.
    entities = [each for n, each in enumerate(found) if all(each.mention != other.mention for other in found[:n])]
    text = message if is_alone or not request.words or request.words not in message else request.words
    return Part(text, request.intent, frozenset(request.flags), entities)


def _entity(quote: Quote, message: str, domain: Domain) -> Entity | None:
    """Read the quote where it stands, so that half of a number is never taken for the whole.

    A quote that isn't in the message goes on as it is, for the guard to reject in the open.
    """
    reader, sign = domain.slots[quote.slot], SIGNS.get(quote.how, "")
    start = message.lower().find(quote.words.lower())
    if start < 0:
        invented = next((mention for mention in reader.find(quote.words) if mention.value is not None), None)
        is_checked = invented and not sign and reader not in domain.other_readers
        return Entity("", quote.slot, invented, quote.words) if invented and is_checked else None
    quoted = Mention(reader.name, start, start + len(quote.words), None)
    mention = next((found for found in candidates(message, [reader]) if found.overlaps(quoted)), quoted)
    return Entity(sign, quote.slot, mention, message[mention.start : mention.end])


def _schema(intents: list[str], slots: list[str]) -> dict[str, Any]:
    def record(required: list[str], **properties: object) -> dict[str, Any]:
        return {"type": "object", "properties": properties, "required": required}

    def array(items: object, most: int, least: int = 0) -> dict[str, Any]:
        return {"type": "array", "items": items, "minItems": least, "maxItems": most}

    text = {"type": "string"}
    quote = record(["slot", "words"], slot={"enum": slots or [""]}, words=text, how={"enum": list(SIGNS)})
    flags = array({"enum": list(MEANINGS["flags"])}, len(MEANINGS["flags"]))
    request = record(
        ["intent", "values"], intent={"enum": intents}, values=array(quote, MAX_VALUES), flags=flags, words=text
    )
    return record(["requests"], requests=array(request, MAX_REQUESTS, 1))
