"""What a message asks for, learned from example requests."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from graph.linear import Linear
from graph.masking import PLACEHOLDER, Examples, mask_example, tokens
from graph.values import Readable
from knowledge.embedder import Embedder, Progress, Vectors, after, silent
from knowledge.fitted import cached_arrays, fingerprint
from knowledge.terms import stem, terms

EMBEDDING_WEIGHT = 0.8  # against the words' weight of one; chosen on held-out examples
SHOWN_TO_MODEL = 2  # without examples, a small model chooses worse than the classifier does


class Classifier:
    """Values are masked before it sees a message, so one fit serves any company."""

    def __init__(
        self,
        examples: Examples,
        kinds: Mapping[str, Readable],
        embedder: Embedder,
        cache: Path,
        progress: Progress = silent,
    ) -> None:
        self._kinds, self._embedder, self._cache, self._examples = kinds, embedder, cache, examples
        self._loaded: dict[str, Vectors] = {}
        self._vocabulary: dict[str, set[str]] = {}
        self._stand_ins = {kind.name: kind.stand_in for kind in kinds.values()}
        fit = fingerprint(examples, embedder.identity, self._stand_ins, Path(__file__))
        self._requests = Linear.cached(cache / f"requests-{fit}.npz", lambda: self._fit(examples, progress))

    def classify(self, texts: Sequence[str]) -> list[tuple[dict[str, float], Vectors]]:
        """Score masked texts against every label, for one call to the embedder."""
        texts = [re.sub(r"[A-Za-z]{5,}", self._unswapped, text) for text in texts]
        vectors = self._embedder.embed_live([self._spoken(text) for text in texts])
        return [
            (self._requests.predict(_wording(text), vector * EMBEDDING_WEIGHT), vector)
            for text, vector in zip(texts, vectors, strict=True)
        ]

    def _unswapped(self, found: re.Match[str]) -> str:
        """Mend two swapped letters, the commonest typo: an embedder makes nothing of "trakcing"."""
        word, known = found[0].lower(), self._requests.features
        if word in known:
            return found[0]
        swaps = (word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(1, len(word) - 1))
        return next((swap for swap in swaps if swap in known), found[0])

    def knows(self, label: str) -> bool:
        return label in self._examples

    def example_texts(self) -> list[str]:
        return [line for lines in self._examples.values() for line in lines]

    def example_vectors(self) -> Vectors:
        return np.vstack([self._label_vectors(label) for label in self._examples])

    def _label_vectors(self, label: str) -> Vectors:
        if label not in self._loaded:
            self._loaded[label] = self.vectors([mask_example(line, self._kinds) for line in self._examples[label]])
        return self._loaded[label]

    def strangers(self, label: str, words: Iterable[str]) -> int:
        """Count the words that none of a label's examples uses."""
        if label not in self._vocabulary:
            self._vocabulary[label] = set(terms(" ".join(self._examples.get(label, ()))))
        return len({stem(word) for word in words if word.isalpha()} - self._vocabulary[label])

    def nearest(self, vector: Vectors, labels: Iterable[str]) -> list[tuple[str, str]]:
        """Return the examples of each label that are most like a message, the nearest last."""
        found = []
        for label in (label for label in labels if label in self._examples):
            likeness, lines = self._label_vectors(label) @ vector, self._examples[label]
            found += [
                (likeness[n], self._spoken(mask_example(lines[n], self._kinds)), label)
                for n in np.argsort(-likeness)[:SHOWN_TO_MODEL]
            ]
        return [(text, label) for _, text, label in sorted(found)]

    def _spoken(self, masked: str) -> str:
        return PLACEHOLDER.sub(lambda found: self._stand_ins.get(found[2], found[2]), masked)

    def _fit(self, examples: Examples, progress: Progress) -> Linear:
        texts, labels, vectors = list[str](), list[str](), list[Vectors]()
        total = sum(map(len, examples.values()))
        for label, lines in examples.items():
            masked = [mask_example(line, self._kinds) for line in lines]
            vectors.append(self.vectors(masked, after(len(texts), total, progress)))
            texts += masked
            labels += [label] * len(lines)
        return Linear.fit([_wording(text) for text in texts], labels, np.vstack(vectors) * EMBEDDING_WEIGHT, 40)

    def vectors(self, masked: Sequence[str], progress: Progress = silent) -> Vectors:
        """Embed one label's or tool's examples. Each is cached apart, so a change embeds only its own."""
        texts = [self._spoken(text) for text in masked]
        path = self._cache / f"examples-{fingerprint(texts, self._embedder.identity)}.npz"
        return cached_arrays(path, lambda: {"vectors": self._embedder.embed(texts, progress)})["vectors"]


def _wording(masked: str) -> list[str]:
    marks = tokens(masked)
    words = [token for token in marks if token[0].isalnum() or token[0] == "{"]
    pairs = [f"{a} {b}" for a, b in pairwise(["^", *words, "$"])]
    return [*marks, *pairs, *(f"{word[:4]}*" for word in words if len(word) > 4 and word[0] != "{")]
