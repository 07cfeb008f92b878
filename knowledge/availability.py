"""What to do about a server that may be away, or hang."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock


class UnavailableError(Exception):
    """The embedder, the index or another server can't be used just now."""


class Turnstile:
    """A lock around a server's calls. Once one has failed, a single caller tries again and the rest are refused.

    Behind a plain lock each would wait out the deadline in turn, until no thread was left for other work.
    """

    def __init__(self) -> None:
        self._lock, self._failure = Lock(), list[str]()

    @contextmanager
    def entered(self) -> Iterator[None]:
        known = self._failure
        if not self._lock.acquire(blocking=not known):
            raise UnavailableError(*known)
        try:
            if self._failure and self._failure is not known:  # it failed while this caller waited
                raise UnavailableError(*self._failure)
            try:
                yield
            except Exception as error:
                self._failure = [f"{type(error).__name__} a moment ago"]
                raise
            self._failure = []
        finally:
            self._lock.release()
