"""Find the requests in a message, and merge them with the request under way."""

from collections import defaultdict
from dataclasses import replace

from graph.context import Context
from graph.cues import says
from graph.dialogue import Dialogue
from graph.masking import mask
from graph.reading import ACTION, DETAILS, PERSON, QUESTION, Part
from graph.state import Doubt, Json, Question, Request, Turn
from knowledge.terms import content_words

REVERSE, PLAIN, SMALL_TALK = "reverse", "plain", "small_talk"
SURE = 0.5
WORTH_ASKING = 0.1  # a reading less likely than this is not put to the model
CONTEXT_WEIGHT = 10  # how much likelier "when will it arrive?" is to mean a request that lacks nothing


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
    scores, held = _readings(part, dialogue, turn)
    (best, score), *_ = ranked = sorted(scores.items(), key=lambda item: -item[1])[:3]
    rivals = {name: p for name, p in ranked if p >= WORTH_ASKING and (name in dialogue.tools or name == QUESTION)}
    if score < SURE and best in rivals and len(rivals) > 1:
        turn.doubts.append(Doubt(part.text, rivals, held, dialogue.reader.classifier.nearest(part.vector, rivals)))
    elif best in dialogue.tools and dialogue.tools[best].needs_model:
        turn.doubts.append(Doubt(part.text, {best: score}, held))
    elif best in held:
        turn.propose(held[best])
        turn.notes += [
            m.note for m in part.mentions if m.value is None and dialogue.tools[held[best][0].tool].taking(m.kind)
        ]
    elif best == QUESTION:
        _ask_documents(part, turn)
    elif best == PERSON:
        turn.wants_person = True
    else:
        _chat(part, dialogue, turn)
    values = [
        {"kind": m.kind, "value": m.value, "words": part.message[m.start : m.end]}
        | ({"rejected": True} if m.rejected else {})
        for m in part.mentions
    ]
    return {"text": part.text, "read_as": best, "scores": {name: round(p, 3) for name, p in ranked}, "values": values}


def _readings(part: Part, dialogue: Dialogue, turn: Turn) -> tuple[dict[str, float], dict[str, list[Request]]]:
    """Weigh the classifier's labels by the conversation, and pool those that come to the same thing."""
    labels = dict(part.scores)
    lookups = [label for label in labels if set(label.split("+")) <= dialogue.tools.keys()]
    labels[DETAILS] = labels.get(DETAILS, 0) + _pull_of_the_request(part, dialogue, lookups, turn)
    scores: dict[str, float] = defaultdict(float)
    held: dict[str, list[Request]] = {}
    for label, score in sorted(labels.items(), key=lambda item: -item[1]):
        if score < 0.01:
            break
        requests = _requests(label, lookups, part, dialogue, turn)
        if requests:
            reading = "+".join(dict.fromkeys(request.tool for request in requests))
            held.setdefault(reading, requests)
            score *= _fit(requests, part, dialogue, lookups) if label in lookups else 1
        else:
            reading = SMALL_TALK if _is_chat(label, lookups) else PERSON if label == PERSON else QUESTION
        scores[reading] += score
    total = sum(scores.values())
    return {reading: score / total for reading, score in scores.items()}, held


def _fit(requests: list[Request], part: Part, dialogue: Dialogue, lookups: list[str]) -> float:
    """The examples are rich in near misses. In real chats, a lookup that has its values is usually meant."""
    tool, given = dialogue.tools[requests[0].tool], requests[0].given
    keys = [name for name, parameter in tool.parameters.items() if parameter.key]
    if not given:
        return 0.5 if keys else 1
    if not part.mentions:
        leans = not tool.missing(given) and part.label in lookups and says("pronoun", part.text)
        return CONTEXT_WEIGHT if leans else 1
    if all(key in given and given[key][0].words in part.text for key in keys):
        return 8 if len(tool.parameters) == 1 else 2
    return 1


