"""Find the few added tools that a message could be for.

The classifier never learns an added tool, so no number of them can change how it reads a message. Each is
compared with the message instead, by its description and examples.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from math import log, sqrt

import numpy as np

from graph.classifier import Classifier
from graph.tool import Tool, spoken
from graph.values import Mention
from knowledge.embedder import Vectors, unit
from knowledge.terms import stem, terms

# Fitted by logistic regression on benchmarks/tools/requests.jsonl, so a score is the log of the odds.
BASE, LIKENESS, COMMONPLACE, FAMILIARITY, RARE_WORDS = -0.7, 18, -4, -14.4, 7.1
TAKES_THE_NUMBER, IGNORES_THE_NUMBER, OTHER_NUMBER = 3.5, -2.3, 1.1
FITTED_SPREAD = 0.86  # how far apart that embedder put the examples; others are scaled to match
SHOWN = 3
WORTH_SHOWING = 3  # the most that a runner-up's score may lack


class Shortlist:
    def __init__(self, texts: Mapping[str, Sequence[str]], numbers: Collection[str], classifier: Classifier) -> None:
        """`texts` are each tool's description and masked examples. `numbers` are kinds such as a tracking number."""
        known = classifier.example_vectors()
        self._scale = FITTED_SPREAD / (1 - float(np.square(known.mean(0)).sum()))
        self._numbers = classifier.vectors([f"{{{kind}}}" for kind in numbers]) if numbers else known[:0]
        self._known = self._without_numbers(known)
        self._terms = {name: set(terms(" ".join([spoken(name), *own]))) for name, own in texts.items()}
        self._centres = unit(
            np.array([self._without_numbers(classifier.vectors(own)).mean(0) for own in texts.values()])
        )
        self._commonplace = self._scaled(np.quantile(self._known @ self._centres.T, 0.99, axis=0))
        self._uses = Counter(term for line in classifier.example_texts() for term in set(terms(line)))

    def scores(self, vector: Vectors, words: Collection[str]) -> dict[str, float]:
        vector = self._without_numbers(vector)
        familiarity = self._scaled(np.partition(self._known @ vector, -3)[-3:].mean())
        alike = LIKENESS * self._scaled(self._centres @ vector) + COMMONPLACE * self._commonplace
        asked = {stem(word) for word in words if word.isalpha()}
        shared = [sum(map(self._rarity, asked & own)) / sqrt(1 + len(asked)) for own in self._terms.values()]
        scores = BASE + alike + FAMILIARITY * familiarity + RARE_WORDS * np.array(shared)
        return dict(zip(self._terms, scores.tolist(), strict=True))

    def _without_numbers(self, vectors: Vectors) -> Vectors:
        """To an embedder, any two texts that hold a reference number are much alike."""
        return unit((vectors - 0.95 * vectors @ self._numbers.T @ self._numbers).astype(np.float32))

    def _rarity(self, term: str) -> float:
        return (1 - log(1 + self._uses[term]) / log(len(self._known))) ** 2

    def _scaled(self, likeness: Vectors) -> Vectors:
        return 1 - (1 - likeness) * self._scale


def fit(tool: Tool, numbers: Collection[Mention]) -> float:
    """What the reference numbers in a message add to a tool's score."""
    if any(tool.taking(number.kind) for number in numbers):
        return TAKES_THE_NUMBER if any(number.value for number in numbers) else 0
    return IGNORES_THE_NUMBER if any(number.value for number in numbers) else OTHER_NUMBER * bool(numbers)


def leading(scores: Mapping[str, float], bar: float) -> list[str]:
    """The best few of those that pass a bar."""
    bar = max(bar, max(scores.values(), default=0) - WORTH_SHOWING)
    return sorted((name for name in scores if scores[name] > bar), key=lambda name: -scores[name])[:SHOWN]
