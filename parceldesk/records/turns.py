"""Every turn, with its trace."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Engine, Row, literal_column, select

from parceldesk.records.schema import turns

Json = dict[str, Any]  # not the graph's, which is slow to import for a command that only reads
# A "staff" turn is a person's reply, and a "waiting" one is a message left for that person.
Outcome = Literal["answered", "declined", "handoff", "staff", "waiting"]
SLOW_MS = 1000
FILTERS = {
    "declined": turns.c.outcome == "declined",
    "rejected": turns.c.rejected.is_(True),
    "errors": turns.c.error != literal_column("''"),
    "slow": turns.c.ms > SLOW_MS,
    "thumbs-down": turns.c.feedback < 0,
}
UNTRACED = [column for column in turns.c if column.name not in ("steps", "memory")]


class TurnRecord(BaseModel):
    id: str
    thread: str
    at: float
    ms: float = 0
    message: str = ""
    reply: Json
    steps: list[Json] = []
    memory: Json = {}  # as it was before the turn, for a replay
    error: str = ""
    outcome: Outcome = "answered"
    rejected: bool = False
    feedback: int = 0


@dataclass(frozen=True)
class Turns:
    engine: Engine

    def get(self, trace: str) -> TurnRecord | None:
        return next(iter(self._latest(list(turns.c), [turns.c.id == trace], 1)), None)

    def conversation(self, thread: str, limit: int | None = None) -> list[TurnRecord]:
        """A conversation's last turns without their traces, the oldest first."""
        return self._latest(UNTRACED, [turns.c.thread == thread], limit)[::-1]

    def threads(self, prefix: str) -> Sequence[str]:
        with self.engine.connect() as database:
            return database.scalars(select(turns.c.thread).where(turns.c.thread.startswith(prefix)).distinct()).all()

    def search(self, words: str = "", only: str | None = None, limit: int = 10, skip: int = 0) -> list[TurnRecord]:
        """The latest turns that hold every word and pass a filter, the newest first."""
        if len(words.split()) == 1 and (named := self.get(words.strip())):
            return [named]
        holding = [turns.c.message.icontains(word, autoescape=True) for word in words.split()[:20]]
        wanted = select(turns.c.number).where(*holding, *([FILTERS[only]] if only else []))
        page = wanted.order_by(turns.c.number.desc()).limit(limit).offset(skip)
        return self._latest(list(turns.c), [turns.c.number.in_(page)], limit)

    def measures(self, since: float) -> Sequence[Row[float, str, int, float]]:
        with self.engine.connect() as database:
            chosen = select(turns.c.at, turns.c.outcome, turns.c.feedback, turns.c.ms).where(turns.c.at >= since)
            return database.execute(chosen.where(turns.c.outcome.not_in(["staff", "waiting"]))).all()

    def _latest(self, columns: list[Any], where: list[ColumnElement[bool]], limit: int | None) -> list[TurnRecord]:
        with self.engine.connect() as database:
            rows = database.execute(select(*columns).where(*where).order_by(turns.c.number.desc()).limit(limit))
            return [TurnRecord(**row) for row in rows.mappings()]
