"""Read a message: the values in it, and the one or more requests that it makes."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from graph.classifier import Classifier
from graph.cues import WORDS, has_cue
from graph.masking import mask, read_examples
from graph.roles import Roles
from graph.shortlist import Shortlist, fit
from graph.tool import Tool, spoken
from graph.values import Mention, Readable, Value
from knowledge.embedder import Embedder, Progress, Vectors, silent
from knowledge.terms import content_words

QUESTION, DETAILS, PERSON, ACTION = "question", "details", "person", "action"
BREAK = re.compile(
    r"(?<=[.?!;])(?<!\b\w\.)\s+|\n+|(?<=\?)(?=\w)"  # between sentences
    r"|\s(?=\d\)\s)|(?<=\w),\s+(?=and\b|also\b)"  # in a list of requests
    rf"|(?<=\w),?\s+(?=(?:{WORDS['link']}),?\s+(?:{WORDS['opener']}|{WORDS['wish']})\b)",
    re.IGNORECASE,
)
OPENING = re.compile(
    rf"(?:^\W*(?:\d\W+)?|,\s*)(?:(?:{WORDS['link']}|so|ok|oh)\W+)*(?:{WORDS['opener']})\b", re.IGNORECASE
)
MAX_CLAUSES = 8
CLEAR = 0.6  # a clause this sure of its label may be a request of its own


@dataclass(frozen=True)
class Part:
    """A stretch of a message that makes one request."""

    message: str
    start: int
    end: int
    mentions: list[Mention]
    scores: dict[str, float]
    vector: Vectors
    is_verbatim: bool = False  # the vector is of the text itself, with no value masked

    @property
    def text(self) -> str:
        return self.message[self.start : self.end].strip()

    @property
    def label(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @cached_property
    def other_words(self) -> list[str]:
        """The words that carry meaning, besides the values."""
        return content_words(_blanked(self.message, self.mentions)[self.start : self.end])

    @property
    def is_asking(self) -> bool:
        return "?" in self.text or bool(OPENING.search(self.text))


class MessageReader:
    def __init__(
        self, kinds: Sequence[Readable], tools: Collection[Tool], classifier: Classifier, roles: Roles
    ) -> None:
        self._kinds, self.classifier, self._roles = kinds, classifier, roles
        self._tools = {tool.name for tool in tools if classifier.knows(tool.name)}
        # A value of one of these kinds is a whole request, as a tracking number is.
        self._whole = {
            p.reader.name: tool.name for tool in tools if tool.works_alone for p in tool.parameters.values() if p.reader
        }
        self._added = [tool for tool in tools if tool.name not in self._tools]
        texts = {tool.name: self._texts(tool) for tool in self._added}
        self._shortlist = Shortlist(texts, self._whole, classifier) if texts else None

    def read(self, message: str) -> list[Part]:
        found = self._values(message)
        spans = _clauses(message, found, self._whole)
        spans = [(0, len(message)), *spans] if 1 < len(spans) <= MAX_CLAUSES else [(0, len(message))]
        within = [[m for m in found if start <= m.start < end] for start, end in spans]
        masked = [mask(message, mentions, *span) for mentions, span in zip(within, spans, strict=True)]
        whole, *clauses = (
            Part(message, *span, mentions, scores, vector, not mentions)
            for span, mentions, (scores, vector) in zip(spans, within, self.classifier.classify(masked), strict=True)
        )
        return self._requests(whole, clauses)

    def added_tools(self, part: Part) -> dict[str, float]:
        """Score the tools that the classifier doesn't know."""
        if not (self._shortlist and part.other_words):
            return {}
        scores = self._shortlist.scores(part.vector, part.other_words)
        numbers = [mention for mention in part.mentions if mention.kind in self._whole]
        return {tool.name: scores[tool.name] + fit(tool, numbers) for tool in self._added}

    def guess(self, part: Part, kind: Readable, *, expected: bool, held: Value | None) -> Part:
        """Add what a kind reads more loosely in the words that no value has taken."""
        rest = " " * part.start + _blanked(part.message, part.mentions)[part.start : part.end]
        guesses = kind.guess(rest, expected=expected, held=held)
        return replace(part, mentions=sorted([*part.mentions, *guesses], key=lambda mention: mention.start))

    def _texts(self, tool: Tool) -> list[str]:
        examples = (mask(example, self._values(example)) for example in tool.examples)
        return [f"{spoken(tool.name)}. {tool.description}", *examples]

    def _values(self, message: str) -> list[Mention]:
        """Keep the best of overlapping mentions: a value over a look-alike, then the longest."""
        mentions, kept = [mention for kind in self._kinds for mention in kind.find(message)], list[Mention]()
        for mention in sorted(mentions, key=lambda m: (m.value is None, m.start - m.end)):
            if not any(mention.overlaps(other) for other in kept):
                kept.append(mention)
        return self._roles.tag(message, sorted(kept, key=lambda m: m.start))

    def _requests(self, whole: Part, clauses: list[Part]) -> list[Part]:
        """Split the message only where its clauses clearly ask for different things."""
        if any(mention.kind not in self._whole for mention in whole.mentions):
            clauses = [self._as_whole_request(clause) for clause in clauses]
        heads: list[Part] = []
        for clause in (clause for clause in clauses if self._is_request(clause, whole)):
            if heads and not self._differ(heads[-1], clause):
                heads[-1] = _joined([heads[-1], clause], heads[-1].scores)
            else:
                heads.append(clause)
        if len(heads) == 1:
            share = (
                0.5 if heads[0].mentions or not whole.mentions else 0.35
            )  # a clause that misses the values knows less
            return [replace(whole, scores={k: p + share * (heads[0].scores[k] - p) for k, p in whole.scores.items()})]
        if not heads:
            return [whole]
        # Background leads up to a request; whatever follows the last one belongs to it.
        cuts = [0, *(self._cut(a, b, clauses) for a, b in pairwise(heads)), whole.end]
        return [
            _joined([clause for clause in clauses if start <= clause.start < end], head.scores)
            for head, (start, end) in zip(heads, pairwise(cuts), strict=True)
        ]

    def _as_whole_request(self, clause: Part) -> Part:
        tool = next((self._whole[m.kind] for m in clause.mentions if m.value and m.kind in self._whole), None)
        if not tool or clause.label != DETAILS:
            return clause
        return replace(clause, scores=dict.fromkeys(clause.scores, 0.0) | {tool: 1.0})

    def _cut(self, first: Part, second: Part, clauses: list[Part]) -> int:
        """Values that follow a lookup stay with it, unless their clause opens a new subject."""
        cut = first.end
        for clause in (c for c in clauses if first.end <= c.start < second.start):
            if first.label not in self._tools or not clause.mentions or has_cue("another", clause.text):
                break
            if re.match(rf"(?i)\W*(?:{WORDS['link']})\b", clause.text) or (
                first.mentions and not second.mentions and second.label in self._tools
            ):
                break
            cut = clause.end
        return cut

    def _is_request(self, clause: Part, whole: Part) -> bool:
        if clause.scores[clause.label] < CLEAR:
            return False
        if clause.label in (QUESTION, ACTION):
            return clause.is_asking and len(clause.text.split()) > 3
        if self._tools.issuperset(clause.label.split("+")):
            if not whole.mentions and whole.scores[clause.label] < 0.1:  # "Is it stored? For how long?"
                return False
            return (
                clause.is_asking
                or has_cue("wish", clause.text)
                or bool(clause.mentions and clause.scores[clause.label] > 0.85)
            )
        return clause.label == PERSON

    def _differ(self, first: Part, second: Part) -> bool:
        if first.label != second.label:
            return True
        if first.label == QUESTION:
            return bool(
                re.match(r"(?i)\W*(?:\d\)|(?:and |oh and )?(?:also|btw|by the way|secondly|separately))", second.text)
            )
        return bool({m.kind for m in first.mentions} & {m.kind for m in second.mentions})


