"""Find the passages for a question, in whichever generation of the index is current."""

from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from knowledge.embedder import Embedder, Vectors
from knowledge.index import PASSAGE, Generation, current_folder
from knowledge.passages import Passage, Quote
from knowledge.terms import terms

CANDIDATES = 20


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float


@dataclass(frozen=True)
class Finding:
    hits: list[Hit]
    confidence: float
    quoted: list[Quote]


class Library:
    def __init__(self, root: Path, embedder: Embedder) -> None:
        self._root, self._embedder = root, embedder
        self._open: Generation | None = None
        self._lock = Lock()

    def close(self) -> None:
        if self._open:
            self._open.close()

    def search(self, question: str, vector: Vectors | None = None, after: str = "") -> Finding:
        if vector is None or after:
            vector = self._embedder.embed([f"{after} {question}"])[0]
        with self._lock:
            folder = current_folder(self._root)
            if not self._open or self._open.folder != folder:
                self.close()
                self._open = Generation(folder)
            r = self._open.collection.query(vector, n_results=8, include=["distances"])
            hits = [
                Hit(
                    PASSAGE.validate_json(
                        self._open.database.execute("select body from passages where vector=?", [i]).fetchone()[0]
                    ),
                    1 - d,
                )
                for i, d in zip(r["ids"][0], r["distances"][0])
            ]
        ok = hits and hits[0].score > 0.42
        return Finding(
            hits, hits[0].score if hits else 0, [Quote(h.passage, h.passage.text) for h in hits[:2]] if ok else []
        )
