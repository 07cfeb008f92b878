"""Find the requests in a message, and merge them with the request under way."""

from dataclasses import replace

from graph.added import AddedTools
from graph.context import Context
from graph.cues import CONTACT, has_cue
from graph.dialogue import Dialogue, picked
from graph.outage import read_without_models
from graph.reading import ACTION, PERSON, QUESTION, MessageReader, Part
from graph.shortlist import leading
from graph.state import Doubt, Json, Question, Request, Turn
from graph.tool import Tool
from graph.weighing import Weighing
from knowledge.availability import UnavailableError

SURE = 0.5
# The chance that a runner-up needs, to contest the likeliest reading.
QUESTION_CONTESTS, LOOKUP_CONTESTS = 0.14, 0.33
MANY_VALUES = 3
OVERRULING = 0.8  # how surely the documents must answer, to overrule a likelier lookup
WORTH_ASKING = 0.1  # a reading less likely than this is not put to the model
PREPARED = "a program's own request"
NO_MODELS = "the models are not there yet"


def understand(turn: Turn, context: Context) -> Json:
    memory = turn.memory
    if turn.proposals or turn.questions:
        if turn.questions and not context.reader:
            turn.questions, turn.remarks, turn.faults = [], ["unavailable"], [NO_MODELS]
        return {"parts": [{"text": turn.message, "read_as": PREPARED}]}
    changes = memory.requests.pop() if memory.offer == "change" and memory.requests else []
    if changes and has_cue("consent", turn.message) and all(change.tool in context.tools for change in changes):
        turn.propose(changes, confirmed=True)
        return {"parts": [{"text": turn.message, "read_as": "consent to the change"}]}
    tool = context.tools.get(changes[0].tool) if changes else None
    if tool and tool.needs_model and has_cue("amending", turn.message):
        said = "\n".join([*memory.said[-2:], f"Correction: {turn.message}"])
        turn.doubts.append(Doubt(said, {tool.name: 1}, {tool.name: changes}))
        return {"parts": [{"text": turn.message, "read_as": "a correction of the change"}]}
    turn.remarks += ["unchanged"] if changes else []
    awaits_contact = memory.offer == "contact" or (memory.handed_off and _is_only_contact(turn.message))
    if awaits_contact and _is_contact(turn.message, context):
        turn.wants_person = turn.left_contact = True
        return {"parts": [{"text": turn.message, "read_as": "a way to reach the customer"}]}
    if not context.reader:
        return read_without_models(turn, context, NO_MODELS)
    try:
        return _read(turn, context, context.reader)
    except UnavailableError as error:
        return read_without_models(turn, context, str(error))


def _is_only_contact(message: str) -> bool:
    """Later in a conversation, a row of digits among other words is as likely to be an order's number."""
    rest = CONTACT.sub("", message)
    return len(rest.split()) <= (8 if "@" in message or has_cue("phoning", rest) else 1)


def _is_contact(message: str, context: Context) -> bool:
    readers = [p.reader for tool in context.tools.values() if tool.works_alone for p in tool.parameters.values()]
    is_lookup = any(found.value for reader in readers if reader for found in reader.find(message))
    return bool(CONTACT.search(message)) and not is_lookup


def _read(turn: Turn, context: Context, reader: MessageReader) -> Json:
    memory, parts = turn.memory, reader.read(turn.message)
    # A tool may have been removed since the conversation's last turn.
    memory.requests = [kept for group in memory.requests if (kept := [r for r in group if r.tool in context.tools])]
    if memory.offer == "choice" and memory.requests and (chosen := _chosen(parts[0], memory.requests[-1])):
        turn.propose(chosen)
        return {"parts": [{"text": turn.message, "read_as": "a choice between the readings offered"}]}
    details = []
    for part in parts:
        made = [proposal.held for proposal in turn.proposals if proposal.held]
        dialogue = Dialogue(context.tools, reader, [*memory.requests, made] if made else memory.requests)
        details.append(_take(_with_shared_values(part, parts, context), dialogue, turn, context))
    return {"parts": details}


def _chosen(part: Part, offered: list[Request]) -> list[Request]:
    if part.mentions or len(part.other_words) > 3:
        return []
    return picked(part.text, offered) or [request for request in offered if part.scores.get(request.tool, 0) > 0.3]


