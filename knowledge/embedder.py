"""An embedding model, with the identity that anything fitted to it is stored under."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from knowledge.live import LiveEmbeddings

if TYPE_CHECKING:  # slow to import, for a command that only reads the records
    from langchain_core.embeddings import Embeddings

Vectors = NDArray[np.float32]
Progress = Callable[[int, int], None]
BATCH = 64


def silent(done: int, total: int) -> None:
    """Show no progress."""


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def after(done_before: int, total: int, progress: Progress) -> Progress:
    """Report one batch's progress as part of a longer job."""
    return lambda done, _: progress(done_before + done, total)


@dataclass(frozen=True, eq=False)
class Embedder:
    model: "Embeddings"
    identity: str
    token_limit: int
    live: LiveEmbeddings

    def embed_live(self, texts: Sequence[str]) -> Vectors:
        """Embed for a turn, or raise UnavailableError."""
        return unit(np.array(self.live.embed(list(texts))))

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Vectors:
        """Return one unit vector a text."""
        batches = []
        for start in range(0, len(texts), BATCH):
            batches.append(np.array(self.model.embed_documents(list(texts[start : start + BATCH])), np.float32))
            progress(min(start + BATCH, len(texts)), len(texts))
        return unit(np.concatenate(batches))
