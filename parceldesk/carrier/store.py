"""The carrier's data as the tools query it: one SQLite file, replaced whole by each ingest."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from threading import RLock
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from parceldesk.carrier.folder import read_events, read_shipments, read_tariff
from parceldesk.carrier.shipments import Event, Shipment
from parceldesk.carrier.tariff import Tariff
from parceldesk.errors import OperatorError

SCHEMA = """
PRAGMA user_version = 1;
CREATE TABLE tariff (body BLOB NOT NULL);
CREATE TABLE shipments (number TEXT PRIMARY KEY, updated TEXT NOT NULL, body BLOB NOT NULL);
CREATE TABLE events (number TEXT NOT NULL, time TEXT NOT NULL, place TEXT NOT NULL, event TEXT NOT NULL);
CREATE INDEX events_by_number ON events (number, time);
"""
TARIFF, SHIPMENT = TypeAdapter(Tariff), TypeAdapter(Shipment)


def load_store(folder: Path, path: Path) -> tuple[int, int]:
    """Load the folder's tables, and count routes and shipments. A fault leaves the last store in place."""
    tariff = read_tariff(folder)
    draft = path.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft)) as database, database:
        database.executescript(f"PRAGMA journal_mode = OFF; {SCHEMA}")
        database.execute("INSERT INTO tariff VALUES (?)", [TARIFF.dump_json(tariff)])
        parcels = (
            (s.tracking_number, str(s.last_update), SHIPMENT.dump_json(s)) for s in read_shipments(folder, tariff)
        )
        shipments = database.executemany("INSERT INTO shipments VALUES (?, ?, ?)", parcels).rowcount
        events = ((number, str(e.time), e.place, e.event) for number, e in read_events(folder, tariff.company))
        database.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", events)
        if stray := database.execute(
            "SELECT number FROM events EXCEPT SELECT number FROM shipments LIMIT 1"
        ).fetchone():
            raise OperatorError(
                f"The events in {folder} name {stray[0]}, which is not among the shipments. Mend or remove them."
            )
    draft.replace(path)
    return len(tariff.routes), shipments


class Store:
    """Answers from the latest ingest. `keep_current` moves a demo's parcels to the present."""

    def __init__(self, path: Path, fixed_time: datetime | None = None, *, keep_current: bool = False) -> None:
        self._path, self._fixed_time, self._keep_current = path, fixed_time, keep_current
        self._lock = RLock()
        self._loaded: tuple[tuple[int, int], Tariff] | None = None

    def _open(self) -> closing[sqlite3.Connection]:
        # Opened for each query: it costs microseconds, and an open file can't be replaced on Windows.
        return closing(sqlite3.connect(f"{self._path.as_uri()}?immutable=1", uri=True))

    def tariff(self) -> Tariff:
        status = self._path.stat()
        version = (status.st_ino, status.st_mtime_ns)
        with self._lock:
            if not self._loaded or self._loaded[0] != version:
                with self._open() as database:
                    (body,) = database.execute("SELECT body FROM tariff").fetchone()
                self._loaded = (version, TARIFF.validate_json(body))
            return self._loaded[1]

    def now(self) -> datetime:
        """The time on the company's clocks."""
        return self._fixed_time or datetime.now(ZoneInfo(self.tariff().company.timezone)).replace(tzinfo=None)

    def shipment(self, number: str) -> Shipment | None:
        with self._open() as database:
            if not (row := database.execute("SELECT body FROM shipments WHERE number = ?", [number]).fetchone()):
                return None
            scans = database.execute("SELECT time, place, event FROM events WHERE number = ? ORDER BY time", [number])
            events = tuple(Event(datetime.fromisoformat(time), place, event) for time, place, event in scans)
            shipment = replace(SHIPMENT.validate_json(row[0]), events=events)
            if self._keep_current and not self._fixed_time:
                (latest,) = database.execute("SELECT max(updated) FROM shipments").fetchone()
                return shipment.moved(datetime.fromisoformat(latest), self.now())
            return shipment

    def sample_number(self) -> str | None:
        with self._open() as database:
            return next(
                (str(number) for (number,) in database.execute("SELECT number FROM shipments ORDER BY rowid LIMIT 1")),
                None,
            )
