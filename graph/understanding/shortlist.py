"""Decide when an operator's added tools get their turn. The tagger never learns one, so they can't confuse it."""

from dataclasses import replace
from math import exp

from graph import commands as c
from graph.memory import CHANGE, Memory
from graph.needs import ACTION, ANSWERS, CHAT, DETAILS, OFF_TOPIC, PERSON, QUESTION
from graph.tool import spoken
from graph.understanding.domain import Domain
from graph.understanding.edits import to_edits
from graph.understanding.encoder import Encoder
from graph.understanding.likeness import Likeness
from graph.understanding.parts import Part
from graph.understanding.tagger import Tagger
from graph.understanding.translation import to_commands

SHOWN = 3  # to the chat model


class Shortlist:
    def __init__(self, tagger: Tagger, domain: Domain) -> None:
        self._domain, self._fitted, self._sure_of_intent = domain, tagger.facts["shortlist"], tagger.facts["sure"]
        # A place or a number is in all sorts of messages; these kinds say what a message is for.
        telling = [r for r in domain.readers if r.name in domain.case_keys or r.name not in tagger.facts["marks"]]
        self._likeness = Likeness(Encoder(tagger.base), telling, domain.needs, tagger.facts["intents"])
        self._profiles = [
            self._likeness.profile(
                [f"{spoken(tool.name)}. {tool.description}", *tool.examples],
                {p.reader.name for p in tool.parameters.values() if p.reader},
            )
            for tool in domain.added_tools
        ]

    def consider(
        self, part: Part, intents: dict[str, float], usual: list[c.Command], memory: Memory
    ) -> list[c.Command]:
        """Return the usual commands, or ones that put added tools before them or behind them."""
        if part.intent in (PERSON, *ANSWERS, "cannot_say") and not part.entities:
            return usual
        chances = self._chances(part, intents)
        best, *_ = names = [name for name in chances if chances[name] >= self._fitted["maybe"]][:SHOWN] or [""]
        asides = [command for command in usual if isinstance(command, c.HandOff | c.GiveContact)]
        if chances.get(best, 0) >= self._fitted["sure"]:
            close = [name for name in names if chances[name] >= self._fitted["sure"]]
            return [c.Unsure(words=part.text, options=self._options(close, part, memory)), *asides]
        if continued := self._continued(part, usual, memory):
            return [continued, *asides]
        if not self._domain.needs and part.intent not in CHAT:  # the tools are all there is
            return [c.Unsure(words=part.text, options=self._options(list(chances)[:SHOWN], part, memory))]
        if best and isinstance(ask := usual[0], c.AskDocuments):
            options = {QUESTION: usual[:1]} | self._options(names, part, memory)
            later = c.Unsure(words=part.text, options=options, is_long_shot=True)
            return [ask.model_copy(update={"otherwise": [later]}), *usual[1:]]
        if best and part.intent in self._domain.needs and intents[part.intent] < self._sure_of_intent:
            options = {part.intent: usual} | self._options(names, part, memory)
            return [c.Unsure(words=part.text, options=options, is_long_shot=True)]
        return usual

    def _chances(self, part: Part, intents: dict[str, float]) -> dict[str, float]:
        """The likeliest first."""
        weights, chances = self._fitted["weights"], {}
        rows = self._likeness.features(part.text, intents, self._profiles)
        for tool, features in zip(self._domain.added_tools, rows, strict=True):
            score = self._fitted["bias"] + sum(weights.get(name, 0) * value for name, value in features.items())
            chances[tool.name] = 1 / (1 + exp(-score))
        return dict(sorted(chances.items(), key=lambda pair: -pair[1]))

    def _options(self, names: list[str], part: Part, memory: Memory) -> dict[str, list[c.Command]]:
        return {
            name: to_commands(self._domain, replace(part, intent=name, flags=frozenset()), memory) for name in names
        }

    def _continued(self, part: Part, usual: list[c.Command], memory: Memory) -> c.Unsure | None:
        """An answer, a correction or a follow-up for an added tool, with values that only the chat model can read."""
        last = memory.requests[-1][-1] if memory.requests else None
        if not (tool := next((t for t in self._domain.added_tools if last and t.name == last.tool), None)):
            return None
        start = c.Start(need=tool.name, edits=to_edits(self._domain, part, memory), link="same", words=part.text)
        if memory.pending:
            gives_it = any(edit.slot in memory.asked for edit in start.edits)
            if gives_it or part.intent in (DETAILS, OFF_TOPIC, ACTION, *CHAT):
                return c.Unsure(words=part.text, options={tool.name: [start]})
        elif part.intent == DETAILS or "same" in part.flags:
            if memory.offer == CHANGE:
                words = "\n".join([*memory.said[-2:], f"Correction: {part.text}"])
                return c.Unsure(words=words, options={tool.name: [start]})
            if tool.read_only and tool.needs_model:
                return c.Unsure(words=part.text, options={tool.name: [start], QUESTION: usual}, is_long_shot=True)
        return None
