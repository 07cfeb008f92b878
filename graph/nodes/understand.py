"""Find the requests in a message, and merge them with the request under way."""

from dataclasses import replace

from graph.context import Context
from graph.cues import says
from graph.dialogue import Dialogue
from graph.reading import ACTION, PERSON, QUESTION, Part
from graph.state import Doubt, Json, Question, Request, Turn
from graph.weighing import Weighing

SURE = 0.5
WORTH_ASKING = 0.1  # a reading less likely than this is not put to the model


def understand(turn: Turn, context: Context) -> Json:
    memory = turn.memory
    # A tool may have been removed since the conversation's last turn.
    memory.requests = [kept for group in memory.requests if (kept := [r for r in group if r.tool in context.tools])]
    if memory.offer == "choice" and (chosen := _chosen(turn.message, memory.requests[-1])):
        turn.propose(chosen)
        return {"parts": [{"text": turn.message, "read_as": "a choice between the readings offered"}]}
    parts = context.reader.read(turn.message)
    details = []
    for part in parts:
        made = [proposal.held for proposal in turn.proposals if proposal.held]
        dialogue = Dialogue(context.tools, context.reader, [*memory.requests, made] if made else memory.requests)
        details.append(_take(_with_shared_values(part, parts, context), dialogue, turn))
    return {"parts": details}


def _chosen(message: str, offered: list[Request]) -> list[Request]:
    picks = {"both": offered, "first": offered[:1], "second": offered[1:]}
    return next((requests for cue, requests in picks.items() if says(cue, message) and len(message.split()) < 6), [])


def _with_shared_values(part: Part, parts: list[Part], context: Context) -> Part:
    """In "how much is it? And how long from A to B?", the first request shares the values of the second."""
    tool = context.tools.get(part.label)
    if not tool or any(p.key for m in part.mentions for p in tool.taking(m.kind)):
        return part
    later = next((other for other in parts if other.start > part.start and other.label in context.tools), None)
    if not later or says("another", later.text):
        return part
    return replace(part, mentions=[*part.mentions, *(m for m in later.mentions if tool.taking(m.kind))])


def _take(part: Part, dialogue: Dialogue, turn: Turn) -> Json:
    weighing, tools = Weighing(part, dialogue, bool(turn.memory.question)), dialogue.tools
    scores, held = weighing.readings()
    (best, score), *_ = ranked = list(scores.items())[:3]
    rivals = {name: p for name, p in ranked if p >= WORTH_ASKING and (name in tools or name == QUESTION)}
    if score < SURE and best in rivals and len(rivals) > 1:
        turn.doubts.append(Doubt(part.text, rivals, held, dialogue.reader.classifier.nearest(part.vector, rivals)))
    elif best in tools and tools[best].needs_model:
        turn.doubts.append(Doubt(part.text, {best: score}, held))
    elif best in held:
        turn.propose(held[best])
        turn.notes += [m.note for m in part.mentions if m.value is None and tools[held[best][0].tool].taking(m.kind)]
    elif best == QUESTION:
        turn.remarks += ["cannot_act"] if part.label == ACTION else []
        turn.questions.append(Question(part.text, turn.memory.question, part.vector if part.is_verbatim else None))
    elif best == PERSON:
        turn.wants_person = True
    else:
        _chat(weighing.small_talk, part, dialogue, turn)
    values = [
        {"kind": m.kind, "value": m.value, "words": part.message[m.start : m.end], "rejected": m.rejected}
        for m in part.mentions
    ]
    return {"text": part.text, "read_as": best, "scores": {name: round(p, 3) for name, p in ranked}, "values": values}


def _chat(act: str, part: Part, dialogue: Dialogue, turn: Turn) -> None:
    if act in ("yes", "okay") and turn.memory.offer == "person" and part.scores["yes"] > 0.1:
        turn.wants_person = True
    elif act == "cannot_say" and dialogue.pending:
        turn.propose(dialogue.pending)
        turn.stalled = True
    else:
        if act == "cancel":
            turn.memory.requests = []
        turn.stalled = act == "upset"
        turn.remarks.append(act)
