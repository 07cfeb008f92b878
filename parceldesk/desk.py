"""The one function that takes a turn, for the page, the terminal, the API and MCP."""

import logging
import secrets
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from langgraph.checkpoint.base import BaseCheckpointSaver
from sqlalchemy.exc import SQLAlchemyError

from graph.context import Context
from graph.cues import has_cue
from graph.graph import Graph, run_turn
from graph.outcomes import stock_block
from graph.state import Block, Reply, Turn
from graph.wording import WORDINGS
from knowledge.availability import UnavailableError
from parceldesk.carrier.readers.tracking import TrackingNumbers
from parceldesk.carrier.sources.store import Store
from parceldesk.errors import StorageError
from parceldesk.handoff import Webhook, ticket_after
from parceldesk.ingest.loader import Loader
from parceldesk.messages import checked, without_cards
from parceldesk.records import Records
from parceldesk.records.database import erase_logs
from parceldesk.records.tickets import Ticket
from parceldesk.records.turns import Outcome, TurnRecord
from parceldesk.settings import Settings
from parceldesk.staff.grouping import embed_gaps

log = logging.getLogger(__name__)


@dataclass
class Desk:
    settings: Settings
    graph: Graph
    checkpoints: BaseCheckpointSaver[str]
    context: Callable[[], Context]
    store: Store
    records: Records
    webhook: Webhook
    loader: Loader

    def take_turn(self, thread: str, message: str | Turn) -> Reply:
        """Answer a message. A caller that wants to watch or limit the turn passes one that it has prepared."""
        turn = Turn(message) if isinstance(message, str) else message
        typed = checked(turn.message)
        turn.message = self.masked(typed)
        started, trace = time.time(), secrets.token_hex(6)
        # Of two turns at once on one checkpoint, one would vanish.
        with self._refusing_unstored(turn), self.records.locks.held(thread):
            context, open_ticket = self.context(), self.records.tickets.open_in(thread)
            with_staff = self._answer(turn, thread, trace, context, open_ticket)
            ticket = ticket_after(turn, thread, open_ticket, with_staff=with_staff, has_webhook=self.webhook.is_set)
            turn.reply.trace = trace
            if ticket and (turn.wants_person or with_staff):
                turn.reply.handoff = ticket.id
            _add_notices(turn, typed, context)
            self._store(_record(turn, thread, started, with_staff=with_staff), ticket, turn.unanswered)
        if ticket and not open_ticket:
            self.webhook.announce(ticket)
        if turn.unanswered:
            embed_gaps(self.records.gaps, context, {trace: turn.unanswered})
        return turn.reply

    def masked(self, text: str) -> str:
        return without_cards(text, TrackingNumbers(self.store.tariff).find(text))

    def clear_memory(self, thread: str) -> None:
        with self.records.locks.held(thread):
            self.checkpoints.delete_thread(thread)

    def forget(self, thread: str) -> None:
        """Delete a conversation, with its traces and tickets."""
        with self.records.locks.held(thread):
            self.checkpoints.delete_thread(thread)
            self.records.forget(thread)
        erase_logs(self.settings)

    def _answer(self, turn: Turn, thread: str, trace: str, context: Context, ticket: Ticket | None) -> bool:
        """Fill in the reply, unless a person has the conversation. Return whether one has."""
        if not (ticket and ticket.taken_over):
            self._run(turn, thread, trace, context)
        elif has_cue("assistant", turn.message):
            turn.reply = Reply(blocks=[stock_block("assistant_back", context)])
        else:
            return True
        return False

    def _run(self, turn: Turn, thread: str, trace: str, context: Context) -> None:
        try:
            run_turn(self.graph, context, thread, turn, trace=trace)
        except Exception:  # the customer gets an apology, and the trace gets the cause
            turn.faults.append(traceback.format_exc().strip())
            turn.wants_person, turn.answers = False, []
            turn.reply = Reply(
                blocks=[stock_block("change_failed" if turn.has_changed else "tool_failed", context)], declined=True
            )
            if turn.has_changed:
                self._drop_memory(thread)
        for fault in turn.faults:
            log.warning("%s. See: parceldesk trace %s", fault.rpartition("\n")[2], trace)

    def _store(self, record: TurnRecord, ticket: Ticket | None, unanswered: str) -> None:
        try:
            self.records.add(record, ticket, unanswered)
        except SQLAlchemyError:
            self._drop_memory(record.thread)
            raise

    def _drop_memory(self, thread: str) -> None:
        """After a failure, an "ok" must not confirm a change that has run, or one that the customer never saw."""
        with suppress(Exception):  # each checkpointer has errors of its own
            self.checkpoints.delete_thread(thread)

    @contextmanager
    def _refusing_unstored(self, turn: Turn) -> Iterator[None]:
        """A reply that can't be stored is not given: it might name a ticket that nobody will see."""
        try:
            yield
        except (SQLAlchemyError, OSError, UnavailableError) as error:
            log.error("A turn could not be stored: %s", getattr(error, "orig", error))
            wording = WORDINGS["change_failed" if turn.has_changed else "not_stored"]
            raise StorageError(wording.format(contact=self.store.tariff().company.contact)) from error


def _add_notices(turn: Turn, typed: str, context: Context) -> None:
    if turn.wants_person:
        turn.reply.blocks.append(Block(text=WORDINGS["ticket"].format(ticket=turn.reply.handoff)))
    if turn.message != typed:
        turn.reply.blocks.append(stock_block("card_hidden", context))


def _record(turn: Turn, thread: str, started: float, *, with_staff: bool) -> TurnRecord:
    reply = turn.reply
    outcome: Outcome = "handoff" if reply.handoff else "declined" if reply.declined else "answered"
    return TurnRecord(
        id=reply.trace,
        thread=thread,
        at=started,
        ms=round((time.time() - started) * 1000, 2),
        message=turn.message,
        reply=reply.model_dump(),
        steps=[step.model_dump() for step in turn.steps],
        memory=turn.memory_before,
        error="\n".join(turn.faults),
        outcome="waiting" if with_staff else outcome,
        rejected=bool(reply.rejected),
    )
