"""Requests for a person."""

from dataclasses import dataclass

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Engine, func, select

from parceldesk.records.schema import tickets


class Ticket(BaseModel):
    id: str
    thread: str
    opened: float
    closed: float | None = None
    contact: str = ""
    taken_over: bool = False  # a person has replied, so the assistant is quiet
    waiting: bool = True  # for staff: the customer spoke last
    delivery: str = ""  # of the webhook
    parcels: str = ""  # the tracking numbers that the customer named, with commas between


IS_OPEN = tickets.c.closed.is_(None)


@dataclass(frozen=True)
class Tickets:
    engine: Engine

    def get(self, ticket: str) -> Ticket | None:
        return next(iter(self._find(tickets.c.id == ticket)), None)

    def open_in(self, thread: str) -> Ticket | None:
        return next(iter(self._find(IS_OPEN & (tickets.c.thread == thread))), None)

    def listed(self, *, closed: bool = False, limit: int | None = None, skip: int = 0) -> list[Ticket]:
        """Open tickets come in the order to answer them, and closed ones the latest first."""
        return self._find(~IS_OPEN if closed else IS_OPEN, limit, skip)

    def count_open(self) -> int:
        with self.engine.connect() as database:
            return database.scalar(select(func.count()).where(IS_OPEN)) or 0

    def update(self, ticket: str, **values: object) -> None:
        with self.engine.begin() as database:
            database.execute(tickets.update().where(tickets.c.id == ticket), values)

    def _find(self, where: ColumnElement[bool], limit: int | None = 1, skip: int = 0) -> list[Ticket]:
        order = tickets.c.closed.desc(), tickets.c.waiting.desc(), tickets.c.opened
        with self.engine.connect() as database:
            rows = database.execute(tickets.select().where(where).order_by(*order).limit(limit).offset(skip))
            return [Ticket(**row) for row in rows.mappings()]
