"""What a turn does to its conversation's ticket, and the announcement of a new one."""

import secrets
import time
from dataclasses import dataclass
from threading import Thread

import httpx

from graph.turn import Turn
from parceldesk.records.filings import Filing
from parceldesk.records.tickets import Ticket, Tickets

UNDELIVERED, DELIVERED = "not delivered yet", "delivered"
WEBHOOK_SECONDS = 10
MAX_CONTACTS, MAX_PARCELS = 3, 50
NOTICE = "notice"  # the card of a block that the desk adds to the graph's reply


def new_ticket(thread: str, *, has_webhook: bool) -> Ticket:
    number = f"T-{secrets.token_hex(5).upper()}"
    return Ticket(id=number, thread=thread, opened=time.time(), delivery=UNDELIVERED if has_webhook else "")


def updated(ticket: Ticket, turn: Turn, parcels: list[str], *, with_staff: bool) -> Ticket:
    return ticket.model_copy(
        update={
            "contact": _merged(ticket.contact, turn.decision.memory.contacts, MAX_CONTACTS),
            "parcels": _merged(ticket.parcels, parcels, MAX_PARCELS),
            "taken_over": with_staff,
            "waiting": ticket.waiting or turn.decision.hands_off or with_staff,
        }
    )


def filing_of(turn: Turn, ticket: Ticket) -> Filing | None:
    if not (filed := turn.decision.filing):
        return None
    own = {"kind": filed.kind, "tracking_number": filed.subject, "words": filed.words}
    return Filing.model_validate(
        {"id": secrets.token_hex(8), "ticket": ticket.id, "thread": ticket.thread, "at": time.time(), **own}
    )


def _merged(listed: str, new: list[str], most: int) -> str:
    return ", ".join(list(dict.fromkeys(filter(None, [*listed.split(", "), *new])))[-most:])


@dataclass(frozen=True)
class Webhook:
    url: str
    tickets: Tickets

    @property
    def is_set(self) -> bool:
        return bool(self.url)

    def announce(self, ticket: Ticket) -> None:
        """The customer doesn't wait for it."""
        if self.is_set:
            Thread(target=self.deliver, args=[ticket], daemon=True).start()

    def deliver(self, ticket: Ticket) -> None:
        """It carries none of the customer's words, so the receiver holds nothing to escape or to delete."""
        news = {"event": "ticket.opened", "ticket": ticket.id, "text": f"A customer asks for a person: {ticket.id}"}
        try:
            with httpx.stream("POST", self.url, json=news, timeout=WEBHOOK_SECONDS) as response:
                outcome = DELIVERED if response.is_success else f"failed with status {response.status_code}"
        except (httpx.HTTPError, httpx.InvalidURL) as error:  # named only, as the address may hold a secret
            outcome = f"failed ({type(error).__name__})"
        self.tickets.update(ticket.id, delivery=outcome)
