"""Fetch the passages that could answer a question, from whichever generation of the index is current."""

from dataclasses import dataclass
from math import log

import numpy as np

from knowledge.availability import Turnstile, UnavailableError
from knowledge.embedder import Vectors
from knowledge.indexing.index import Generation, Index
from knowledge.passages import Passage

NEAREST = 20
BY_KEYWORD = 12
COMMON = 3000  # a term in more passages than this finds nothing, and makes the keyword search slow


class StaleIndexError(UnavailableError):
    """The index doesn't suit this process. An operator must restart it."""


@dataclass(frozen=True)
class Candidates:
    passages: list[Passage]
    vectors: Vectors
    rarity: dict[str, float]  # of each of the question's terms in the documents


class Library:
    def __init__(self, index: Index, embedder_identity: str) -> None:
        self._index, self._identity = index, embedder_identity
        self._open: Generation | None = None
        self._size = 0
        self._turnstile = Turnstile()

    def close(self) -> None:
        if self._open:
            self._open.close()
            self._open = None

    def candidates(self, vector: Vectors, terms: set[str]) -> Candidates | None:
        with self._turnstile.entered():
            if not (index := self._current()):
                return None
            counts = {term: index.count_holding(term) for term in terms}
            by_keyword = index.by_keywords((term for term in terms if 0 < counts[term] <= COMMON), BY_KEYWORD)
            try:
                vectors = index.vectors(list({*index.nearest(vector, NEAREST), *by_keyword}))
            except Exception as error:  # Chroma's and its HTTP client's share no base class
                raise UnavailableError(f"Chroma failed ({type(error).__name__}: {error})") from None
            rarity = {term: log(1 + (self._size + 0.5) / (count + 0.5)) for term, count in counts.items()}
            return Candidates([index.passage(name) for name in vectors], np.array(list(vectors.values())), rarity)

    def _current(self) -> Generation | None:
        folder = self._index.current_folder()
        if folder and (not self._open or self._open.folder != folder):
            self.close()
            self._open = Generation(folder, self._index.server)
            self._size = self._open.count()
        if self._open and self._open.fact("embedder") != self._identity:
            raise StaleIndexError("the index was rebuilt with another embedding model; restart with that model")
        return self._open if self._size else None
