"""The one function that takes a turn, for the page, the terminal, the API and MCP."""

import logging
import secrets
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from langgraph.checkpoint.base import BaseCheckpointSaver
from sqlalchemy.exc import SQLAlchemyError

from graph.context import Context
from graph.cues import says
from graph.graph import Graph, run_turn
from graph.outcomes import say
from graph.state import Block, Reply, Turn
from graph.wording import WORDINGS
from parceldesk.carrier.store import Store
from parceldesk.carrier.values.tracking import TrackingNumbers
from parceldesk.errors import StorageError
from parceldesk.handoff import Webhook, ticket_after
from parceldesk.loading import Loader
from parceldesk.messages import checked, without_cards
from parceldesk.records import Records
from parceldesk.records.database import erase_logs
from parceldesk.records.turns import Outcome, TurnRecord
from parceldesk.staff.grouping import embed_gaps

log = logging.getLogger(__name__)


@dataclass
class Desk:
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
        with self._storing(turn), self.records.locks.held(thread):
            context, ticket = self.context(), self.records.tickets.open_in(thread)
            is_quiet = bool(ticket and ticket.taken_over)
            if is_quiet and says("assistant", turn.message):
                is_quiet, turn.reply = False, Reply(blocks=[say("assistant_back", context)])
            elif not is_quiet:
                self._run(turn, thread, trace, context)
            reply, is_new = turn.reply, not ticket
            ticket = ticket_after(turn, thread, ticket, is_quiet=is_quiet, announced=self.webhook.is_set)
            reply.trace, reply.handoff = trace, ticket.id if ticket and (turn.wants_person or is_quiet) else None
            if turn.wants_person:
                reply.blocks.append(Block(text=WORDINGS["ticket"].format(ticket=reply.handoff)))
            if turn.message != typed:
                reply.blocks.append(say("card_hidden", context))
            unanswered = next((answer.question.text for answer in turn.answers if not answer.quotes), "")
            self.records.add(_record(turn, thread, started, is_quiet=is_quiet), ticket, unanswered)
            if unanswered:
                embed_gaps(self.records.gaps, context, {trace: unanswered})
        if ticket and is_new:
            self.webhook.announce(ticket)
        return reply

    def masked(self, text: str) -> str:
        return without_cards(text, TrackingNumbers(self.store.tariff).find(text))

    def forget(self, thread: str) -> None:
        """Delete a conversation, with its traces and tickets."""
        with self.records.locks.held(thread):
            self.checkpoints.delete_thread(thread)
            self.records.forget(thread)
        erase_logs(self.loader.settings)

    def _run(self, turn: Turn, thread: str, trace: str, context: Context) -> None:
        try:
            run_turn(self.graph, context, thread, turn, trace=trace)
        except Exception:  # the customer gets an apology, and the trace gets the cause
            turn.faults.append(traceback.format_exc().strip())
            turn.wants_person, turn.answers = False, []
            turn.reply = Reply(
                blocks=[say("change_failed" if turn.has_changed else "tool_failed", context)], declined=True
            )
        for fault in turn.faults:
            log.warning("%s. See: parceldesk trace %s", fault.rpartition("\n")[2], trace)

    @contextmanager
    def _storing(self, turn: Turn) -> Iterator[None]:
        """A reply that can't be stored is not given: it might name a ticket that nobody will see."""
        try:
            yield
        except (SQLAlchemyError, OSError) as error:
            log.error("A turn could not be stored: %s", getattr(error, "orig", error))
            wording = WORDINGS["change_failed" if turn.has_changed else "not_stored"]
            raise StorageError(wording.format(contact=self.store.tariff().company.contact)) from error


def _record(turn: Turn, thread: str, started: float, *, is_quiet: bool) -> TurnRecord:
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
        memory=turn.remembered,
        error="\n".join(turn.faults),
        outcome="waiting" if is_quiet else outcome,
        rejected=bool(reply.rejected),
    )
