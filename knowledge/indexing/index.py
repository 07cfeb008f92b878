"""The index on disk: vectors in Chroma, passages and their keywords in SQLite.

Chroma doesn't show one process's writes to another's searches. So each ingest builds a new generation in
a folder of its own and then moves a pointer, which also means that a killed ingest changes nothing.
"""

import shutil
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock
from pydantic import TypeAdapter

from knowledge.embedder import Embedder, Progress, Vectors, after
from knowledge.files import replacing
from knowledge.indexing.chroma import drop_collection, is_lost, open_chroma
from knowledge.passages import Passage
from knowledge.terms import terms

if TYPE_CHECKING:
    from chromadb import Collection

VERSION = 1
PASSAGES = "passages.sqlite"
SCHEMA = f"""
PRAGMA user_version = {VERSION};
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, digest TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, file TEXT NOT NULL, vector TEXT NOT NULL, body BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file);
CREATE INDEX IF NOT EXISTS passages_by_vector ON passages (vector);
CREATE TABLE IF NOT EXISTS vectors (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS keywords USING fts5 (terms, tokenize = 'ascii');
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (keywords, 'row');
"""
PASSAGE = TypeAdapter(Passage)
BATCH = 1024  # Chroma refuses more than 5,461 at once
MAX_CHURN = 0.25  # Chroma never frees a deleted vector's space, so past this share its files are rebuilt


class NewerIndexError(Exception):
    """A later version wrote the index."""


class Generation:
    def __init__(self, folder: Path, server: str) -> None:
        self.folder, self._server = folder, server
        self.database = sqlite3.connect(folder / PASSAGES, check_same_thread=False)
        self._client: Any = None
        if self.database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
            self.database.close()
            raise NewerIndexError(f"{folder.parent} was written by a newer Parceldesk, and is left as it is. Upgrade.")

    @cached_property
    def collection(self) -> "Collection":
        with _copy_lock(self.folder.parent):  # opening writes to Chroma's files
            self._client = self._client or open_chroma(self._server or self.folder / "chroma")
            collection = self._collection(self.folder.name if self._server else "passages")
            collection.count()
        return collection

    def _collection(self, name: str) -> "Collection":
        found: Collection = self._client.get_collection(name, embedding_function=None)
        return found

    def suits(self, embedder: Embedder) -> bool:
        """Whether its vectors are this embedder's, and are where they are now looked for."""
        if self.fact("embedder") != embedder.identity or bool(self.fact("on_server")) != bool(self._server):
            return False
        return not is_lost(self._server, self.folder.name) if self._server else (self.folder / "chroma").is_dir()

    def close(self) -> None:
        self.database.close()
        if self._client:
            self._client.close()

    def fact(self, name: str) -> Any:
        row = self.database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return row and row[0]

    def files(self) -> dict[str, str]:
        return dict(self.database.execute("SELECT name, digest FROM files"))

    def counts(self) -> dict[str, int]:
        return dict(self.database.execute("SELECT file, count(*) FROM passages GROUP BY file"))

    def count(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM passages").fetchone()[0])

    def count_holding(self, term: str) -> int:
        return sum(count for (count,) in self.database.execute("SELECT doc FROM vocabulary WHERE term = ?", [term]))

    def by_keywords(self, terms: Iterable[str], limit: int) -> list[str]:
        """The ids of the vectors of the passages that match best."""
        match = " OR ".join(f'"{term}"' for term in terms) or '""'
        ranked = "SELECT rowid FROM keywords WHERE keywords MATCH ? ORDER BY rank LIMIT ?"
        rows = self.database.execute(f"SELECT vector FROM passages WHERE id IN ({ranked})", [match, limit])
        return [name for (name,) in rows]

    def nearest(self, vector: Vectors, limit: int) -> list[str]:
        return self.collection.query(vector, n_results=limit, include=[])["ids"][0]

    def passage(self, vector_id: str) -> Passage:
        (body,) = self.database.execute("SELECT body FROM passages WHERE vector = ? LIMIT 1", [vector_id]).fetchone()
        return PASSAGE.validate_json(body)

    def vectors(self, ids: Sequence[str]) -> dict[str, Vectors]:
        stored = self.collection.get(list(ids), include=["embeddings"])
        return dict(zip(stored["ids"], np.asarray(stored["embeddings"], np.float32), strict=True))


class Draft(Generation):
    """The next generation, while it is being written."""

    def _collection(self, name: str) -> "Collection":
        cosine = {"hnsw": {"space": "cosine"}}
        made: Collection = self._client.get_or_create_collection(name, configuration=cosine, embedding_function=None)
        return made

    def remove(self, file: str) -> None:
        self.database.execute("DELETE FROM keywords WHERE rowid IN (SELECT id FROM passages WHERE file = ?)", [file])
        self.database.execute("DELETE FROM passages WHERE file = ?", [file])
        self.database.execute("DELETE FROM files WHERE name = ?", [file])

    def put(self, file: str, digest: str, passages: Sequence[Passage]) -> None:
        self.remove(file)
        self.database.execute("INSERT INTO files VALUES (?, ?)", [file, digest])
        for passage in passages:
            row = [file, sha256(passage.searched.encode()).hexdigest()[:24], PASSAGE.dump_json(passage)]
            number = self.database.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?)", row).lastrowid
            self.database.execute(
                "INSERT INTO keywords (rowid, terms) VALUES (?, ?)", [number, " ".join(terms(passage.searched))]
            )

    def embed(self, embedder: Embedder, previous: Generation | None, progress: Progress) -> int:
        """Bring the vectors in line with the passages, and return how many had to be embedded."""
        source = previous if previous and previous.suits(embedder) else None
        stale = [name for (name,) in self.database.execute("SELECT id FROM vectors EXCEPT SELECT vector FROM passages")]
        churn = (self.fact("churn") or 0) + len(stale)
        if source and not self._server and churn <= MAX_CHURN * self.count():
            self._copy_vectors(source, stale)
        else:
            self.database.execute("DELETE FROM vectors")
            churn = 0
        embedded = self._add_vectors(embedder, source, progress)
        self.database.executemany(
            "REPLACE INTO facts VALUES (?, ?)",
            [("embedder", embedder.identity), ("churn", churn), ("on_server", bool(self._server))],
        )
        return embedded

    def _copy_vectors(self, source: Generation, stale: list[str]) -> None:
        with _copy_lock(self.folder.parent):
            shutil.copytree(source.folder / "chroma", self.folder / "chroma")
        for start in range(0, len(stale), BATCH):
            self.collection.delete(stale[start : start + BATCH])
        self.database.executemany("DELETE FROM vectors WHERE id = ?", ([name] for name in stale))

    def _add_vectors(self, embedder: Embedder, source: Generation | None, progress: Progress) -> int:
        """Give each passage that lacks a vector the source's, or else a new one."""
        query = self.database.execute
        reusable = {name for (name,) in source.database.execute("SELECT id FROM vectors")} if source else set()
        absent = "FROM passages WHERE vector NOT IN (SELECT id FROM vectors)"
        (total,) = query(f"SELECT count(DISTINCT vector) {absent}").fetchone()
        rows, done, embedded = query(f"SELECT vector, body {absent} GROUP BY vector"), 0, 0
        collection = self.collection
        while batch := dict(islice(rows, BATCH)):
            old = [name for name in batch if name in reusable]
            vectors = source.vectors(old) if source and old else {}
            if new := [name for name in batch if name not in vectors]:
                texts = [PASSAGE.validate_json(batch[name]).searched for name in new]
                vectors |= zip(new, embedder.embed(texts, after(done, total, progress)), strict=True)
            collection.add(list(vectors), np.array(list(vectors.values())))
            done, embedded = done + len(batch), embedded + len(new)
        query("INSERT OR IGNORE INTO vectors SELECT vector FROM passages")
        return embedded


