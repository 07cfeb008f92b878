"""A bridge from customers' words to documents' words, fitted to the embedder in use.

A small embedder puts "the mirror is cracked" far from "damage to the contents". From example pairs of a
question and a passage that answers it, none of them the company's own, two maps of a question's vector are
learned. One is trained to rank the right passage first. The other predicts what an answer would look like,
so that a question whose answer resembles nothing in the documents stands out.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from knowledge.embedder import Embedder, Progress, Vectors, silent, unit
from knowledge.fitted import Arrays, cached_arrays, fingerprint
from knowledge.terms import terms

KERNEL_SHARPNESS = 2.4
KERNEL_RIDGE = 0.5
RANKING_SHARPNESS = 16
RANKING_RIDGE = 0.015
RANKING_STEPS = 25
SLICES = 16  # all pairs against all pairs would take hundreds of megabytes at once
CROWD = 30
LIFT = 3  # how much likelier than usual an answer's term must be, to count as a synonym
HELD_OUT = 12  # one pair in so many sets the scales


@dataclass(frozen=True)
class Probe:
    """A vector to compare passages with, on a scale that is the same for any embedder."""

    vector: Vectors
    unrelated: float
    related: float

    def likeness(self, passages: Vectors) -> Vectors:
        """Zero for a passage picked at random, and one for the usual right answer."""
        return np.asarray((passages @ self.vector - self.unrelated) / (self.related - self.unrelated), np.float32)


@dataclass(frozen=True)
class Bridge:
    fit: Arrays

    @classmethod
    def load(cls, pairs: Path, embedder: Embedder, cache: Path, progress: Progress = silent) -> Self:
        """Read a file with a question, a tab and a passage on each line."""

        def lines() -> list[list[str]]:
            return [line.split("\t") for line in pairs.read_text("utf-8").splitlines()]

        def embed() -> Arrays:
            texts = [text for pair in lines() for text in pair]
            return {"vectors": embedder.embed(texts, progress)}

        def fit() -> Arrays:
            vectors = cached_arrays(cache / f"pairs-{fingerprint(pairs, embedder.identity)}.npz", embed)["vectors"]
            return _fit(vectors[::2], vectors[1::2]) | _associate(lines())

        return cls(cached_arrays(cache / f"bridge-{fingerprint(pairs, embedder.identity, Path(__file__))}.npz", fit))

    def probes(self, question: Vectors) -> tuple[Probe, Probe, Probe]:
        """Return the question as it is, mapped for ranking, and as its expected answer."""
        own, ranking, expected = (
            Probe(vector, *scale)
            for vector, scale in zip(_mapped(question, self.fit), self.fit["scales"].tolist(), strict=True)
        )
        return own, ranking, expected

    def gists(self, questions: Vectors) -> Vectors:
        """Questions that want the same answer lie close. With any embedder, two at random lie about 1 apart."""
        return np.asarray(_mapped(questions, self.fit)[2] / self._gist_spread, np.float32)

    @cached_property
    def _gist_spread(self) -> float:
        return float(np.sqrt(2 * self.fit["expected"].var(0).sum()))

    def synonyms(self, term: str) -> dict[str, float]:
        """The terms that documents use where customers use this one, each with how reliably."""
        rows = self.fit["asked"] == term
        return dict(zip(self.fit["answered"][rows].tolist(), self.fit["reliability"][rows].tolist(), strict=True))

    def vagueness(self, passages: Vectors) -> Vectors:
        """How much each passage resembles the expected answers of questions in general."""
        likeness = Probe(self.fit["expected"].T, *self.fit["scales"][2].tolist()).likeness(passages)
        nearest: Vectors = np.partition(likeness, -CROWD, axis=1)[:, -CROWD:].mean(1)
        return nearest


def _associate(pairs: list[list[str]]) -> Arrays:
    sides = [(set(terms(question)), set(terms(answer))) for question, answer in pairs]
    asked, answered = (Counter(term for pair in sides for term in pair[side]) for side in (0, 1))
    together = Counter((a, b) for question, answer in sides for a in question for b in answer if a != b)
    chances = {(a, b): (count - 1) / (asked[a] + 1) for (a, b), count in together.items()}
    rows = sorted((a, b, min(1, 2.5 * p)) for (a, b), p in chances.items() if p > LIFT * answered[b] / len(pairs))
    return dict(zip(("asked", "answered", "reliability"), map(np.array, zip(*rows, strict=True)), strict=True))


def _mapped(questions: Vectors, fit: Arrays) -> tuple[Vectors, Vectors, Vectors]:
    nearness = _kernel(questions, fit["questions"], float(fit["spread"]))
    return questions, unit(questions + questions @ fit["ranking"]), unit(questions + nearness @ fit["shifts"])


def _kernel(some: Vectors, others: Vectors, spread: float) -> Vectors:
    nearness: Vectors = some @ others.T
    nearness -= 1
    nearness *= KERNEL_SHARPNESS / spread
    return np.exp(nearness, out=nearness)


def _fit(all_questions: Vectors, all_answers: Vectors) -> Arrays:
    from scipy.linalg import cho_factor, cho_solve  # noqa: PLC0415 - slow to import, and needed once

    held = np.arange(len(all_questions)) % HELD_OUT == 0
    questions, answers = all_questions[~held], all_answers[~held]
    spread = 1 - float(questions.mean(0) @ answers.mean(0))  # some embedders crowd every text together
    kernel = _kernel(questions, questions, spread)
    kernel[np.diag_indices_from(kernel)] += KERNEL_RIDGE
    shifts = cho_solve(cho_factor(kernel.T, overwrite_a=True), answers - questions)
    del kernel
    ranking = _fit_ranking(questions, answers, RANKING_SHARPNESS / spread)
    fit = {"questions": questions, "spread": np.array(spread), "shifts": shifts, "ranking": ranking}
    likenesses = [mapped @ all_answers[held].T for mapped in _mapped(all_questions[held], fit)]
    scales = np.array([(each.mean(), each.diagonal().mean()) for each in likenesses])
    expected = np.vstack([_mapped(some, fit)[2] for some in np.array_split(questions, SLICES)])
    return fit | {"scales": scales, "expected": expected}


def _fit_ranking(questions: Vectors, answers: Vectors, sharpness: float) -> Vectors:
    """Find the linear change that best picks each question's own answer out of them all."""
    from scipy.optimize import minimize  # noqa: PLC0415 - slow to import, and needed once
    from scipy.special import softmax  # noqa: PLC0415

    shape = (questions.shape[1],) * 2

    def loss(flat: Vectors) -> tuple[float, Vectors]:
        change = flat.reshape(shape).astype(np.float32)
        moved = questions + questions @ change
        length = np.linalg.norm(moved, axis=1, keepdims=True)
        direction = moved / length
        expected, error = np.empty_like(answers), 0.0
        for rows in np.array_split(np.arange(len(questions)), SLICES):
            chances = softmax(sharpness * direction[rows] @ answers.T, axis=1)
            expected[rows] = chances @ answers
            error -= np.log(chances[np.arange(len(rows)), rows] + 1e-12).sum() / len(questions)
        pull = sharpness * (expected - answers) / len(questions)
        pull = (pull - direction * (pull * direction).sum(1, keepdims=True)) / length
        error += RANKING_RIDGE * (change**2).sum()
        return float(error), (questions.T @ pull + 2 * RANKING_RIDGE * change).ravel()

    best = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": RANKING_STEPS})
    change: Vectors = best.x.reshape(shape).astype(np.float32)
    return change
