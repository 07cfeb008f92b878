"""A person's side of a ticket: reply, and close."""

import secrets
import time

from graph.replies.reply import Block, Reply
from graph.state import Json
from graph.wording import escape
from parceldesk.desk import Desk
from parceldesk.errors import MessageError
from parceldesk.messages import checked
from parceldesk.records.tickets import Ticket
from parceldesk.records.turns import TurnRecord

IN_QUESTION = ("parcel", "price", "track_package", "quote_shipping")  # the last two are in formats 1 and 2


def reply_to(desk: Desk, ticket: Ticket, text: str) -> None:
    """The assistant is quiet from here on."""
    text = desk.masked(checked(text))
    _tell(desk, ticket, Block(text=escape(text), card="staff", data={"text": text}), taken_over=True)


def close(desk: Desk, ticket: Ticket) -> None:
    notice = Block(text=desk.language.say("handoff.closed", ticket=ticket.id))
    _tell(desk, ticket, notice, taken_over=False, closed=time.time())


def in_question(turns: list[TurnRecord]) -> list[Json]:
    """The conversation's latest parcel and latest quote, as the customer saw them."""
    blocks = (block for turn in turns for block in turn.reply["blocks"])
    return list({block["card"]: block for block in blocks if block["card"] in IN_QUESTION}.values())


def _tell(desk: Desk, ticket: Ticket, block: Block, **changes: object) -> None:
    with desk.records.locks.held(ticket.thread):
        if not (current := desk.records.tickets.get(ticket.id)) or current.closed:
            raise MessageError("The ticket was closed, or the customer deleted the conversation. Nothing was sent.")
        # The customer's next "yes" answers the person, and must not confirm what the assistant last asked.
        desk.checkpoints.delete_thread(ticket.thread)
        reply = Reply(blocks=[block], handoff=ticket.id, trace=secrets.token_hex(6))
        turn = TurnRecord(
            id=reply.trace, thread=ticket.thread, at=time.time(), reply=reply.model_dump(), outcome="staff"
        )
        desk.records.add(turn, current.model_copy(update={"waiting": False, **changes}))
