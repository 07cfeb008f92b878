"""Which conversation a browser's cookie, or a thread id from the API, stands for."""

import secrets
import time
from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy import Engine, select

from parceldesk.records.schema import visitors


def new_id() -> str:
    return secrets.token_urlsafe(32)


def first_thread(visitor: str) -> str:
    """A visitor who only looks leaves nothing stored. Staff see a thread's name, which can't give the id back."""
    return sha256(visitor.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Visitors:
    engine: Engine

    def thread_of(self, visitor: str) -> str | None:
        with self.engine.connect() as database:
            thread: str | None = database.scalar(select(visitors.c.thread).where(visitors.c.id == visitor))
        return thread

    def current_thread(self, visitor: str) -> str:
        return self.thread_of(visitor) or first_thread(visitor)

    def drop(self, visitor: str) -> None:
        with self.engine.begin() as database:
            database.execute(visitors.delete().where(visitors.c.id == visitor))

    def start_thread(self, visitor: str) -> str:
        thread = f"{first_thread(visitor)}-{secrets.token_hex(6)}"  # so that all of a visitor's can be deleted
        with self.engine.begin() as database:
            database.execute(visitors.delete().where(visitors.c.id == visitor))
            database.execute(visitors.insert(), {"id": visitor, "thread": thread, "at": time.time()})
        return thread
