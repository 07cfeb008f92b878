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

from graph.commands import Chat, GiveContact
from graph.context import Context
from graph.graph import Graph, run_turn
from graph.language import Language
from graph.memory import Memory
from graph.needs import ASSISTANT
from graph.replies.reply import Block, Reply
from graph.turn import Turn
from knowledge.availability import UnavailableError
from parceldesk.carrier import LOCALES
from parceldesk.carrier.readers.tracking import TrackingNumbers
from parceldesk.carrier.sources.store import Store
from parceldesk.errors import StorageError
from parceldesk.handoff import NOTICE, Webhook, filing_of, new_ticket, updated
from parceldesk.ingest.loader import Loader
from parceldesk.messages import checked, without_cards
from parceldesk.records import Records
from parceldesk.records.database import erase_logs
from parceldesk.records.filings import Filing
from parceldesk.records.tickets import Ticket
from parceldesk.records.turns import Outcome, TurnRecord
from parceldesk.settings import Settings
from parceldesk.staff.grouping import embed_gaps

LOOKED_BACK = 100  # turns, for the parcels that a new ticket is about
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

    def __post_init__(self) -> None:
        self.language = Language.load("en", LOCALES)
        self.numbers = TrackingNumbers(self.store.tariff, self.language)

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
            ticket = self._ticket(turn, thread, open_ticket, with_staff=with_staff)
            turn.reply.trace = trace
            if ticket and (turn.decision.hands_off or with_staff):
                turn.reply.handoff = ticket.id
            filing = filing_of(turn, ticket) if ticket else None
            _add_notices(turn, typed, context, filing)
            self._store(_record(turn, thread, started, with_staff=with_staff), ticket, turn.unanswered, filing)
        if ticket and not open_ticket:
            self.webhook.announce(ticket)
        if turn.unanswered:
            embed_gaps(self.records.gaps, context, {trace: turn.unanswered})
        return turn.reply

    def masked(self, text: str) -> str:
        return without_cards(text, self.numbers.find(text))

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
            return False
        commands = context.local.interpret(turn.message, Memory(handed_off=True, asked=["contact"])).commands
        if turn.message == context.language.plain("button.assistant") or Chat(act=ASSISTANT) in commands:
            turn.reply = Reply(blocks=[Block(text=context.say("handoff.assistant_back"))])
            return False
        turn.decision.memory.contacts = [each.contact for each in commands if isinstance(each, GiveContact)]
        return True

    def _run(self, turn: Turn, thread: str, trace: str, context: Context) -> None:
        try:
            run_turn(self.graph, context, thread, turn, trace=trace)
        except Exception:  # the customer gets an apology, and the trace gets the cause
            turn.faults.append(traceback.format_exc().strip())
            apology = context.say("change.failed" if turn.has_changed else "tool_failed")
            turn.reply = Reply(blocks=[Block(text=apology)], declined=True)
            if turn.has_changed:
                self._drop_memory(thread)
        for fault in turn.faults:
            log.warning("%s. See: parceldesk trace %s", fault.rpartition("\n")[2], trace)

    def _ticket(self, turn: Turn, thread: str, ticket: Ticket | None, *, with_staff: bool) -> Ticket | None:
        messages = [turn.message]
        if not ticket and turn.decision.hands_off:
            ticket = new_ticket(thread, has_webhook=self.webhook.is_set)
            messages = [
                *(earlier.message for earlier in self.records.turns.conversation(thread, LOOKED_BACK)),
                *messages,
            ]
        if not ticket:
            return None
        named = (mention for message in messages for mention in self.numbers.find(message))
        return updated(ticket, turn, [str(mention.value) for mention in named if mention.value], with_staff=with_staff)

    def _store(self, record: TurnRecord, ticket: Ticket | None, unanswered: str, filing: Filing | None) -> None:
        try:
            self.records.add(record, ticket, unanswered, filing)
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
            wording = "change.failed" if turn.has_changed else "not_stored"
            raise StorageError(self.language.plain(wording, contact=self.store.tariff().company.contact)) from error


def _add_notices(turn: Turn, typed: str, context: Context, filing: Filing | None) -> None:
    """What only the desk knows."""
    reply = turn.reply
    if turn.decision.hands_off:
        reply.blocks.append(Block(text=context.say("handoff.reference", ticket=reply.handoff), card=NOTICE))
    if filing:
        reply.filed = {
            "kind": filing.kind,
            "reference": filing.ticket,
            "tracking_number": filing.tracking_number or None,
        }
    if turn.message != typed:
        reply.blocks.append(Block(text=context.say("card_hidden"), card=NOTICE))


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
