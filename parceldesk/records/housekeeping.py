"""Expire old conversations, at the start and then every hour."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from parceldesk.desk import Desk

BATCH = 500  # turns a transaction, so that customers' own turns get in between
PAUSE_SECONDS = 3600
log = logging.getLogger(__name__)


def expire_some(desk: Desk, before: float) -> bool:
    """Return whether there may be more to expire."""
    return desk.records.expire(before, BATCH, desk.clear_memory)  # checkpoints hold the expired words too


@contextmanager
def housekeeping(desk: Desk, keep_days: float) -> Iterator[None]:
    closed = Event()

    def work() -> None:
        while not closed.is_set():
            try:
                has_more = expire_some(desk, time.time() - keep_days * 86400)
            except Exception as error:  # the database may be back next time
                log.warning("Old conversations could not be expired: %s", error)
                has_more = False
            closed.wait(0.1 if has_more else PAUSE_SECONDS)

    worker = Thread(target=work, daemon=True)
    worker.start()
    try:
        yield
    finally:
        closed.set()
        worker.join(10)
