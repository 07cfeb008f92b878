"""What the application stores. A change that spans tables is here, as one transaction."""

from collections.abc import Callable

from sqlalchemy import exists, select

from parceldesk.records import schema
from parceldesk.records.database import open_database
from parceldesk.records.filings import Filing, Filings
from parceldesk.records.gaps import Gaps
from parceldesk.records.locks import Locks
from parceldesk.records.tickets import IS_OPEN, Ticket, Tickets
from parceldesk.records.tries import Tries
from parceldesk.records.turns import TurnRecord, Turns
from parceldesk.records.visitors import Visitors
from parceldesk.settings import Settings

THUMBS_DOWN = "thumbs down"


class Records:
    def __init__(self, settings: Settings) -> None:
        self.engine = engine = open_database(settings)
        self.turns, self.tickets, self.gaps = Turns(engine), Tickets(engine), Gaps(engine)
        self.visitors, self.locks = Visitors(engine), Locks(engine)
        self.filings, self.tries = Filings(engine), Tries(engine)

    def close(self) -> None:
        self.locks.close()
        self.engine.dispose()

    def add(
        self, turn: TurnRecord, ticket: Ticket | None = None, unanswered: str = "", filing: Filing | None = None
    ) -> None:
        """Store a turn, with the ticket that it opened or changed, and anything that it left open or filed."""
        with self.engine.begin() as database:
            database.execute(schema.turns.insert(), dict(turn))
            if ticket:
                changed = schema.tickets.update().where(schema.tickets.c.id == ticket.id)
                if not database.execute(changed, ticket.model_dump(exclude={"delivery"})).rowcount:
                    database.execute(schema.tickets.insert(), dict(ticket))
            if unanswered:
                database.execute(schema.gaps.insert(), _gap(turn, unanswered, "declined"))
            if filing:
                database.execute(schema.filings.insert(), dict(filing))

    def rate(self, thread: str, trace: str, feedback: int) -> bool:
        """Note thumbs up (1), down (-1) or neither. Return whether the conversation has such a reply."""
        with self.locks.held(thread):
            if not (turn := self.turns.get(trace)) or turn.thread != thread:
                return False
            own = schema.gaps.c.turn == trace
            with self.engine.begin() as database:
                database.execute(schema.turns.update().where(schema.turns.c.id == trace), {"feedback": feedback})
                database.execute(schema.gaps.delete().where(own, schema.gaps.c.reason == THUMBS_DOWN))
                if feedback < 0 and turn.message and not database.scalar(select(exists().where(own))):
                    database.execute(schema.gaps.insert(), _gap(turn, turn.message, THUMBS_DOWN))
        return True

    def forget(self, thread: str) -> None:
        with self.engine.begin() as database:
            for table in (schema.turns, schema.tickets, schema.gaps, schema.filings):
                database.execute(table.delete().where(table.c.thread == thread))

    def expire(self, before: float, limit: int, first: Callable[[str], None]) -> bool:
        """Delete some old turns, but none behind an open ticket, and return whether there were any.

        `first` gets each of their conversations, as nothing may lead to one afterwards.
        """
        self.tries.expire()
        turns, tickets, visitors, filings = schema.turns, schema.tickets, schema.visitors, schema.filings
        kept = select(tickets.c.thread).where(IS_OPEN)
        is_old = (turns.c.at < before) & turns.c.thread.not_in(kept)
        with self.engine.connect() as database:
            old = database.execute(select(turns.c.id, turns.c.thread).where(is_old).limit(limit)).all()
        for thread in {row.thread for row in old}:
            first(thread)
        with self.engine.begin() as database:
            database.execute(turns.delete().where(turns.c.id.in_([row.id for row in old])))
            database.execute(schema.gaps.delete().where(schema.gaps.c.turn.in_([row.id for row in old])))
            database.execute(filings.delete().where(filings.c.at < before, filings.c.thread.not_in(kept)))
            if not old:
                for table, ended in ((tickets, tickets.c.closed), (visitors, visitors.c.at)):
                    database.execute(
                        table.delete().where(ended < before, ~exists().where(turns.c.thread == table.c.thread))
                    )
        return bool(old)

    def fact(self, name: str) -> str:
        with self.engine.connect() as database:
            return database.scalar(select(schema.facts.c.value).where(schema.facts.c.name == name)) or ""

    def set_fact(self, name: str, value: str) -> None:
        with self.engine.begin() as database:
            database.execute(schema.facts.delete().where(schema.facts.c.name == name))
            database.execute(schema.facts.insert(), {"name": name, "value": value})


def _gap(turn: TurnRecord, question: str, reason: str) -> dict[str, object]:
    return {"turn": turn.id, "thread": turn.thread, "at": turn.at, "question": question, "reason": reason}