@dataclass(frozen=True)
class Index:
    """Where the generations are kept. With a Chroma server, each has a collection there in place of Chroma's files."""

    root: Path
    server: str = ""

    def current_folder(self) -> Path | None:
        try:
            return self.root / (self.root / "CURRENT").read_text("ascii")
        except FileNotFoundError:
            return None

    @contextmanager
    def current(self) -> Iterator[Generation | None]:
        if folder := self.current_folder():
            with closing(Generation(folder, self.server)) as generation:
                yield generation
        else:
            yield None

    @contextmanager
    def next_generation(self, previous: Generation | None) -> Iterator[Draft]:
        """Yield a copy of the index to change, and publish it if all goes well. The caller holds the ingest lock."""
        # The current one stays until the next ingest: a search may be reading it as the pointer moves.
        self.prune(previous.folder if previous else None)
        folder = self.root / f"generation-{uuid.uuid4().hex[:12]}"
        folder.mkdir(parents=True)
        try:
            with closing(Draft(folder, self.server)) as draft:
                if previous:
                    previous.database.backup(draft.database)
                draft.database.executescript(SCHEMA)
                yield draft
                draft.database.commit()
        except Exception:
            if not self.server:  # a full disk gets its room back
                shutil.rmtree(folder, ignore_errors=True)
            raise
        self.publish(folder)

    def publish(self, folder: Path) -> None:
        with replacing(self.root / "CURRENT") as pointer:
            pointer.write_text(folder.name, "ascii")

    def prune(self, *kept: Path | None) -> None:
        for folder in set(self.root.glob("generation-*")) - set(kept):
            if self.server:
                drop_collection(self.server, folder.name)
            shutil.rmtree(folder, ignore_errors=True)


def _copy_lock(root: Path) -> FileLock:
    return FileLock(root / "copy.lock")
