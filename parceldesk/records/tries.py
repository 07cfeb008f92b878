"""Tries at a parcel's postcode. They are counted by parcel, so a new conversation brings no new guesses."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection, Engine, func, select

from parceldesk.records.schema import tries

MAX_TRIES = 5
WINDOW_SECONDS = 24 * 3600
LOCK_CLASS = 1  # PostgreSQL keeps locks with two keys apart from the conversations', which have one


@dataclass(frozen=True)
class Tries:
    engine: Engine

    def take(self, parcel: str) -> bool:
        """Count a try before the postcode is compared, and return True; or return False if too many stand."""
        with self._alone(parcel) as database:
            now = time.time()
            standing = select(func.count()).where(tries.c.parcel == parcel, tries.c.at > now - WINDOW_SECONDS)
            if database.execute(standing).scalar_one() >= MAX_TRIES:
                return False
            database.execute(tries.insert(), {"parcel": parcel, "at": now})
        return True

    def give_back(self, parcel: str) -> None:
        """Remove the latest try, as it was right. The wrong ones before it stand."""
        latest = select(func.max(tries.c.number)).where(tries.c.parcel == parcel).scalar_subquery()
        with self._alone(parcel) as database:
            database.execute(tries.delete().where(tries.c.number == latest))

    def expire(self) -> None:
        with self.engine.begin() as database:
            database.execute(tries.delete().where(tries.c.at <= time.time() - WINDOW_SECONDS))

    @contextmanager
    def _alone(self, parcel: str) -> Iterator[Connection]:
        """A transaction that any other thread's or process's for this parcel waits for."""
        with self.engine.begin() as database:
            if database.dialect.name == "sqlite":
                database.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                database.execute(select(func.pg_advisory_xact_lock(LOCK_CLASS, func.hashtext(parcel))))
            yield database
