"""Rank the passages for a question, and decide whether any of them answers it.

The weights were fitted by regression on the benchmark's development sets. They apply to likenesses that are
scaled for each embedder, so they need no labelled questions from a new company.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import exp, log

import numpy as np

from knowledge.embedder import Embedder, Vectors, unit
from knowledge.passages import Hit, Passage, sentences
from knowledge.retrieval.bridge import Bridge
from knowledge.retrieval.library import Library
from knowledge.terms import terms

RANKING = {"ranking": 2.7, "expected": 4.5, "vagueness": -5.1, "sentence": 1.9, "terms": 6.6, "synonyms": 5.9}
# The plain likeness counts against: where it is high and the others aren't, only the subject is shared.
ANSWERING = {"plain": -3.5, "ranking": 3.2, "expected": 7.6, "vagueness": -1.6, "sentence": 1.4, "terms": 2.3}
PER_LENGTH = 1.2  # the longer the question, the smaller the share of it that any passage can match
LONG_QUESTION = 12
ANSWERING_BAR = 8.3
READ_CLOSELY = 7  # passages whose sentences are compared one by one
STANDS_ALONE = 0.85  # a question answered this surely by itself is no follow-up


@dataclass(frozen=True)
class Finding:
    hits: list[Hit] = field(default_factory=list)
    confidence: float = 0
    signals: dict[str, float] = field(default_factory=dict)


class Search:
    def __init__(self, library: Library, embedder: Embedder, bridge: Bridge) -> None:
        self._library, self.embedder, self._bridge = library, embedder, bridge

    def find(
        self,
        question: str,
        vector: Vectors | None = None,
        *,
        after: str = "",
        among: Callable[[Passage], bool] | None = None,
    ) -> Finding:
        """`after` is the question that this one may be following up."""
        if after and not terms(question):  # "why?"
            return self.find(after, among=among)
        if vector is None:
            vector = self.embedder.embed_live([question])[0]
        asked = set(terms(question))
        alone = self._find(vector, asked, len(asked), among)
        if not after or alone.confidence >= STANDS_ALONE:
            return alone
        both = self.embedder.embed_live([f"{after} {question}"])[0]
        # The new words count twice, or the last answer would simply come again.
        return self._find(unit(both + vector / 2), asked | set(terms(after)), len(asked), among)

    def gists(self, questions: list[str]) -> Vectors:
        return self._bridge.gists(self.embedder.embed_live(questions))

    def _find(self, vector: Vectors, asked: set[str], length: int, among: Callable[[Passage], bool] | None) -> Finding:
        own, ranking, expected = self._bridge.probes(vector)
        if not (found := self._library.candidates(ranking.vector, asked)):
            return Finding()
        total = sum(found.rarity.values()) or 1
        synonyms = {term: self._bridge.synonyms(term) for term in asked}
        shares = np.array([_shares(set(terms(passage.searched)), found.rarity, synonyms) for passage in found.passages])
        signals = {
            "ranking": ranking.likeness(found.vectors),
            "plain": own.likeness(found.vectors),
            "expected": expected.likeness(found.vectors),
            "vagueness": self._bridge.vagueness(found.vectors),
            "terms": shares[:, 0] / total,
            "synonyms": shares[:, 1] / total,
        }
        rough = sum((RANKING.get(name, 0) * values for name, values in signals.items()), np.zeros(len(found.passages)))
        best = [n for n in np.argsort(-rough) if not among or among(found.passages[n])][:READ_CLOSELY]
        if not best:
            return Finding()
        pieces = [[sentence.strip() for sentence in sentences(found.passages[n].text)] for n in best]
        # Sentences are embedded when first read: doing them all would double the time of an ingest.
        wanted = sorted({sentence for piece in pieces for sentence in piece})
        vectors = dict(zip(wanted, self.embedder.embed_live(wanted), strict=True))
        hits = []
        for n, piece in zip(best, pieces, strict=True):
            own_vectors = np.array([vectors[sentence] for sentence in piece])
            likeness = (own.likeness(own_vectors) + ranking.likeness(own_vectors)) / 2
            detail = {name: float(values[n]) for name, values in signals.items()} | {"sentence": float(likeness.max())}
            score = sum(RANKING.get(name, 0) * value for name, value in detail.items())
            hits.append(Hit(found.passages[n], score, int(likeness.argmax()), detail))
        hits.sort(key=lambda hit: -hit.score)
        overall = {name: max(hit.signals[name] for hit in hits) for name in ANSWERING}
        evidence = sum(weight * overall[name] for name, weight in ANSWERING.items())
        evidence += PER_LENGTH * log(1 + min(length, LONG_QUESTION))
        return Finding(hits, 1 / (1 + exp(ANSWERING_BAR - evidence)), overall)


def _shares(held: set[str], rarity: dict[str, float], synonyms: dict[str, dict[str, float]]) -> tuple[float, float]:
    """Weigh the question's terms that a passage holds, and those that it holds a synonym of."""
    reworded = (
        weight * max((synonyms[term].get(other, 0) for other in held), default=0)
        for term, weight in rarity.items()
        if term not in held
    )
    return sum(weight for term, weight in rarity.items() if term in held), sum(reworded)
