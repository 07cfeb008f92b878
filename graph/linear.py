"""Logistic regression over named features and, optionally, an embedding. Only fitting needs scikit-learn."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from knowledge.embedder import Vectors
from knowledge.fitted import Arrays, cached_arrays


@dataclass(frozen=True)
class Linear:
    labels: list[str]
    features: dict[str, int]
    weights: Vectors  # a row for each feature, then one for each dimension of the embedding, then the bias

    @classmethod
    def fit(
        cls, rows: Sequence[Collection[str]], labels: Sequence[str], vectors: Vectors | None, freedom: float
    ) -> Self:
        # Imported here: a second of start-up, and needed only when the examples change.
        from scipy import sparse  # noqa: PLC0415
        from sklearn.feature_extraction.text import TfidfVectorizer  # noqa: PLC0415
        from sklearn.linear_model import LogisticRegression  # noqa: PLC0415

        counter = TfidfVectorizer(analyzer=list, binary=True, use_idf=False, min_df=2)
        matrix = counter.fit_transform(rows)
        if vectors is not None:
            matrix = sparse.hstack([matrix, vectors]).tocsr()
        model = LogisticRegression(C=freedom, max_iter=300).fit(matrix, labels)
        weights = np.vstack([model.coef_.T, model.intercept_])
        if len(model.classes_) == 2:
            weights = np.hstack([np.zeros_like(weights), weights])
        return cls(model.classes_.tolist(), counter.vocabulary_, weights.astype(np.float32))

    @classmethod
    def cached(cls, path: Path, fit: Callable[[], Self]) -> Self:
        def arrays() -> Arrays:
            model = fit()
            names = sorted(model.features, key=model.features.__getitem__)
            return {"labels": np.array(model.labels), "features": np.array(names), "weights": model.weights}

        stored = cached_arrays(path, arrays)
        features = {name: row for row, name in enumerate(stored["features"].tolist())}
        return cls(stored["labels"].tolist(), features, stored["weights"])

    def predict(self, features: Collection[str], vector: Vectors | None = None) -> dict[str, float]:
        rows = [self.features[name] for name in set(features) if name in self.features]
        logits = self.weights[-1] + self.weights[rows].sum(0) / max(len(rows), 1) ** 0.5
        if vector is not None:
            logits += vector @ self.weights[len(self.features) : -1]
        odds = np.exp(logits - logits.max())
        return dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True))
