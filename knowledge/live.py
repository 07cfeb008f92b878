"""Embeddings for a customer who is waiting: remembered, shared between turns, and given up on in time."""

import time
from concurrent.futures import Future
from threading import Lock, Thread
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from knowledge.availability import UnavailableError

if TYPE_CHECKING:  # slow to import, for a command that only reads the records
    from langchain_core.embeddings import Embeddings

DEADLINE_SECONDS = 8
REST_SECONDS = 3  # after a wait in vain, so that the same turn doesn't wait again
BATCH = 32
Vector = NDArray[np.float32]


class LiveEmbeddings:
    """Most of a short text's cost is its request, so the texts that are waiting go in one."""

    def __init__(self, model: "Embeddings") -> None:
        self._model, self._lock = model, Lock()
        self._known: LRUCache[str, Vector] = LRUCache(8192)
        self._waiting: dict[str, Future[Vector]] = {}
        self._resting_until = 0.0

    def embed(self, texts: list[str]) -> list[Vector]:
        with self._lock:
            known = {text: self._known[text] for text in texts if text in self._known}
            is_idle, new = not self._waiting, [text for text in texts if text not in known]
            if new and time.monotonic() < self._resting_until:
                raise UnavailableError("the embedder has just failed to answer")
            asked = {text: self._waiting.setdefault(text, Future()) for text in new}
            if new and is_idle:
                Thread(target=self._work, daemon=True).start()
        deadline = time.monotonic() + DEADLINE_SECONDS
        try:
            known |= {text: future.result(max(0, deadline - time.monotonic())) for text, future in asked.items()}
        except Exception as error:  # each client has errors of its own
            if time.monotonic() > deadline - 1:
                self._resting_until = time.monotonic() + REST_SECONDS
            raise UnavailableError(f"the embedder failed ({type(error).__name__}: {error})") from None
        return [known[text] for text in texts]

    def _work(self) -> None:
        while True:
            with self._lock:
                batch = dict(list(self._waiting.items())[:BATCH])
            try:
                vectors = dict(zip(batch, np.array(self._model.embed_documents(list(batch)), np.float32), strict=True))
            except Exception as error:
                with self._lock:
                    failed, self._waiting = self._waiting, {}
                for future in failed.values():
                    future.set_exception(error)
                return
            with self._lock:
                for text, vector in vectors.items():
                    self._known[text] = vector.copy()  # a view would keep its whole batch alive
                    self._waiting.pop(text).set_result(vector)
                if not self._waiting:
                    return
