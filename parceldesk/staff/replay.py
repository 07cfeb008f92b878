"""Ask a stored turn again, against today's documents and settings."""

import json
from difflib import Differ

from pydantic import BaseModel

from graph.context import Context
from graph.graph import rehearse
from graph.nodes.understand import PREPARED
from graph.state import Json
from parceldesk.errors import OperatorError
from parceldesk.handoff import NOTICE
from parceldesk.records.turns import TurnRecord


class Replay(BaseModel):
    reply: Json
    steps: list[Json]
    difference: list[str]  # lines marked "- " then, "+ " now; none if nothing differs


def replay(stored: TurnRecord, context: Context) -> Replay:
    if not stored.steps:
        raise OperatorError("The assistant didn't take this turn, so there is nothing to replay.")
    if any(part["read_as"] == PREPARED for part in stored.steps[0]["detail"].get("parts", [])):
        raise OperatorError("This turn was an MCP call, with no message to replay. Make the call again instead.")
    turn = rehearse(context, stored.message, stored.memory)
    reply, steps = turn.reply.model_dump(), [step.model_dump() for step in turn.steps]
    then, now = _lines(stored.reply, stored.steps), _lines(reply, steps)
    difference = [line for line in Differ().compare(then, now) if not line.startswith("?")]
    return Replay(reply=reply, steps=steps, difference=difference if then != now else [])


def _lines(reply: Json, steps: list[Json]) -> list[str]:
    # The desk adds its notices after the graph has answered, so a replay never has them.
    text = "\n".join(block["text"] for block in reply["blocks"] if block["card"] != NOTICE)
    return [
        f"path: {' > '.join(step['node'] for step in steps)}",
        *(f"call: {call['tool']} {json.dumps(call['arguments'], ensure_ascii=False)}" for call in reply["calls"]),
        *(f"source: {source['file']}, {source['section']}" for source in reply["sources"]),
        *(line.strip() for line in text.splitlines() if line.strip()),
    ]
