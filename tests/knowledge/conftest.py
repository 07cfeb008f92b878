from contextlib import closing
from dataclasses import replace

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding

from knowledge.indexing.index import PASSAGE, Index
from knowledge.indexing.ingest import ingest
from knowledge.retrieval.library import Library


class Shelf:
    """A folder of documents and its index."""

    def __init__(self, folder, embedder):
        self.docs, self.root, self.embedder = folder / "docs", folder / "index", embedder
        self.docs.mkdir()

    def ingest(self, files=None, **options):
        for name, text in (files or {}).items():
            (self.docs / name).parent.mkdir(exist_ok=True)
            (self.docs / name).write_text(text, "utf-8")
        return ingest(self.docs, Index(self.root), self.embedder, **options)

    def texts(self):
        """What the index holds, after checking that every passage has its vector and no vector is left over."""
        with Index(self.root).current() as index:
            rows = index.database.execute("SELECT vector, body FROM passages").fetchall()
            assert set(index.collection.get(include=[])["ids"]) == {vector for vector, _ in rows}
        return sorted(PASSAGE.validate_json(body).text for _, body in rows)

    def library(self):
        return closing(Library(Index(self.root), self.embedder.identity))


@pytest.fixture
def shelf(tmp_path, embedder):
    return Shelf(tmp_path, embedder)


@pytest.fixture
def quick_embedder(embedder):
    """For tests of bookkeeping at sizes where real vectors would only cost time."""
    return replace(embedder, model=DeterministicFakeEmbedding(size=16), identity="quick")
