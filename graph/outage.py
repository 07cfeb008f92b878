"""Read a message with no model at all: what still works while the embedder is away."""

from graph.context import Context
from graph.cues import has_cue
from graph.state import Given, Json, Request, Turn

SHORT = 12  # words; a longer message probably asks for more than its lookup


def read_without_models(turn: Turn, context: Context, cause: str) -> Json:
    turn.doubts, turn.proposals, turn.questions, turn.notes = [], [], [], []
    turn.remarks = [remark for remark in turn.remarks if remark == "unchanged"]
    turn.propose(
        [
            Request(
                tool=tool.name, given={p.name: [Given(value=found.value, words=turn.message[found.start : found.end])]}
            )
            for tool in context.tools.values()
            if tool.works_alone
            for p in tool.parameters.values()
            if p.reader
            for found in p.reader.find(turn.message)
            if found.value
        ]
    )
    accepts_offer = turn.memory.offer == "person" and has_cue("consent", turn.message)
    turn.wants_person = accepts_offer or has_cue("person", turn.message)
    if not turn.wants_person and (not turn.proposals or len(turn.message.split()) > SHORT):
        turn.remarks.append("unavailable")
    turn.faults.append(cause)
    return {"parts": [{"text": turn.message, "read_as": f"only its plain signs, as {cause}"}]}
