"""Turn a part of a message into commands. Both interpreters come through here."""

from graph import commands as c
from graph.memory import OPTION, Memory
from graph.needs import ACTION, CHAT, COMPLAINT, DETAILS, MISUNDERSTOOD, OFF_TOPIC, PERSON, QUESTION, UNCLEAR
from graph.understanding.domain import Domain
from graph.understanding.edits import to_edits
from graph.understanding.parts import CONTACT, Part


def to_commands(domain: Domain, part: Part, memory: Memory) -> list[c.Command]:
    contacts = [e.words for e in part.entities if e.slot == CONTACT and e.mention.value and not e.sign]
    commands: list[c.Command] = [c.GiveContact(contact=contact) for contact in contacts]
    edits = to_edits(domain, part, memory)
    if not (contacts and not edits and part.intent in (DETAILS, *CHAT)):
        commands = [*_main(domain, part, edits, memory), *commands]
    elif not memory.handed_off:
        commands.append(c.Chat(act="cannot_say"))  # only a person could use it, so one is offered
    if "upset" in part.flags and part.intent not in (COMPLAINT, MISUNDERSTOOD, PERSON, "yes", "no", *CHAT):
        commands.append(c.Complain(words=part.text))
    if PERSON in part.flags and part.intent != PERSON:
        commands.append(c.HandOff())
    return commands


def _main(domain: Domain, part: Part, edits: list[c.Edit], memory: Memory) -> list[c.Command]:
    intent, need = part.intent, domain.needs.get(part.intent)
    link: c.Link = "new" if "new" in part.flags else "same" if part.flags & {"same", "reverse"} else ""
    # A parcel's number is worth a lookup, whatever is said with it.
    keys = [e for e in edits if isinstance(e, c.SetSlot) and e.slot in domain.case_keys and e.value is not None]
    lookup: list[c.Command] = [c.Start(need=DETAILS, edits=list(keys), words=part.text)] if keys else []
    if intent == DETAILS or intent in domain.tools or (need and need.is_case):
        return [c.Start(need=intent, edits=edits, link=link, words=part.text)]
    if need and need.tools:
        return [*lookup, c.Start(need=intent, edits=edits, link=link, words=part.text)]
    if need or intent in (QUESTION, OFF_TOPIC, ACTION):
        return [c.AskDocuments(question=part.text, intent=intent, follows_up=link == "same", otherwise=lookup)]
    if intent in (PERSON, COMPLAINT):
        return [c.HandOff() if intent == PERSON else c.Complain(words=part.text), *lookup]
    if keys and not memory.pending:  # "thanks, found it" is no new report of the trouble
        return [c.Start(need=DETAILS, edits=list(keys), link="new")]
    return lookup or [_answer(intent, memory)]


def _answer(intent: str, memory: Memory) -> c.Command:
    if intent in ("first", "second"):
        options = [choice for choice in memory.choices if choice.id.startswith(OPTION)]
        picked = options[1:2] if intent == "second" else options[:1]
        return c.Choose(id=picked[0].id) if picked else c.Chat(act=UNCLEAR)
    answers: dict[str, c.Command] = {"yes": c.Confirm(), "no": c.Deny(), "cancel": c.Cancel()}
    return answers.get(intent) or c.Chat(act=intent)
