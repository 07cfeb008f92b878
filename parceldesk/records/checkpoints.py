"""Where the graph keeps each conversation's memory."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite import SqliteSaver

from parceldesk.records.database import CHECKPOINTS, WAIT_SECONDS, connect_sqlite
from parceldesk.records.locks import Locks
from parceldesk.settings import Settings


@contextmanager
def open_checkpoints(settings: Settings, locks: Locks) -> Iterator[BaseCheckpointSaver[str]]:
    if not settings.database:
        with closing(connect_sqlite(settings.home_folder / CHECKPOINTS)) as connection:
            yield SqliteSaver(connection)
        return
    from langgraph.checkpoint.postgres import PostgresSaver  # noqa: PLC0415 - slow to import
    from psycopg_pool import ConnectionPool  # noqa: PLC0415

    pool: ConnectionPool[Any] = ConnectionPool(
        settings.database.get_secret_value(),
        kwargs={"autocommit": True, "connect_timeout": WAIT_SECONDS},
        min_size=1,
        check=ConnectionPool.check_connection,
        timeout=WAIT_SECONDS,
        reconnect_timeout=WAIT_SECONDS,  # or its pauses between tries would outlast the outage
        open=False,
    )
    with pool:
        saver = PostgresSaver(pool)
        with locks.held("set-up"):
            saver.setup()
        yield saver