def build_reader(
    tools: Collection[Tool], folders: Iterable[Path], embedder: Embedder, cache: Path, progress: Progress = silent
) -> MessageReader:
    """Fit a reader to these tools, and to the folders' files of examples."""
    examples = read_examples(Path(__file__).with_name("examples"), *folders)
    placeholders: dict[str, Readable] = {}
    for tool in tools:
        for name, parameter in tool.parameters.items():
            if kind := parameter.reader:
                placeholders = {name: kind, kind.name: kind} | placeholders
    kinds = {kind.name: kind for kind in placeholders.values()}
    classifier = Classifier(examples, placeholders, embedder, cache, progress)
    return MessageReader(list(kinds.values()), tools, classifier, Roles(examples, placeholders, cache))


def _joined(clauses: Sequence[Part], scores: dict[str, float]) -> Part:
    if len(clauses) == 1:
        return replace(clauses[0], scores=scores)
    mentions = [mention for clause in clauses for mention in clause.mentions]
    return Part(clauses[0].message, clauses[0].start, clauses[-1].end, mentions, scores, clauses[-1].vector)


def _blanked(message: str, mentions: Iterable[Mention]) -> str:
    for mention in mentions:
        message = message[: mention.start] + "_" * (mention.end - mention.start) + message[mention.end :]
    return message


def _clauses(message: str, mentions: list[Mention], whole: Collection[str]) -> list[tuple[int, int]]:
    blanked = _blanked(message, mentions)
    ends = [found.end() for found in BREAK.finditer(blanked)]
    if any(mention.kind not in whole for mention in mentions):
        ends += [m.end for m in mentions if m.kind in whole and re.match(r"(?:,| and) [^_]", blanked[m.end :])]
    cuts = sorted({0, *ends, len(message)})
    return [(start, end) for start, end in pairwise(cuts) if re.search(r"\w", message[start:end])]
