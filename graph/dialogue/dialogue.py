"""Carry out a turn's commands."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields

from graph import commands as c
from graph.dialogue.history import History
from graph.dialogue.slots import targets
from graph.memory import CHANGE, FILING, PERSON, Request
from graph.needs import ACTION, COMPLAINT, DETAILS, MISUNDERSTOOD, OFF_TOPIC, SMALL_TALK, UNCLEAR, Needs, reported
from graph.state import Decision, Filing, Proposal, Question
from graph.tool import Tool

STORY_KEPT = CONTACTS_KEPT = 3


@dataclass
class Plan:
    decision: Decision
    proposals: list[Proposal] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)


def decide(commands: Sequence[c.Command], so_far: Decision, tools: Mapping[str, Tool], needs: Needs) -> Plan:
    """A pure function: `so_far`, which holds the memory, is left as it is."""
    dialogue = _Dialogue(Decision(**{f.name: copy(getattr(so_far, f.name)) for f in fields(so_far)}), tools, needs)
    dialogue.run(commands)
    return dialogue.plan


class _Dialogue:
    def __init__(self, decision: Decision, tools: Mapping[str, Tool], needs: Needs) -> None:
        self.plan, self.decision, self.memory = Plan(decision), decision, decision.memory
        self.tools, self.needs = tools, needs
        # A tool may have been removed since the conversation's last turn.
        groups = ([request for request in group if request.tool in tools] for group in self.memory.requests)
        self.memory.requests = [group for group in groups if group]
        self.told: list[str] = []  # this turn's part of the story
        self.changes: list[Request] = []
        if self.memory.offer == CHANGE:  # whatever this message says, the next one can't confirm them
            self.changes, self.memory.offer = self.memory.requests.pop() if self.memory.requests else [], ""

    def run(self, commands: Sequence[c.Command]) -> None:
        for number, command in enumerate(commands):
            self._do(self._with_later_values(command, commands[number + 1 :]))
        if self.changes:
            self.decision.remarks.insert(0, "change.unchanged")

    def _do(self, command: c.Command) -> None:
        match command:
            case c.Start():
                self._start(command)
            case c.AskDocuments():
                self._ask(command)
            case c.Choose():
                self._choose(command.id)
            case c.Confirm():
                self._confirm(command)
            case c.Deny():
                self._remark("" if self.changes else "chat.no")
            case c.Cancel():
                self._cancel()
            case c.HandOff() if (self.memory.offer, self.memory.filing) == (FILING, COMPLAINT):
                self._file(COMPLAINT)  # a person was offered for just that
                self._hand_off()
            case c.HandOff():
                self._hand_off()
            case c.GiveContact():
                self._take_contact(command.contact)
            case c.Complain():
                self._complain(command.words)
            case c.File():
                self._file(command.kind)
            case c.Chat():
                self._chat(command.act)
            case c.Unsure():
                self.decision.options |= command.options
                self.decision.needs += [reported(intent, self.needs) for intent in command.options]

    @property
    def _history(self) -> History:
        made = [proposal.held for proposal in self.plan.proposals if proposal.held]
        groups = [*self.memory.requests, *filter(None, [self.changes, made])]
        return History(self.tools, self.needs, groups, self.memory.asked)

    def _with_later_values(self, command: c.Command, later: Sequence[c.Command]) -> c.Command:
        """In "how much is it? And how long from A to B?", the first request shares the values of the second."""
        if not isinstance(command, c.Start) or not (need := self.needs.get(command.need)) or not need.tools:
            return command
        if need.is_case and self._focus(self.memory.requests):
            return command
        tool = self.tools[need.tools[0]]
        starts = (each for each in (command, *later) if isinstance(each, c.Start) and each.link != "new")
        source = next((start for start in starts if any(edit.slot in tool.keys for edit in start.edits)), command)
        own = {edit.slot for edit in command.edits}
        return command.model_copy(update={"edits": [*command.edits, *(e for e in source.edits if e.slot not in own)]})

    def _start(self, start: c.Start) -> None:
        if start.need == DETAILS or self._only_gives_the_key(start):
            requests = self._history.amend(start)
        else:
            requests = self._history.start(start)
        if not requests:
            self._stray(start)
            return
        if self.changes and self.changes[0].tool == requests[0].tool:  # corrected, and to be confirmed afresh
            self.changes = []
        self._propose([Proposal(r.tool, call, r) for call in start.arguments or [None] for r in requests])
        self.decision.needs += [reported(request.need or request.tool, self.needs) for request in requests]
        parameters = self.tools[requests[0].tool].parameters
        for edit in start.edits:
            if isinstance(edit, c.SetSlot) and edit.value is None and targets(edit.slot, parameters):
                (self.decision.notes if edit.note else self.decision.unread).append(edit.note or edit.words)
        if (need := self.needs.get(requests[0].need)) and need.is_case:
            self._follow_case(start, requests)

    def _propose(self, proposals: list[Proposal]) -> None:
        """Of two requests for one lookup the guard keeps the first, so the plainest need gives way to any other."""
        repeated = [(each.tool, each.held.given) for each in proposals if each.held]
        self.plan.proposals = [
            each
            for each in self.plan.proposals
            if not (each.held and each.held.need == self._plainest and (each.tool, each.held.given) in repeated)
        ] + proposals

    @property
    def _plainest(self) -> str | None:
        """The case that tells of nothing wrong."""
        return next((need.name for need in self.needs.values() if need.is_case), None)

    def _only_gives_the_key(self, start: c.Start) -> bool:
        """ "Here it is, where's my parcel?" answers the ask, and doesn't replace the reason for asking."""
        asked = {name for request in self.memory.pending for name in request.asked}
        return start.need == self._plainest and start.link != "new" and any(edit.slot in asked for edit in start.edits)

    def _follow_case(self, start: c.Start, requests: list[Request]) -> None:
        memory, subject = self.memory, self._focus([requests])
        if subject != memory.subject:
            # After a number that found nothing, the story is still about the same thing.
            memory.story = list(self.told) if memory.answered else memory.story
            memory.subject, memory.answered, memory.filed = subject, [], []
        is_news = start.need not in (*memory.answered, *(request.need for request in memory.pending))
        if start.need == requests[0].need and is_news:
            self.decision.remarks.append(f"acknowledge.{start.need}")
            self.decision.remarks += [] if subject else [f"before_asking.{start.need}"]
        if start.need == requests[0].need:
            self._add_to_story(start.words)

    def _focus(self, groups: Sequence[Sequence[Request]]) -> str:
        """The keys of the latest case."""
        for group in reversed(groups):
            if cases := [r for r in group if r.need in self.needs and self.needs[r.need].is_case]:
                keys = (each.value for r in cases for key in self.tools[r.tool].keys for each in r.given.get(key, []))
                return ", ".join(dict.fromkeys(map(str, keys)))
        return ""

    def _add_to_story(self, words: str) -> None:
        """Its first words say what happened, so they always stay."""
        self.told += filter(None, [words])
        story = [*dict.fromkeys([*self.memory.story, *self.told])]
        self.memory.story = [*story[:1], *story[1:][1 - STORY_KEPT :]]

    def _stray(self, start: c.Start) -> None:
        """Details that no request has a use for."""
        if self.memory.pending:
            self._ask_again()
        elif self.memory.handed_off:
            self._remark("handoff.noted")
        elif self.memory.requests and not (start.edits or self.memory.question):
            self._chat(UNCLEAR)
        else:
            self._ask(c.AskDocuments(question=start.words, follows_up=True))

    def _ask_again(self) -> None:
        """An optional value that the customer can't give is left out."""
        pending = self.memory.pending
        self.plan.proposals += [Proposal(r.tool, None, r.model_copy(update={"asked": []})) for r in pending]
        self.decision.needs += [reported(request.need or request.tool, self.needs) for request in pending]

    def _ask(self, ask: c.AskDocuments) -> None:
        after = self.memory.question if ask.follows_up else ""
        self.plan.questions.append(
            Question(ask.question, after, ask.is_doubtful or ask.intent == OFF_TOPIC, ask.otherwise)
        )
        self.decision.needs.append(reported(ask.intent, self.needs))
        if ask.intent == ACTION:
            self.decision.remarks.append("cannot_act")
            self.decision.offer = PERSON

    def _choose(self, chosen: str) -> None:
        for command in next((choice.commands for choice in self.memory.choices if choice.id == chosen), []):
            self._do(command)

    def _confirm(self, confirm: c.Confirm) -> None:
        if self.changes and confirm.is_plain:
            self.plan.proposals += [Proposal(change.tool, None, change, confirmed=True) for change in self.changes]
            self.decision.needs += [change.tool for change in self.changes]
            self.changes = []
        elif self.memory.offer == PERSON:
            self._hand_off()
        elif self.memory.offer == FILING:
            self._file(self.memory.filing)
        elif self.memory.pending:
            self._ask_again()
        else:
            self._remark("" if self.changes else "chat.yes")

    def _cancel(self) -> None:
        if self.changes:
            self._remark("")
        elif self.memory.pending or not self._focus(self.memory.requests[-1:]):
            self.memory.requests = [group for group in self.memory.requests if self._focus([group])]
            self._remark("cancel.request")
        else:  # nothing is under way, so they may mean the parcel itself
            self._remark("cancel.nothing")
            self.decision.offer = PERSON

    def _hand_off(self) -> None:
        self.decision.hands_off = True
        self.decision.needs.append(PERSON)

    def _take_contact(self, contact: str) -> None:
        self.memory.contacts = [*dict.fromkeys([*self.memory.contacts, contact])][-CONTACTS_KEPT:]
        self.decision.has_new_contact = True
        if self.memory.handed_off:
            self._hand_off()

    def _complain(self, words: str) -> None:
        self._add_to_story(words)
        self.decision.is_upset = True
        self.decision.needs.append(COMPLAINT)

    def _file(self, kind: str) -> None:
        self.decision.needs.append(reported(kind, self.needs))
        if (self.memory.offer, self.memory.filing) != (FILING, kind):
            self.decision.offer = kind
            return
        self.decision.filing = Filing(kind, self._focus(self.memory.requests), "\n".join(self.memory.story))
        self.decision.hands_off = True
        self.memory.filed = [*dict.fromkeys([*self.memory.filed, kind])]

    def _chat(self, act: str) -> None:
        if act == "cannot_say" and (pending := self.memory.pending):
            self._ask_again()
            self.decision.remarks += [f"cannot_say.{name}" for name in pending[0].asked]
            self.decision.is_stalled = bool(self.tools[pending[0].tool].missing(pending[0].given))
            return
        self.decision.is_stalled = act in (MISUNDERSTOOD, "cannot_say")
        is_waiting = self.memory.handed_off and act in ("greeting", UNCLEAR)
        self._remark("handoff.waiting" if is_waiting else f"chat.{act}", reported(act, self.needs))

    def _remark(self, key: str, need: str = SMALL_TALK) -> None:
        self.decision.remarks += filter(None, [key])
        self.decision.needs.append(need)
