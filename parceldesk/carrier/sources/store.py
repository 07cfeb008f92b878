"""The carrier's data as the tools query it: one SQLite file, replaced whole by each ingest."""

import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from threading import RLock
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from knowledge.files import replacing
from parceldesk.carrier.domain.shipments import Event, Shipment
from parceldesk.carrier.domain.tariff import Situation, Stage, Tariff
from parceldesk.carrier.files.parcels import (
    DETAIL_COLUMNS,
    EVENT_COLUMNS,
    SHIPMENT_COLUMNS,
    read_event,
    read_shipment,
    tracking_number,
)
from parceldesk.carrier.files.situations import advice_table, status_table
from parceldesk.carrier.files.tables import Table
from parceldesk.carrier.files.tariff import read_tariff
from parceldesk.errors import OperatorError

VERSION = 2
SCHEMA = f"""
PRAGMA user_version = {VERSION};
CREATE TABLE tariff (body BLOB NOT NULL);
CREATE TABLE shipments (number TEXT NOT NULL, updated TEXT NOT NULL, body BLOB NOT NULL);
CREATE TABLE events (number TEXT NOT NULL, time TEXT NOT NULL, place TEXT NOT NULL, event TEXT NOT NULL);
"""
INDEXES = """
CREATE INDEX shipments_by_number ON shipments (number);
CREATE INDEX events_by_number ON events (number);
"""
TARIFF, SHIPMENT = TypeAdapter(Tariff), TypeAdapter(Shipment)
Propose = Callable[[dict[str, Stage]], dict[str, Situation]]


@dataclass(frozen=True)
class Loaded:
    """What an ingest has to tell about the tables."""

    tariff: Tariff
    shipments: int | None  # none where tracking is live
    proposed: dict[str, Situation]
    unused_columns: dict[str, list[str]]  # by file


def _open(path: Path) -> closing[sqlite3.Connection]:
    # Opened for each query: it costs microseconds, and an open file can't be replaced on Windows.
    return closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True))


def is_loaded(path: Path) -> bool:
    """An older store is loaded again from the company's folder. A newer one is refused."""
    if not path.exists():
        return False
    with _open(path) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise OperatorError(f"{path} was written by a newer Parceldesk, and is left as it is. Upgrade.")
    return bool(version == VERSION)


def store_version(path: Path) -> str:
    """What tells one ingest's store from another's."""
    with _open(path) as database:
        return str(database.execute("PRAGMA application_id").fetchone()[0])


def load_store(folder: Path, path: Path, propose: Propose | None = None) -> Loaded:
    """Load the folder's tables, asking `propose` for missing situations. A fault leaves the last store in place."""
    is_loaded(path)
    tariff = read_tariff(folder)
    proposed = _proposals(tariff, propose)
    tariff = replace(tariff, situations=tariff.situations | proposed)
    is_live = tariff.company.tracking_database or tariff.company.tracking_api
    shipments = None if is_live else Table.named(folder, "shipments", SHIPMENT_COLUMNS, DETAIL_COLUMNS)
    lines: dict[str, int] = {}
    with replacing(path) as draft, closing(sqlite3.connect(draft)) as database, database:
        database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA application_id = {secrets.randbits(31)}; {SCHEMA}")
        database.execute("INSERT INTO tariff VALUES (?)", [TARIFF.dump_json(tariff)])
        if shipments:
            database.executemany("INSERT INTO shipments VALUES (?, ?, ?)", _shipments(shipments, tariff, lines))
            database.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", _events(folder, tariff, lines))
        database.executescript(INDEXES)
    tables = filter(None, (shipments, status_table(folder), advice_table(folder)))
    unused = {table.path.name: columns for table in tables if (columns := table.unused_columns())}
    return Loaded(tariff, None if is_live else len(lines), proposed, unused)


def _proposals(tariff: Tariff, propose: Propose | None) -> dict[str, Situation]:
    unknown = {status: stage for status, stage in tariff.stages.items() if status not in tariff.situations}
    proposed = propose(unknown) if propose and unknown else {}
    return {status: proposed[status] for status in unknown if status in proposed}  # the company's own word stands


def _shipments(table: Table, tariff: Tariff, lines: dict[str, int]) -> Iterator[tuple[str, str, bytes]]:
    for row in table:
        shipment = read_shipment(row, tariff)
        if (first := lines.setdefault(shipment.tracking_number, row.line)) != row.line:
            raise row.fault(f"{shipment.tracking_number} is already in row {first}; keep one of them")
        yield shipment.tracking_number, str(shipment.last_update), SHIPMENT.dump_json(shipment)


def _events(folder: Path, tariff: Tariff, known: dict[str, int]) -> Iterator[tuple[str, str, str, str]]:
    for row in Table.named(folder, "events", EVENT_COLUMNS):
        number = row.text("tracking_number")
        if number not in known and (number := tracking_number(row, tariff.company)) not in known:
            raise row.fault(f"it names {number}, which is not among the shipments; mend or remove it")
        event = read_event(row, tariff.company)
        yield number, str(event.time), event.place, event.event


class Store:
    """Answers from the latest ingest. `keep_current` moves a demo's parcels to the present."""

    def __init__(self, path: Path, fixed_time: datetime | None = None, *, keep_current: bool = False) -> None:
        self._path, self._fixed_time, self._keep_current = path, fixed_time, keep_current
        self._lock = RLock()
        self._loaded: tuple[tuple[int, int], Tariff] | None = None

    def tariff(self) -> Tariff:
        status = self._path.stat()
        version = (status.st_ino, status.st_mtime_ns)
        with self._lock:
            if not self._loaded or self._loaded[0] != version:
                with _open(self._path) as database:
                    (body,) = database.execute("SELECT body FROM tariff").fetchone()
                self._loaded = (version, TARIFF.validate_json(body))
            return self._loaded[1]

    def now(self) -> datetime:
        """The time on the company's clocks."""
        return self._fixed_time or datetime.now(ZoneInfo(self.tariff().company.timezone)).replace(tzinfo=None)

    def shipment(self, number: str) -> Shipment | None:
        with _open(self._path) as database:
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
        with _open(self._path) as database:
            return next(
                (str(number) for (number,) in database.execute("SELECT number FROM shipments ORDER BY rowid LIMIT 1")),
                None,
            )
