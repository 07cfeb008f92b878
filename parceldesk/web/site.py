"""What all visitors of a running server share."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from graph.state import Reply
from parceldesk.desk import Desk
from parceldesk.settings import Settings


@dataclass
class Pending:
    message: str
    step: str = "understand"
    text: str = ""
    reply: Future[Reply] = field(init=False)


@dataclass
class Site:
    desk: Desk
    settings: Settings
    pending: dict[str, Pending] = field(default_factory=dict)
    _workers: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(64))

    def send(self, thread: str, message: str) -> Pending:
        """Take a turn off the page's thread, which Streamlit stops at any click or reload."""
        turn = self.pending[thread] = Pending(message)
        listeners = {"on_step": partial(setattr, turn, "step"), "on_text": partial(setattr, turn, "text")}
        turn.reply = self._workers.submit(self.desk.take_turn, thread, message, **listeners)
        turn.reply.add_done_callback(lambda _: self.pending.get(thread) is turn and self.pending.pop(thread, None))
        return turn


_sites: list[Site] = []


def open_site(desk: Desk, settings: Settings) -> None:
    _sites[:] = [Site(desk, settings)]


def current_site() -> Site:
    return _sites[0]
