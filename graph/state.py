"""What the nodes pass to each other, and what a conversation remembers."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypedDict

from langgraph.channels import UntrackedValue
from pydantic import BaseModel, computed_field

from graph.tool import Aside
from graph.values import Value
from knowledge.embedder import Vectors
from knowledge.retrieval.quoting import Quotation

Json = dict[str, Any]
Offer = Literal["", "person", "choice", "contact", "change"]


class Given(BaseModel):
    """A value, and the customer's words that gave it."""

    value: Value
    words: str
    note: str = ""


class Request(BaseModel):
    """What the conversation holds for one call of a tool."""

    tool: str
    given: dict[str, list[Given]] = {}
    asked: list[str] = []


class Memory(BaseModel):
    """All that outlives a turn. Every part is bounded, so a long chat costs no more than a short one."""

    requests: list[list[Request]] = []  # one group for each recent turn that made any, the latest last
    said: list[str] = []  # the messages that those requests rest on
    question: str = ""  # the last turn's question, which a follow-up may lean on
    was_asked: bool = False  # by the customer, and not as an aside
    offer: Offer = ""  # what the last reply offered
    handed_off: bool = False  # a person was asked for, and has not yet written
    failures: int = 0  # turns in a row that got nowhere


@dataclass(frozen=True)
class Doubt:
    """A request that `plan` must settle: which of these readings is meant, and with what arguments."""

    text: str
    scores: dict[str, float]  # the readings, the likeliest first
    held: dict[str, list[Request]]
    examples: Sequence[tuple[str, str]] = ()
    added: Sequence[str] = ()  # the readings that are added tools
    is_action: bool = False  # the customer wants something done, so a mere lookup or answer needs an apology
    is_long_shot: bool = False  # a tool is taken only if the message holds all that it needs


@dataclass(frozen=True)
class Proposal:
    tool: str
    arguments: object  # the model's, unchecked; None where code read the values
    held: Request | None = None
    confirmed: bool = False


@dataclass(frozen=True)
class Call:
    """A call that the guard accepted, with the words behind each value."""

    request: Request
    arguments: Json


@dataclass(frozen=True)
class Result:
    call: Call
    value: Any = None
    error: str = ""


@dataclass(frozen=True)
class Question:
    text: str
    after: str = ""  # the question that it follows up
    vector: Vectors | None = None
    aside: Aside | None = None  # the assistant's own question: left out of the reply when nothing answers it
    otherwise: Sequence[Request] = ()  # what the message asks for, if the documents don't answer it
    bar: float = 0.5  # how surely they must
    doubt: Doubt | None = None  # the added tools to try, if the documents don't answer

    @property
    def subject(self) -> str:
        """What a follow-up to this question leans on."""
        return self.after or self.text


@dataclass(frozen=True)
class Answer:
    question: Question
    quotes: list[Quotation]


class Block(BaseModel):
    """A part of a reply: its Markdown, and the data that a page may draw it from."""

    text: str
    card: str = ""
    data: Json = {}


class Reply(BaseModel):
    calls: list[Json] = []
    rejected: list[Json] = []
    asks: list[str] = []
    sources: list[Json] = []
    declined: bool = False
    handoff: str | None = None
    model_calls: int = 0
    trace: str = ""
    needs: list[str] = []
    language: str = "en"
    choices: list[dict[str, str]] = []
    filed: Json | None = None
    blocks: list[Block] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.blocks)

    def public(self) -> Json:
        """The object that other programs get."""
        return {"text": self.text} | self.model_dump(exclude={"blocks"})


class Step(BaseModel):
    """The record of one node's run."""

    node: str
    started: float
    ms: float = 0
    detail: Json = {}


@dataclass(repr=False)
class Turn:
    """One turn's work. Each node takes what is waiting for it, and leaves work for later ones."""

    message: str
    on_step: Callable[[str], None] = lambda _: None
    on_text: Callable[[str], None] = lambda _: None  # gets a written answer as it grows
    may_call: Callable[[Call], bool] = lambda _: True  # the caller's own limit on lookups
    memory_before: Json = field(default_factory=dict)  # as stored, for a replay
    memory: Memory = field(default_factory=Memory)
    doubts: list[Doubt] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    remarks: list[str] = field(default_factory=list)  # keys of wordings.toml
    notes: list[str] = field(default_factory=list)
    choices: list[Request] = field(default_factory=list)
    unconfirmed: list[Request] = field(default_factory=list)
    incomplete: list[Request] = field(default_factory=list)
    rejected: list[Json] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    rounds: int = 0
    model_calls: int = 0
    stalled: bool = False  # the message brought nothing that was asked for
    wants_person: bool = False
    left_contact: bool = False
    has_changed: bool = False  # a tool that changes something was started
    faults: list[str] = field(default_factory=list)  # for the operator

    steps: list[Step] = field(default_factory=list)
    reply: Reply = field(default_factory=Reply)

    def __repr__(self) -> str:
        """What an exported trace shows of the state."""
        return json.dumps({"message": self.message, "last_step": self.steps[-1].detail if self.steps else None})

    @property
    def unanswered(self) -> str:
        """The first question that the documents didn't answer."""
        return next((answer.question.text for answer in self.answers if not answer.quotes), "")

    def propose(self, requests: list[Request], *, confirmed: bool = False) -> None:
        """Propose the calls that the conversation's own values make."""
        self.proposals += [Proposal(request.tool, None, request, confirmed) for request in requests]


class State(TypedDict, total=False):
    """Only `memory` is checkpointed, and as plain data, which any later version can read."""

    memory: Json
    turn: Annotated[Turn, UntrackedValue]
