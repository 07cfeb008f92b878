"""Fetch the passages that could answer a question, from whichever generation of the index is current."""

from dataclasses import dataclass
from math import log
from threading import Lock

import numpy as np

from knowledge.embedder import Vectors
from knowledge.index import PASSAGE, Generation, Index
from knowledge.live import UnavailableError
from knowledge.passages import Passage

NEAREST = 20
BY_KEYWORD = 12
COMMON = 3000  # a term in more passages than this finds nothing, and makes the keyword search slow


class StaleIndexError(Exception):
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
        self._lock = Lock()

    def close(self) -> None:
        if self._open:
            self._open.close()
            self._open = None

    def candidates(self, vector: Vectors, terms: set[str]) -> Candidates | None:
        with self._lock:
            if not (index := self._current()):
                return None
            query = index.database.execute
            counts = {
                term: sum(n for (n,) in query("SELECT doc FROM vocabulary WHERE term = ?", [term])) for term in terms
            }
            match = " OR ".join(f'"{term}"' for term, count in counts.items() if 0 < count <= COMMON) or '""'
            ranked = "SELECT rowid FROM keywords WHERE keywords MATCH ? ORDER BY rank LIMIT ?"
            by_keyword = query(f"SELECT vector FROM passages WHERE id IN ({ranked})", [match, BY_KEYWORD])
            try:
                nearest = index.collection.query(vector, n_results=NEAREST, include=[])["ids"][0]
                vectors = index.vectors(list({*nearest, *(name for (name,) in by_keyword)}))
            except Exception as error:  # Chroma's and its HTTP client's share no base class
                raise UnavailableError(f"Chroma failed ({type(error).__name__}: {error})") from None
            bodies = [
                query("SELECT body FROM passages WHERE vector = ? LIMIT 1", [name]).fetchone()[0] for name in vectors
            ]
            size = self._size
        return Candidates(
            [PASSAGE.validate_json(body) for body in bodies],
            np.array(list(vectors.values())),
            {term: log(1 + (size + 0.5) / (count + 0.5)) for term, count in counts.items()},
        )

    def _current(self) -> Generation | None:
        folder = self._index.current_folder()
        if folder and (not self._open or self._open.folder != folder):
            self.close()
            self._open = Generation(folder, self._index.server)
            self._size = self._open.count()
        if self._open and self._open.fact("embedder") != self._identity:
            raise StaleIndexError("the index was rebuilt with another embedding model; restart with that model")
        return self._open if self._size else None
