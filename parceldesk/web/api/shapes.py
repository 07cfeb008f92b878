"""The API's requests and answers, as its OpenAPI description shows them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from graph.state import Json
from parceldesk.messages import MAX_MESSAGE
from parceldesk.records.filings import Kind

Thread = Annotated[
    str, Field(min_length=1, max_length=200, description="From an earlier reply. It is the key to the conversation.")
]


class Asking(BaseModel, extra="forbid", strict=True):
    """A misspelt field is refused, or its message would start a new conversation unnoticed."""


class Message(Asking):
    message: str = Field(description=f"Up to {MAX_MESSAGE:,} characters.", examples=["Where is my parcel?"])
    thread: Thread | None = None


class Conversation(Asking):
    thread: Thread


class Feedback(Conversation):
    trace: str = Field(pattern="^[0-9a-f]{1,64}$", description="The reply's own.")
    rating: Literal["up", "down", "none"]


class Source(BaseModel):
    file: str
    section: str
    quote: str


class Choice(BaseModel):
    id: str = Field(description="`person`, `claim`, `investigate`, `yes` and `no` are fixed. Others may change.")
    label: str = Field(description="Plain text. Send it as the next message to press the button.")


class Filed(BaseModel):
    kind: Kind
    reference: str = Field(description="For the customer to quote.")
    tracking_number: str | None


class Answer(BaseModel):
    text: str = Field(description="Markdown. It is empty while a person has the conversation.")
    calls: list[Json]
    rejected: list[Json]
    asks: list[str]
    sources: list[Source]
    declined: bool
    handoff: str | None = Field(description="A ticket's id. Poll /api/history for the person's reply.")
    model_calls: int
    trace: str
    needs: list[str] = Field(description="What the message was taken for, the main need first.")
    language: str = Field(description="The reply's, as an ISO 639-1 code.")
    choices: list[Choice] = Field(description="The buttons to show under the reply, until the next turn.")
    filed: Filed | None = Field(description="The request that this turn filed, if it filed one.")
    thread: str


class Exchange(BaseModel):
    trace: str
    at: float = Field(description="Seconds since 1970.")
    message: str = Field(description="Plain text. It is empty where staff wrote unasked.")
    text: str = Field(description="The reply, as Markdown.")
    by: Literal["assistant", "staff"]


class History(BaseModel):
    turns: list[Exchange]
    ticket: str | None = Field(description="The open ticket, if there is one.")


class Health(BaseModel):
    status: Literal["ok", "degraded", "down"]
    records: bool
    models: bool


class Refusal(BaseModel):
    error: str
