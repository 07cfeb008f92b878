"""What a turn does to its conversation's ticket, and the announcement of a new one."""

import secrets
import time
from dataclasses import dataclass
from threading import Thread

import httpx

from graph.cues import CONTACT
from graph.state import Turn
from parceldesk.records.tickets import Ticket, Tickets

UNDELIVERED, DELIVERED = "not delivered yet", "delivered"
WEBHOOK_SECONDS = 10


def ticket_after(
    turn: Turn, thread: str, ticket: Ticket | None, *, with_staff: bool, has_webhook: bool
) -> Ticket | None:
    if turn.wants_person and not ticket:
        number = f"T-{secrets.token_hex(5).upper()}"
        ticket = Ticket(id=number, thread=thread, opened=time.time(), delivery=UNDELIVERED if has_webhook else "")
    if not ticket:
        return None
    is_for_staff = turn.wants_person or with_staff
    # Among other talk, a row of digits is as likely to be an order's number as a phone's.
    ways = [way for way in CONTACT.findall(turn.message) if "@" in way or (turn.wants_person and not turn.results)]
    contact = ", ".join(list(dict.fromkeys(filter(None, [*ticket.contact.split(", "), *ways])))[-3:])
    return ticket.model_copy(
        update={"contact": contact, "taken_over": with_staff, "waiting": ticket.waiting or is_for_staff}
    )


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
