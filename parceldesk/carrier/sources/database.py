"""Track parcels in the company's own SQL database, through its own query."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from math import ceil
from pathlib import Path

from sqlalchemy import Connection, Engine, create_engine, make_url, text
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from parceldesk.carrier.domain.company import Database
from parceldesk.carrier.domain.shipments import Shipment
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.sources.rows import MAX_EVENTS, shipment_from
from parceldesk.errors import SourceError
from parceldesk.settings import with_secrets

# Said before each lookup. On any database, the transaction is then rolled back.
READ_ONLY = {
    "postgresql": ["SET TRANSACTION READ ONLY", "SET LOCAL statement_timeout = {ms}"],
    "mysql": ["START TRANSACTION READ ONLY"],
    "mariadb": ["START TRANSACTION READ ONLY"],
    "sqlite": ["PRAGMA query_only = ON"],
}


def find_shipment(source: Database, number: str, tariff: Tariff) -> Shipment | None:
    asked = {"tracking_number": number}
    with _reading(source) as database:
        found, scans = [row._asdict() for row in database.execute(text(source.query), asked).fetchmany(2)], []
        if found and source.events_query:
            rows = database.execute(text(source.events_query), asked).fetchmany(MAX_EVENTS + 1)
            scans = [row._asdict() for row in rows]
    if len(found) > 1:
        raise SourceError("the query gave several rows for one tracking number")
    return shipment_from(number, found[0], scans, tariff) if found else None


def try_queries(source: Database) -> None:
    """Run both queries for a parcel that needn't exist, so that a fault in either shows at ingest."""
    with _reading(source) as database:
        for query in filter(None, (source.query, source.events_query)):
            database.execute(text(query), {"tracking_number": "0"}).close()


@contextmanager
def _reading(source: Database) -> Iterator[Connection]:
    try:
        with _engine(with_secrets(source.url), source.seconds).connect() as database:
            for statement in READ_ONLY.get(database.dialect.name, []):
                database.exec_driver_sql(statement.format(ms=ceil(source.seconds * 1000)))
            yield database
    except ArgumentError:
        raise SourceError("the database's url is not like postgresql://user@host/name or sqlite:////path.db") from None
    except (SQLAlchemyError, ImportError) as error:
        raise SourceError(f"the database failed: {_cause(error)}") from None


@lru_cache(maxsize=2)
def _engine(address: str, seconds: float) -> Engine:
    url = make_url(address.replace("postgres://", "postgresql://", 1))
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():  # or it would be created
        raise SourceError(f"there is no file {Path(url.database or '').resolve()}; give the database's full path")
    waits = {"connect_timeout": ceil(seconds)} if url.get_backend_name() in ("postgresql", "mysql", "mariadb") else {}
    return create_engine(url, pool_size=10, pool_timeout=seconds, pool_pre_ping=True, connect_args=waits)


def _cause(error: Exception) -> str:
    """A database may quote a row's values in its message, so only faults of connection and syntax are repeated."""
    fault = getattr(error, "orig", error)
    code = getattr(fault, "sqlstate", None)
    is_safe = code.startswith(("08", "25", "28", "3D", "42", "57")) if code else "Operational" in type(error).__name__
    return str(fault).partition("\n")[0] if is_safe or isinstance(error, ImportError) else type(fault).__name__
