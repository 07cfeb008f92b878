"""Weigh the classifier's labels by the conversation. The classifier sees one message, and nothing before it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from graph.cues import has_cue
from graph.dialogue import Dialogue
from graph.reading import ACTION, DETAILS, PERSON, QUESTION, Part
from graph.state import Request

REVERSE, PLAIN, SMALL_TALK, UNCLEAR = "reverse", "plain", "small_talk", "unclear"
NEGLIGIBLE = 0.01
# What is added to the chance that a message only gives values for the request under way.
CERTAINLY, SURELY, LIKELY, POSSIBLY, HARDLY = 20.0, 2.0, 1.0, 0.3, 0.05


@dataclass(frozen=True)
class Weighing:
    part: Part
    dialogue: Dialogue
    after_question: bool

    def readings(self) -> tuple[dict[str, float], dict[str, list[Request]]]:
        """Return each reading's chance, the likeliest first, and the requests of those that are lookups."""
        labels = self.part.scores | {DETAILS: self.part.scores.get(DETAILS, 0) + self._pull()}
        if PLAIN in labels and self._has_extras:
            labels[PLAIN] *= 5
        scores: dict[str, float] = defaultdict(float)
        held: dict[str, list[Request]] = {}
        for label in sorted((label for label in labels if labels[label] >= NEGLIGIBLE), key=lambda k: -labels[k]):
            # Labels that come to the same thing are pooled.
            if requests := self._requests(label):
                reading = "+".join(dict.fromkeys(request.tool for request in requests))
                held.setdefault(reading, requests)
                scores[reading] += labels[label] * (self._fit(requests[0]) if self._is_lookup(label) else 1)
            elif self._is_chat(label):
                is_doubtful = labels[label] < 0.5 and len(self.part.other_words) > 3  # small talk is mostly short
                scores[SMALL_TALK] += labels[label] * (0.4 if is_doubtful else 1)
            elif label == DETAILS and not (self.part.mentions or self.after_question):
                scores[QUESTION] += labels[label] * 0.2  # with no values and nothing to add them to, it tells little
            else:
                scores[PERSON if label == PERSON and labels[label] > 0.5 else QUESTION] += labels[label]
        total = sum(scores.values())
        return {reading: scores[reading] / total for reading in sorted(scores, key=lambda k: -scores[k])}, held

    @property
    def small_talk(self) -> str:
        """A pleasantry in the wrong place is worse than owning up to not following."""
        acts = {label: score for label, score in self.part.scores.items() if self._is_chat(label)}
        act = max(acts, key=acts.__getitem__)
        is_guess = sum(acts.values()) < 0.7 and acts[act] < 0.55
        return UNCLEAR if is_guess and self.part.other_words else act

    def _is_lookup(self, label: str) -> bool:
        return set(label.split("+")) <= self.dialogue.tools.keys()

    def _is_chat(self, label: str) -> bool:
        return label not in (QUESTION, ACTION, PERSON, DETAILS, REVERSE, PLAIN) and not self._is_lookup(label)

    @property
    def _has_extras(self) -> bool:
        tools, latest = self.dialogue.tools, self.dialogue.groups[-1:]
        return any(tools[r.tool].parameters[name].many for group in latest for r in group for name in r.given)

    @cached_property
    def _amended(self) -> list[Request]:
        return self.dialogue.amend(self.part)

    @property
    def _may_answer_the_model(self) -> bool:
        """Whether this could be the short answer to an ask for a value that only the model can read."""
        tools, part = self.dialogue.tools, self.part
        unread = any(not tools[r.tool].parameters[name].reader for r in self.dialogue.pending for name in r.asked)
        return unread and not part.is_asking and len(part.text.split()) <= 6 and part.label != PERSON

    def _pull(self) -> float:
        part = self.part
        is_lookup, is_chat = self._is_lookup(part.label), self._is_chat(part.label)
        awaits_change = any(not self.dialogue.tools[request.tool].read_only for request in self.dialogue.pending)
        if (
            awaits_change
            and self.dialogue.answers_ask(self._amended)
            and not part.is_asking
            and len(part.other_words) < 5
        ):
            return CERTAINLY  # or the number that was asked for would only be tracked
        if self._may_answer_the_model:
            is_usual = is_chat and not self.dialogue.reader.classifier.strangers(part.label, part.other_words)
            return HARDLY if is_usual and part.scores[part.label] > 0.9 else SURELY
        if not self._amended:
            return 0
        if self.dialogue.answers_ask(self._amended):
            if part.is_asking and part.other_words and not is_chat:
                return POSSIBLY
            return 0.8 * LIKELY if is_lookup else SURELY
        if self.after_question:
            return 0
        if not part.other_words:
            return SURELY
        if not is_lookup and (
            has_cue("supposing", part.text) or (has_cue("correction", part.text) and not part.is_asking)
        ):
            return LIKELY
        if is_chat and any(request not in self.dialogue.groups[-1] for request in self._amended):
            return LIKELY
        return POSSIBLY if is_chat or has_cue("ellipsis", part.text) else HARDLY

    def _fit(self, request: Request) -> float:
        """The examples are rich in near misses. In real chats, a lookup that has its values is usually meant."""
        part, tool, given = self.part, self.dialogue.tools[request.tool], request.given
        is_whole = not tool.missing(given)
        if not tool.keys:
            return 1
        if not any(key in given for key in tool.keys):
            return (0.3 if self.after_question and len(tool.keys) > 1 else 1) * self._familiarity(tool.name)
        own = [m for m in part.mentions if tool.taking(m.kind)]
        if (
            not own and len(part.mentions) < 2
        ):  # "When will it arrive?" is about the request that it needs nothing more for.
            return 10 if is_whole and self._is_lookup(part.label) and has_cue("pronoun", part.text) else 1
        if all(key in given and given[key][0].words in part.text for key in tool.keys):
            return 8 if len(tool.parameters) == 1 or (is_whole and len(given) > 2) else 2
        return self._familiarity(tool.name) if len(given) == 1 else 1

    def _familiarity(self, tool: str) -> float:
        """With few values to show for a lookup, each word that its examples never use suggests another subject."""
        return 0.45 ** min(self.dialogue.reader.classifier.strangers(tool, self.part.other_words), 2)

    def _requests(self, label: str) -> list[Request]:
        part, dialogue = self.part, self.dialogue
        if self._is_lookup(label):
            return [request for name in label.split("+") for request in dialogue.request(name, part)]
        if label == REVERSE:
            return dialogue.reversed(part) if part.scores[label] > 0.7 or has_cue("back", part.text) else []
        if label == PLAIN:
            return dialogue.plain(part)
        if label != DETAILS:
            return []
        if self._may_answer_the_model or not (
            self._amended or part.mentions or part.is_asking or has_cue("another", part.text)
        ):
            return self._amended if dialogue.answers_ask(self._amended) else dialogue.pending
        return self._amended or self._opened_by_values()

    def _opened_by_values(self) -> list[Request]:
        """Values with no request before them go to the likeliest of the tools that use the most of them."""
        part, kinds = self.part, {mention.kind for mention in self.part.mentions}
        tools = [tool for tool in self.dialogue.tools.values() if tool.read_only]
        fitting = [tool for tool in tools if any(p.required or p.key for kind in kinds for p in tool.taking(kind))]
        follows_up = self.after_question and has_cue("ellipsis", part.text) and len(part.mentions) == 1
        asks_something_else = part.is_asking and len(part.other_words) >= 2 * len(part.mentions) - 1
        if follows_up or asks_something_else:  # then only a value that is a whole request, as a tracking number is
            fitting = [tool for tool in fitting if len(tool.parameters) == 1]
        if not fitting:
            return []
        best = max(fitting, key=lambda t: (sum(bool(t.taking(kind)) for kind in kinds), part.scores.get(t.name, 0)))
        return self.dialogue.request(best.name, part)
