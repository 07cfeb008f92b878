"""What all visitors of a running server share: the desk, the workers that take turns, and the limits."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import BoundedSemaphore, Lock

from graph.replies.reply import Reply
from graph.turn import Turn
from parceldesk.desk import Desk
from parceldesk.errors import RateError
from parceldesk.records.visitors import first_thread
from parceldesk.staff.access import Access
from parceldesk.web.rates import Allowance

WORKERS = 64
MAX_WAITING = 1000


@dataclass
class Pending:
    """A turn under way, for a page or a stream to watch."""

    message: str
    steps: list[str] = field(default_factory=list)
    text: str = ""
    reply: Future[Reply] = field(default_factory=Future)


class Site:
    def __init__(self, desk: Desk) -> None:
        settings = desk.settings
        self.desk, self.settings, self.access = desk, settings, Access(settings, desk.records)
        self.messages, self._lookups = Allowance(settings.message_rate), Allowance(settings.tracking_rate)
        self.pending: dict[str, Pending] = {}  # each conversation's latest turn, until it is done
        self.editing = ThreadPoolExecutor(1)
        self._workers, self._room, self._lock = ThreadPoolExecutor(WORKERS), BoundedSemaphore(MAX_WAITING), Lock()

    def send(self, client: str, thread: str, turn: Turn, changed: Callable[[], object] = lambda: None) -> Pending:
        """Take a turn off the caller's thread, which Streamlit stops at any click or reload."""
        if not self._room.acquire(blocking=False):
            raise RateError(5, "We are very busy")
        pending = Pending(turn.message)
        pending.reply.set_running_or_notify_cancel()  # so a client that leaves can't cancel it

        def note_step(node: str) -> None:
            pending.steps.append(node)
            changed()

        def note_text(text: str) -> None:
            pending.text = text
            changed()

        turn.on_step, turn.on_text = note_step, note_text
        turn.may_call = lambda call: "tracking_number" not in call.arguments or self._lookups.take(client)
        with self._lock:
            earlier, self.pending[thread] = self.pending.get(thread), pending
        if earlier:  # waiting here holds no worker, and keeps the order
            earlier.reply.add_done_callback(lambda _: self._workers.submit(self._take, thread, turn, pending))
        else:
            self._workers.submit(self._take, thread, turn, pending)
        return pending

    def start_afresh(self, visitor: str) -> bool:
        """Return whether the conversation was left. One with an open ticket stays, or staff would write to nobody."""
        records = self.desk.records
        if records.tickets.open_in(thread := records.visitors.current_thread(visitor)):
            self.desk.clear_memory(thread)
            return False
        records.visitors.start_thread(visitor)
        return True

    def forget(self, visitor: str) -> None:
        """Delete all of a visitor's conversations, the ones left behind for a new one too."""
        records = self.desk.records
        current = records.visitors.current_thread(visitor)
        if pending := self.pending.get(current):
            pending.reply.exception()  # or it would be stored after the rest were deleted
        for thread in {current, *records.turns.threads(first_thread(visitor))}:
            self.desk.forget(thread)
        records.visitors.drop(visitor)

    def _take(self, thread: str, turn: Turn, pending: Pending) -> None:
        try:
            pending.reply.set_result(self.desk.take_turn(thread, turn))
        except Exception as error:
            pending.reply.set_exception(error)
        finally:
            self._room.release()
            with self._lock:
                if self.pending.get(thread) is pending:
                    del self.pending[thread]


_sites: list[Site] = []


def open_site(desk: Desk) -> Site:
    _sites[:] = [Site(desk)]
    return _sites[0]


def current_site() -> Site:
    return _sites[0]
