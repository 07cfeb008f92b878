"""Named locks: between threads, and on PostgreSQL between processes too."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from weakref import WeakValueDictionary

from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import SQLAlchemyError

from knowledge.availability import Turnstile, UnavailableError


class Locks:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._guard, self._turnstile = engine, Lock(), Turnstile()
        self._named: WeakValueDictionary[str, Lock] = WeakValueDictionary()
        # One session holds all of this process's locks. PostgreSQL frees them if the process dies.
        self._session: Connection | None = None

    def close(self) -> None:
        if self._session:
            self._session.close()

    @contextmanager
    def held(self, name: str) -> Iterator[None]:
        with self._guard:
            own = self._named.setdefault(name, Lock())
        with own:
            while not self._ask("pg_try_advisory_lock", name):
                time.sleep(0.02)
            try:
                yield
            finally:
                with suppress(SQLAlchemyError, UnavailableError):  # a lost session has lost its locks
                    self._ask("pg_advisory_unlock", name)

    def _ask(self, function: str, name: str) -> bool:
        if self._engine.dialect.name != "postgresql":
            return True
        question = select(getattr(func, function)(func.hashtextextended(name, 0)))
        with self._turnstile.entered():
            if self._session:
                try:
                    return bool(self._session.scalar(question))
                except SQLAlchemyError:  # the database may have been restarted since
                    self._session.close()
                    self._session = None
            self._session = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
            return bool(self._session.scalar(question))
