"""Open the records' database, SQLite or PostgreSQL, at today's format version."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, inspect, make_url
from sqlalchemy.exc import DBAPIError

from parceldesk.errors import OperatorError
from parceldesk.records.schema import VERSION
from parceldesk.settings import Settings

WAIT_SECONDS = 10
RECORDS, CHECKPOINTS = "records.sqlite", "checkpoints.sqlite"


def connect_sqlite(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, check_same_thread=False, timeout=WAIT_SECONDS)
    # With a write-ahead log, NORMAL survives any crash of the program without a disk flush a turn.
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
    return connection


def erase_logs(settings: Settings) -> None:
    """Deleted rows would otherwise linger in SQLite's write-ahead logs."""
    for path in (settings.home_folder / name for name in (RECORDS, CHECKPOINTS)):
        if path.exists():
            with closing(connect_sqlite(path)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def open_database(settings: Settings) -> Engine:
    # A failed statement's values are customers' words, which don't belong in a log.
    options = {"hide_parameters": True, "pool_timeout": WAIT_SECONDS}
    if settings.database:
        url = make_url(settings.database.get_secret_value()).set(drivername="postgresql+psycopg")
        engine = create_engine(url, pool_pre_ping=True, connect_args={"connect_timeout": WAIT_SECONDS}, **options)
    else:
        settings.home_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = settings.home_folder / RECORDS
        engine = create_engine(
            URL.create("sqlite", database=str(path)), creator=lambda: connect_sqlite(path), **options
        )
    try:
        with engine.begin() as connection:
            if (version := _version(connection)) > VERSION:
                raise OperatorError(f"{engine.url} was written by a newer Parceldesk, and is left as it is. Upgrade.")
            if version < VERSION:
                _migrate(connection)
    except DBAPIError as error:
        raise OperatorError(f"The records in {engine.url} can't be opened: {error.orig}") from None
    return engine


def _version(connection: Connection) -> int:
    tables = inspect(connection).get_table_names()
    if "alembic_version" in tables:
        return int(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one())
    is_sqlite = connection.dialect.name == "sqlite"  # where version 1 is marked in the file's header
    return int(connection.exec_driver_sql("PRAGMA user_version").scalar_one()) if is_sqlite else 0


def _migrate(connection: Connection) -> None:
    """All of it happens or none does, and other processes wait."""
    from alembic import command, config  # noqa: PLC0415 - slow to import, and seldom needed

    is_sqlite = connection.dialect.name == "sqlite"
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else "SELECT pg_advisory_xact_lock(0)")
    alembic = config.Config(attributes={"connection": connection})
    alembic.set_main_option("script_location", "parceldesk.records:migrations")
    if version := _version(connection):
        command.stamp(alembic, str(version))
    command.upgrade(alembic, str(VERSION))
