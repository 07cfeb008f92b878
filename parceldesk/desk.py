"""The one function that takes a turn, for the page, the terminal and any other caller."""

import logging
import secrets
import time
import traceback
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from weakref import WeakValueDictionary

from graph.context import Context
from graph.graph import Graph, run_turn
from graph.state import Block, Reply, Turn
from graph.wording import WORDINGS, escape
from parceldesk.carrier.store import Store
from parceldesk.errors import MessageError
from parceldesk.records import Records, TurnRecord

MAX_MESSAGE = 2000
log = logging.getLogger(__name__)
Listener = Callable[[str], None]


def _ignore(_: str) -> None:
    pass


@dataclass
class Desk:
    graph: Graph
    context: Callable[[], Context]
    store: Store
    records: Records
    _threads: WeakValueDictionary[str, Lock] = field(default_factory=WeakValueDictionary)
    _lock: Lock = field(default_factory=Lock)

    def take_turn(
        self, thread: str, message: str, *, on_step: Listener = _ignore, on_text: Listener = _ignore
    ) -> Reply:
        """Answer a message. The listeners get each node's name as it starts, and a written answer as it grows."""
        turn = Turn(checked(message), on_step, on_text)
        with self._lock:
            one_at_a_time = self._threads.setdefault(thread, Lock())
        with one_at_a_time:  # of two turns at once on one checkpoint, one would vanish
            started, trace, error = time.time(), secrets.token_hex(6), ""
            context = self.context()
            try:
                run_turn(self.graph, context, thread, turn)
            except Exception as fault:  # the customer gets an apology, and the trace gets the cause
                error = traceback.format_exc()
                log.warning("A turn failed (%s). See: parceldesk trace %s", fault, trace)
                turn.wants_person = False
                turn.reply = Reply(
                    blocks=[Block(text=WORDINGS["tool_failed"].format(contact=escape(context.contact)))], declined=True
                )
            for failed in (result for result in turn.results if result.error):
                log.warning("%s failed (%s). See: parceldesk trace %s", failed.call.request.tool, failed.error, trace)
            reply = turn.reply
            reply.trace = trace
            if turn.wants_person:
                reply.handoff = self.records.open_ticket(thread, turn.message)
                reply.blocks.append(Block(text=WORDINGS["ticket"].format(ticket=reply.handoff)))
            self.records.add_turn(
                TurnRecord(
                    id=trace,
                    thread=thread,
                    at=started,
                    ms=round((time.time() - started) * 1000, 2),
                    message=turn.message,
                    reply=reply.model_dump(),
                    steps=[step.model_dump() for step in turn.steps],
                    error=error,
                    unanswered=next((answer.question.text for answer in turn.answers if not answer.quotes), ""),
                )
            )
        return reply


def checked(message: str) -> str:
    if len(message) > MAX_MESSAGE:
        raise MessageError(
            f"Your message has {len(message):,} characters, and the limit is {MAX_MESSAGE:,}. Please shorten it."
        )
    # Pasted text brings invisible marks and odd spaces, which would split a tracking number.
    kept = (
        " " if c.isspace() and c != "\n" else c
        for c in message
        if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf", "Cs")
    )
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", "".join(kept)).split("\n"))
    if not (text := "\n".join(filter(None, lines))):
        raise MessageError("Your message is empty. Please type a question.")
    return text
