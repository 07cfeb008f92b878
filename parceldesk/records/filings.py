"""What customers have filed on their tickets: complaints, claims and requests to investigate."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Engine

from parceldesk.records.schema import filings

Kind = Literal["complaint", "claim", "investigate"]


class Filing(BaseModel):
    id: str
    ticket: str
    thread: str
    at: float
    kind: Kind
    tracking_number: str = ""
    words: str  # the customer's own


@dataclass(frozen=True)
class Filings:
    engine: Engine

    def of(self, ticket_id: str) -> list[Filing]:
        """A ticket's filings, the oldest first."""
        with self.engine.connect() as database:
            rows = database.execute(filings.select().where(filings.c.ticket == ticket_id).order_by(filings.c.at))
            return [Filing(**row) for row in rows.mappings()]
