"""What the application stores beside the graph's checkpoints: turns with their traces, tickets and visitors."""

import json
import secrets
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from pydantic import BaseModel

from parceldesk.errors import OperatorError

Json = dict[str, Any]
VERSION = 1
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS turns (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, thread TEXT NOT NULL, at REAL NOT NULL, ms REAL NOT NULL,
    message TEXT NOT NULL, reply TEXT NOT NULL, steps TEXT NOT NULL, error TEXT NOT NULL, unanswered TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS turns_by_thread ON turns (thread, number);
CREATE TABLE IF NOT EXISTS tickets (
    id TEXT PRIMARY KEY, thread TEXT NOT NULL, opened REAL NOT NULL, closed REAL, transcript TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS tickets_by_thread ON tickets (thread);
CREATE TABLE IF NOT EXISTS visitors (id TEXT PRIMARY KEY, thread TEXT NOT NULL);
PRAGMA user_version = {VERSION};
"""


class TurnRecord(BaseModel):
    id: str
    thread: str
    at: float
    ms: float
    message: str
    reply: Json
    steps: list[Json] = []
    error: str = ""
    unanswered: str = ""  # a question that the documents didn't cover, for the editors


def connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, check_same_thread=False, timeout=30)
    # With a write-ahead log, this level survives any crash of the program without a disk flush a turn.
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
    return connection


class Records:
    def __init__(self, home: Path) -> None:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = home / "records.sqlite"
        self._lock = Lock()
        self._connection = connect(path)
        self._connection.row_factory = sqlite3.Row
        (version,) = self._connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            self.close()
            raise OperatorError(f"{path} was written by a newer Parceldesk. Upgrade, or set PARCELDESK_HOME elsewhere.")
        if version < VERSION:
            self._connection.executescript(SCHEMA)

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._connection as database:
            yield database

    def add_turn(self, turn: TurnRecord) -> None:
        row = dict(turn) | {"reply": json.dumps(turn.reply), "steps": json.dumps(turn.steps)}
        with self._transaction() as database:
            database.execute(f"INSERT INTO turns ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)

    def _turns(self, columns: str, condition: str, values: Sequence[object], limit: int) -> list[TurnRecord]:
        """The latest turns that meet a condition, the oldest first."""
        with self._transaction() as database:
            query = f"SELECT {columns} FROM turns WHERE {condition} ORDER BY number DESC LIMIT ?"
            rows = [dict(row) for row in database.execute(query, [*values, limit])]
        return [
            TurnRecord(**row | {name: json.loads(row[name]) for name in {"reply", "steps"} & row.keys()})
            for row in reversed(rows)
        ]

    def conversation(self, thread: str, limit: int = -1) -> list[TurnRecord]:
        return self._turns("id, thread, at, ms, message, reply", "thread = ?", [thread], limit)

    def latest(self, limit: int) -> list[TurnRecord]:
        return self._turns("*", "1", [], limit)

    def unanswered(self, limit: int) -> list[TurnRecord]:
        return self._turns("*", "unanswered != ''", [], limit)

    def turn(self, trace: str) -> TurnRecord | None:
        return next(iter(self._turns("*", "id = ?", [trace], 1)), None)

    def open_ticket(self, thread: str, message: str) -> str:
        """Open a ticket with the transcript so far. Asking again brings the open one up to date."""
        said = [{"customer": turn.message, "assistant": turn.reply["text"]} for turn in self.conversation(thread)]
        with self._transaction() as database:
            found = database.execute("SELECT id FROM tickets WHERE thread = ? AND closed IS NULL", [thread]).fetchone()
            ticket = str(found["id"]) if found else f"T-{secrets.token_hex(4).upper()}"
            database.execute(
                "INSERT INTO tickets VALUES (?, ?, ?, NULL, ?) "
                "ON CONFLICT (id) DO UPDATE SET transcript = excluded.transcript",
                [ticket, thread, time.time(), json.dumps([*said, {"customer": message}])],
            )
        return ticket

    def tickets(self) -> list[Json]:
        with self._transaction() as database:
            rows = database.execute("SELECT * FROM tickets ORDER BY opened").fetchall()
        return [dict(row) | {"transcript": json.loads(row["transcript"])} for row in rows]

    def thread_of(self, visitor: str) -> str:
        with self._transaction() as database:
            row = database.execute("SELECT thread FROM visitors WHERE id = ?", [visitor]).fetchone()
        return str(row["thread"]) if row else self.start_thread(visitor)

    def start_thread(self, visitor: str) -> str:
        thread = secrets.token_urlsafe(24)
        with self._transaction() as database:
            database.execute("REPLACE INTO visitors VALUES (?, ?)", [visitor, thread])
        return thread