def _pull_of_the_request(part: Part, dialogue: Dialogue, lookups: list[str], turn: Turn) -> float:
    """The classifier sees one message. How much likelier does the conversation make it that this one adds values?"""
    if _may_answer_the_model(part, dialogue):
        return 0.1 if _is_chat(part.label, lookups) and part.scores[part.label] > 0.9 else 2
    if not (amended := dialogue.amend(part)):
        return 0
    other_words = _other_words(part)
    if dialogue.answers_ask(amended):
        if part.is_asking and other_words and not _is_chat(part.label, lookups):
            return 0.25
        return 0.8 if part.label in lookups else 2
    if turn.memory.question:
        return 0
    if not other_words:
        return 2
    return 0.5 if _is_chat(part.label, lookups) else 0.3 if says("ellipsis", part.text) else 0.05


def _may_answer_the_model(part: Part, dialogue: Dialogue) -> bool:
    """Whether this could be the short answer to an ask for a value that only the model can read."""
    unread = any(not dialogue.tools[r.tool].parameters[name].reader for r in dialogue.pending for name in r.asked)
    return unread and not part.is_asking and len(part.text.split()) <= 6 and part.label != PERSON


def _other_words(part: Part) -> list[str]:
    return content_words(mask(part.message, [replace(m, kind="") for m in part.mentions], part.start, part.end))


def _is_chat(label: str, lookups: list[str]) -> bool:
    return label not in (QUESTION, ACTION, PERSON, DETAILS, REVERSE, PLAIN, *lookups)


def _requests(label: str, lookups: list[str], part: Part, dialogue: Dialogue, turn: Turn) -> list[Request]:
    if label in lookups:
        return [request for name in label.split("+") for request in dialogue.request(name, part)]
    if label == REVERSE:
        return dialogue.reversed(part)
    if label == PLAIN:
        return dialogue.plain(part)
    if label != DETAILS:
        return []
    if _may_answer_the_model(part, dialogue):
        return dialogue.pending
    if requests := dialogue.amend(part):
        return requests
    if dialogue.pending and not part.mentions and not part.is_asking:
        return dialogue.pending
    # Values with no request before them: the likeliest tool that uses the most of them.
    kinds = {mention.kind for mention in part.mentions}
    fitting = [t for t in dialogue.tools.values() if any(p.required or p.key for kind in kinds for p in t.taking(kind))]
    if not fitting or (
        turn.memory.question
        and says("ellipsis", part.text)
        and len(part.mentions) == 1
        and not _is_identifier(part, dialogue)
    ):
        return []
    if part.is_asking and len(_other_words(part)) > 2 and not _is_identifier(part, dialogue):
        return []
    tool = max(fitting, key=lambda t: (sum(bool(t.taking(kind)) for kind in kinds), part.scores.get(t.name, 0)))
    return dialogue.request(tool.name, part)


def _is_identifier(part: Part, dialogue: Dialogue) -> bool:
    """Whether the part's one value is all that some tool needs, as a tracking number is."""
    kind = part.mentions[0].kind
    return any(len(tool.parameters) == 1 and tool.taking(kind) for tool in dialogue.tools.values())


def _ask_documents(part: Part, turn: Turn) -> None:
    if part.label == ACTION:
        turn.remarks.append("cannot_act")
    turn.questions.append(Question(part.text, turn.memory.question, part.vector if part.is_verbatim else None))


def _chat(part: Part, dialogue: Dialogue, turn: Turn) -> None:
    lookups = [label for label in part.scores if set(label.split("+")) <= dialogue.tools.keys()]
    act = max((label for label in part.scores if _is_chat(label, lookups)), key=part.scores.__getitem__)
    if act in ("yes", "okay") and turn.memory.offer == "person" and part.scores["yes"] > 0.1:
        turn.wants_person = True
    elif act == "cannot_say" and dialogue.pending:
        turn.propose(dialogue.pending)
        turn.stalled = True
    elif act == "cancel":
        turn.memory.requests = []
        turn.remarks.append(act)
    else:
        turn.stalled = act == "upset"
        turn.remarks.append(act)
