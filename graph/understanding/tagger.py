"""The fine-tuned model: where each request in a text starts, its intent and flags, and each token's role."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from graph.understanding.encoder import Difference, Encoder, HubModel
from graph.understanding.tokens import Tokens, tokenised
from graph.values import Mention
from knowledge.embedder import Vectors

ASIDE = ""  # the role of words that are beside the point


@dataclass(frozen=True)
class Segment:
    """A stretch of a text that makes one request."""

    start: int
    end: int
    intents: dict[str, float]  # the likeliest first
    flags: frozenset[str]

    @property
    def said(self) -> dict[str, float]:
        """The intents that a customer can have. One with a dot belongs to another sort of text, such as a scan."""
        return {intent: chance for intent, chance in self.intents.items() if "." not in intent}


@dataclass(frozen=True)
class Tagging:
    segments: list[Segment]
    tokens: Tokens
    roles: Sequence[str]
    chances: Vectors  # a row for each token, and a column for each role

    def roles_of(self, mention: Mention) -> dict[str, float]:
        rows = self.tokens.within(mention.start, mention.end)
        return dict(zip(self.roles, self.chances[rows].mean(0).tolist(), strict=True)) if rows else {}

    def phrases(self) -> list[tuple[str, int, int, float]]:
        """Each run of words with one role: the role, its start and end, and how sure that is."""
        found, spans = [], self.tokens.spans
        words = [list(rows) for _, rows in groupby(range(1, len(spans) - 1), key=self.tokens.words.__getitem__)]
        for column, run in groupby(words, key=lambda rows: int(self.chances[rows].mean(0).argmax())):
            rows = [row for word in run for row in word]
            if self.roles[column] != ASIDE:
                chance = float(self.chances[rows, column].mean())
                found.append((self.roles[column], spans[rows[0]][0], spans[rows[-1]][1], chance))
        return found


class Tagger:
    def __init__(self, weights: Path, cache: Path) -> None:
        difference = Difference.load(weights)
        self.facts, self.base = difference.facts, HubModel(difference.facts["base"], cache)
        self._heads = {name: array for name, array in difference.arrays.items() if name.startswith("heads.")}
        self._encoder = Encoder(self.base, difference)

    def tag(
        self, text: str, cues: Iterable[str], mentions: Sequence[Mention] = (), codes: Collection[str] = ()
    ) -> Tagging:
        tokens = tokenised(self._encoder.tokenizer, text, mentions, codes, cues)
        marks = tokens.matrix(self.facts["marks"]) @ self._heads["heads.marks.weight"].T
        vectors = self._encoder.encode(tokens.ids, marks)
        opens = self._head("opens", vectors)[:, 0] > 0
        cuts = [0, *(n for n in range(2, len(opens) - 1) if opens[n] and not opens[n - 1]), len(opens)]
        ends = [0, *(tokens.spans[n][0] for n in cuts[1:-1]), len(text)]
        segments = [
            self._segment(vectors[slice(*rows)], *span)
            for rows, span in zip(pairwise(cuts), pairwise(ends), strict=True)
        ]
        return Tagging(segments, tokens, self.facts["roles"], softmax(self._head("roles", vectors)))

    def _segment(self, vectors: Vectors, start: int, end: int) -> Segment:
        pooled = np.concatenate([vectors.mean(0), vectors.max(0)])
        chances = softmax(self._head("intents", pooled) / self.facts["temperature"]).tolist()
        intents = sorted(zip(self.facts["intents"], chances, strict=True), key=lambda pair: -pair[1])
        flags = zip(self.facts["flags"], self._head("flags", pooled), strict=True)
        return Segment(start, end, dict(intents), frozenset(flag for flag, score in flags if score > 0))

    def _head(self, name: str, vectors: Vectors) -> Vectors:
        return vectors @ self._heads[f"heads.{name}.weight"].T + self._heads[f"heads.{name}.bias"]


def softmax(scores: Vectors) -> Vectors:
    odds: Vectors = np.exp(scores - scores.max(-1, keepdims=True))
    odds /= odds.sum(-1, keepdims=True)
    return odds
