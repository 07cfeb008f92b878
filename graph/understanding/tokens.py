"""What the tagger sees of a text: its tokens, each marked with the candidates in it and with what came before."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from graph.understanding.encoder import MAX_TOKENS
from graph.values import Mention, Reader
from knowledge.embedder import Vectors

CAPITAL = "capital"  # the tokenizer drops case


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    spans: list[tuple[int, int]]  # empty for the two that open and close a text
    marks: list[list[str]]
    words: list[int | None]  # which word each is a piece of

    def within(self, start: int, end: int) -> list[int]:
        return [n for n, (first, last) in enumerate(self.spans) if first < end and start < last]

    def matrix(self, known: Sequence[str]) -> Vectors:
        """A row for each token, and a column for each mark that training saw."""
        columns = {mark: n for n, mark in enumerate(known)}
        matrix = np.zeros((len(self.ids), len(known)), np.float32)
        for row, marks in enumerate(self.marks):
            matrix[row, [columns[mark] for mark in marks if mark in columns]] = 1
        return matrix


def candidates(text: str, readers: Iterable[Reader]) -> list[Mention]:
    """Of overlapping mentions keep a whole code, or else the longest. The same words may be of several kinds."""
    ranked = [
        (not (reader.is_code and mention.value and not mention.tentative), mention.start - mention.end, mention)
        for reader in readers
        for mention in reader.find(text)
    ]
    kept: dict[tuple[int, int], dict[str, Mention]] = {}
    taken = bytearray(len(text))
    for *_, mention in sorted(ranked, key=lambda entry: (*entry[:2], entry[2].value is None)):
        span = mention.start, mention.end
        if span in kept or not any(taken[slice(*span)]):
            kept.setdefault(span, {}).setdefault(mention.kind, mention)
            taken[slice(*span)] = b"\1" * (mention.end - mention.start)
    return [mention for span in sorted(kept) for mention in kept[span].values()]


def codes(readers: Iterable[Reader]) -> set[str]:
    return {reader.name for reader in readers if reader.is_code}


def tokenised(
    tokenizer: Tokenizer, text: str, mentions: Sequence[Mention], codes: Collection[str], cues: Iterable[str]
) -> Tokens:
    """A mention of one of the kinds in `codes` is cut to its first token, as its spelling means nothing."""
    at: dict[int, list[Mention]] = {}
    for mention in mentions:
        for position in range(mention.start, mention.end):
            at.setdefault(position, []).append(mention)
    context, encoding = [f"@{cue}" for cue in cues], tokenizer.encode(text)
    rows = []
    for token, (start, end), word in zip(encoding.ids, encoding.offsets, encoding.word_ids, strict=True):
        here = at.get(end - 1, [])
        if code := next((mention for mention in here if mention.kind in codes), None):
            if start > code.start:
                continue
            end = code.end
        capital = [CAPITAL] if text[start:end][:1].isupper() else []
        rows.append((token, (start, end), [*context, *capital, *(mark for m in here for mark in _marks(m))], word))
    if len(rows) > MAX_TOKENS:  # a request tends to open a story, or to close it
        rows = rows[: MAX_TOKENS // 2] + rows[-MAX_TOKENS // 2 :]
    return Tokens(*map(list, zip(*rows, strict=True)))


def _marks(mention: Mention) -> list[str]:
    return [mention.kind + "?" * mention.tentative, *([f"{mention.kind}!"] if mention.value is None else [])]
