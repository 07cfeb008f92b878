"""Choose the words of an answer from the passages found: few, the deciding ones first, their conditions kept."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.passages import Hit, Passage, sentences

MAX_SOURCES = 3
RIVAL = 4.0  # a passage that scores within this much of the best may be the one that was wanted
LONG_LIST = 40
LEANS_BACK = re.compile(
    r"(?i)(?:this|that|these|those|it|its|they|their|then|after that|such|also|and|so|the same|there"
    r"|\w+ (?:then|also))\b"
)
QUALIFIES = re.compile(r"(?i)(?:but|unless|except|however|otherwise|after|beyond|only|if|provided|nor|yes|no)\b")


@dataclass(frozen=True)
class Quotation:
    """What an answer shows of one section, and the whole passages that it comes from."""

    passages: tuple[Passage, ...]
    shown: str

    @property
    def heading(self) -> str:
        return re.sub(r"^(?:§ ?)?[\d.]+ ", "", (self.passages[0].title, *self.passages[0].headings)[-1])

    @property
    def source(self) -> dict[str, str]:
        first = self.passages[0]
        return {"file": first.file, "section": first.section, "quote": "\n".join(p.text for p in self.passages)}


def choose_quotes(hits: Sequence[Hit], words: int) -> list[Quotation]:
    """Give each rival passage its deciding words, then fill them out, the best first, while there is room."""
    rivals = [hit for hit in hits if hit.score >= hits[0].score - RIVAL]
    chosen: dict[Passage, str] = {}
    steps = [(0, 0), (1, 0), (2, 0), (0, 1), (0, 2), (3, 0), (1, 1), (1, 2), (2, 1), (2, 2), (4, 0), (3, 2)]
    for rank, fullness in (step for step in steps if step[0] < len(rivals)):
        trial = chosen | {rivals[rank].passage: _wordings(rivals[rank])[fullness]}
        quotes = _by_section(trial)
        # The first goes in at any length: better long than without its conditions.
        if not chosen or (len(quotes) <= MAX_SOURCES and _length(quotes) <= words):
            chosen = trial
    return _by_section(chosen)


def _by_section(chosen: dict[Passage, str]) -> list[Quotation]:
    sections: dict[tuple[str, str], list[Passage]] = {}
    for passage in chosen:
        sections.setdefault((passage.file, passage.section), []).append(passage)
    return [
        # A lead-in that several items share is shown once.
        Quotation(tuple(passages), "\n".join(dict.fromkeys(line for p in passages for line in chosen[p].split("\n"))))
        for passages in sections.values()
    ]


def _length(quotes: Sequence[Quotation]) -> int:
    return sum(len(f"{quote.heading} {quote.shown}".split()) for quote in quotes)


def _wordings(hit: Hit) -> list[str]:
    """The deciding sentence with what qualifies it; that and all after it; the whole passage, starting there."""
    text = hit.passage.text
    parts = [sentence.strip() for sentence in sentences(text)]
    if "\n" in text:  # a list or a row under its lead-in, which only a long one is cut down to
        lead, *items = text.split("\n")
        deciding = [item for item in items if parts[hit.deciding] in item]
        return ["\n".join([lead, *deciding]) if deciding and len(text.split()) > LONG_LIST else text, text, text]

    def depends(n: int) -> bool:
        return bool(LEANS_BACK.match(parts[n]) or QUALIFIES.match(parts[n]) or len(parts[n - 1].split()) < 4)

    start, end = hit.deciding, hit.deciding + 1
    while start and depends(start):
        start -= 1
    while end < len(parts) and depends(end):
        end += 1
    return [
        " ".join(parts[start:end]),
        " ".join(parts[start:]),
        " ".join([*parts[start:], *["…"] * bool(start), *parts[:start]]),
    ]
