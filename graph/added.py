"""Decide when the added tools get their turn. The less the usual reading has to offer, the less they must score."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

from graph.cues import has_cue
from graph.dialogue import Dialogue
from graph.reading import ACTION, QUESTION, Part
from graph.shortlist import leading
from graph.state import Doubt, Request
from graph.weighing import SMALL_TALK

PLAINLY = 2.5  # the model needn't be asked whether
OVER_AN_ANSWER = 0.5
OVER_AN_ASK = -1.5
OVER_A_DECLINE = -2.5
OVER_AN_APOLOGY = -4  # for a change, which the customer will be asked to confirm in any case


@dataclass(frozen=True)
class AddedTools:
    part: Part
    dialogue: Dialogue
    best: str  # the usual reading
    held: dict[str, list[Request]]
    has_documents: bool

    @cached_property
    def scores(self) -> dict[str, float]:
        is_continuing = self.best in self.held and not self.dialogue.reader.classifier.knows(self.best)
        return {} if is_continuing else self.dialogue.reader.added_tools(self.part)

    def before_all_else(self) -> Doubt | None:
        tools, requests = self.dialogue.tools, self.held.get(self.best, [])
        # A reference number that is not the carrier's own belongs to no policy question, and to no lookup of ours.
        has_reference = any(mention.value is None for mention in self.part.mentions)
        if names := leading(self.scores, OVER_AN_ASK if has_reference else PLAINLY):
            may_be_policy = self.best == QUESTION and self.has_documents and not has_reference
            is_unsure = self.scores[names[0]] < OVER_AN_ANSWER
            return self._doubt(names, rival=may_be_policy or is_unsure, long_shot=is_unsure)
        if doubt := self._follow_up():
            return doubt
        changes = {name: score for name, score in self.scores.items() if not tools[name].read_only}
        if self.part.scores.get(ACTION, 0) > 0.3 and (names := leading(changes, OVER_AN_APOLOGY)):
            return self._doubt(names, long_shot=changes[names[0]] < OVER_AN_ASK)
        only_asks = requests and all(tools[request.tool].missing(request.given) for request in requests)
        if self.best != QUESTION and (names := leading(self.scores, OVER_AN_ASK if only_asks else OVER_AN_ANSWER)):
            is_unsure = not only_asks or self.scores[names[0]] < OVER_AN_ANSWER
            return self._doubt(names, rival=is_unsure, long_shot=is_unsure)
        # With no documents, a lone word that is not plainly small talk can only be meant for a tool.
        is_odd = len(self.part.other_words) == 1 and self.part.scores[self.part.label] < 0.7
        if self.best == SMALL_TALK and is_odd and self.scores and not self.has_documents:
            return self._doubt(leading(self.scores, -inf), rival=False)
        return None

    def _follow_up(self) -> Doubt | None:
        """ "And in Berlin?" asks the last tool again, with a value that only the model can read."""
        part, groups = self.part, self.dialogue.groups
        last = groups[-1][-1] if groups else None
        tool = self.dialogue.tools[last.tool] if last else None
        if not (last and tool and tool.needs_model and tool.read_only and not last.asked):
            return None
        if not has_cue("ellipsis", part.text) or len(part.other_words) + len(part.mentions) not in (1, 2):
            return None
        doubt = self._doubt([tool.name], rival=self.has_documents and not part.mentions, long_shot=True)
        return replace(doubt, held=doubt.held | {tool.name: [last]}) if len(tool.parameters) > 1 else doubt

    @property
    def rivals_documents(self) -> bool:
        return bool(leading(self.scores, OVER_AN_ANSWER))

    def failing_documents(self) -> Doubt | None:
        names = leading(self.scores, OVER_A_DECLINE if self.has_documents else -inf)
        if not names:
            return None
        score = self.scores[names[0]]
        is_unsure = score < (OVER_AN_ANSWER if self.has_documents else OVER_A_DECLINE)
        return self._doubt(names, rival=is_unsure, long_shot=is_unsure)

    def _doubt(self, names: list[str], *, rival: bool = True, long_shot: bool = False) -> Doubt:
        tools, part = self.dialogue.tools, self.part
        usual = {self.best if self.best in tools else QUESTION: 1.0} if rival else {}
        # Not the examples of questions: they count as off the subject just what an added tool may be for.
        examples = self.dialogue.reader.classifier.nearest(part.vector, usual.keys() - {QUESTION})
        examples += [(example, name) for name in reversed(names) for example in tools[name].examples[:2]]
        return Doubt(
            part.text,
            usual | {name: 1 / (1 + rank) ** 2 / 2 for rank, name in enumerate(names)},
            self.held | {name: self.dialogue.request(name, part) for name in names},
            examples if any(name in names for _, name in examples) else (),
            added=names,
            is_action=part.scores.get(ACTION, 0) > 0.6,
            is_long_shot=long_shot,
        )