def _with_shared_values(part: Part, parts: list[Part], context: Context) -> Part:
    """In "how much is it? And how long from A to B?", the first request shares the values of the second."""
    tool = context.tools.get(part.label)
    if not tool or any(p.key for m in part.mentions for p in tool.taking(m.kind)):
        return part
    # Values before it that a lookup took are handed on by the dialogue.
    others = (o for o in parts if o is not part and (o.start > part.start or _leaves_values(o, tool, context)))
    source = next((other for other in others if any(tool.taking(m.kind) for m in other.mentions)), None)
    if not source or has_cue("another", source.text) or (source.label == QUESTION and len(source.mentions) < 2):
        return part
    shared = [mention for mention in source.mentions if tool.taking(mention.kind)]
    return replace(part, mentions=sorted([*part.mentions, *shared], key=lambda mention: mention.start))


def _leaves_values(part: Part, tool: Tool, context: Context) -> bool:
    """Whether an earlier part holds values for this tool that its own request has no use for."""
    own = context.tools.get(part.label)
    return any(tool.taking(m.kind) and not (own and own.taking(m.kind)) for m in part.mentions)


def _take(part: Part, dialogue: Dialogue, turn: Turn, context: Context) -> Json:
    weighing, tools = Weighing(part, dialogue, turn.memory.was_asked), dialogue.tools
    scores, held = weighing.readings()
    (best, score), *_ = ranked = list(scores.items())[:3]
    rivals = {name: p for name, p in ranked if p >= WORTH_ASKING and (name in tools or name == QUESTION)}
    question = Question(part.text, turn.memory.question, part.vector if part.is_verbatim else None)
    added = AddedTools(part, dialogue, best, held, has_documents=bool(context.search))
    if doubt := added.before_all_else():
        turn.doubts.append(doubt)
    elif not added.rivals_documents and (contest := _contest(part, scores, held, dialogue)):
        turn.questions.append(replace(question, otherwise=contest, bar=0.5 if best == QUESTION else OVERRULING))
    elif score < SURE and best in rivals and len(rivals) > 1:
        turn.doubts.append(Doubt(part.text, rivals, held, dialogue.reader.classifier.nearest(part.vector, rivals)))
    elif best in tools and tools[best].needs_model:
        turn.doubts.append(Doubt(part.text, {best: score}, held))
    elif best in held:
        turn.propose(held[best])
        if part.scores.get(ACTION, 0) > 0.6:  # it names a parcel, but wants something done to it
            turn.remarks.append("cannot_act")
        turn.notes += [m.note for m in part.mentions if m.value is None and tools[held[best][0].tool].taking(m.kind)]
    elif best == QUESTION:
        turn.remarks += ["cannot_act"] if part.label == ACTION else []
        bar = OVERRULING if added.rivals_documents else question.bar
        turn.questions.append(replace(question, doubt=added.failing_documents(), bar=bar))
    elif best == PERSON:
        turn.wants_person = True
    else:
        _chat(weighing.small_talk, part, dialogue, turn)
    values = [
        {"kind": m.kind, "value": m.value, "words": part.message[m.start : m.end], "rejected": m.rejected}
        for m in part.mentions
    ]
    return {
        "text": part.text,
        "read_as": best,
        "scores": {name: round(p, 3) for name, p in ranked},
        "added_tools": {name: round(added.scores[name], 1) for name in leading(added.scores, -10)},
        "values": values,
    }


def _contest(part: Part, scores: dict[str, float], held: dict[str, list[Request]], dialogue: Dialogue) -> list[Request]:
    """The documents judge between a question and a lookup that would only ask for values, or was given many."""
    if len(scores) < 2:
        return []
    (best, runner_up, *_), tools = scores, dialogue.tools
    if best == QUESTION and scores[runner_up] >= LOOKUP_CONTESTS:
        requests = held.get(runner_up, [])
        if requests and all(len(r.given) >= MANY_VALUES and not tools[r.tool].needs_model for r in requests):
            return requests
    # With fewer words than this, it can't be about anything in the documents.
    elif runner_up == QUESTION and scores[runner_up] >= QUESTION_CONTESTS and len(part.other_words) >= 3:
        requests = held.get(best, [])
    else:
        return []
    only_asks = all(tools[r.tool].missing(r.given) and not tools[r.tool].needs_model for r in requests)
    return requests if only_asks else []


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
        turn.remarks.append("ticket_waiting" if turn.memory.handed_off and act in ("greeting", "unclear") else act)
