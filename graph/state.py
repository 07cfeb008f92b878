"""What the nodes pass to each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from langgraph.channels import UntrackedValue

from graph.commands import Command
from graph.memory import Memory, Request
from graph.replies.reply import Reply
from graph.tool import Aside
from knowledge.retrieval.quoting import Quotation

Json = dict[str, Any]
Update = dict[str, Any]  # new values for some of State's fields


@dataclass(frozen=True)
class Proposal:
    tool: str
    arguments: object  # the chat model's, unchecked; None where code read the values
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
    is_doubtful: bool = False
    otherwise: Sequence[Command] = ()  # what to do if the documents don't answer
    aside: Aside | None = None  # the assistant's own question: left out of the reply when nothing answers it

    @property
    def subject(self) -> str:
        """What a follow-up to this question leans on."""
        return self.after or self.text


@dataclass(frozen=True)
class Answer:
    question: Question
    quotes: list[Quotation]


@dataclass(frozen=True)
class Filing:
    """A request for staff that the customer has confirmed."""

    kind: str
    subject: str  # the thing in focus, if there is one
    words: str


@dataclass
class Decision:
    """What the dialogue made of a turn's commands, besides lookups and questions."""

    memory: Memory = field(default_factory=Memory)
    needs: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # keys of the catalogue
    notes: list[str] = field(default_factory=list)  # on values that were seen and not taken
    unread: list[str] = field(default_factory=list)  # words that stood for a value, and that no reader knew
    options: dict[str, list[Command]] = field(default_factory=dict)  # for the customer to choose from
    offer: str = ""  # `person`, or the kind of request to file
    filing: Filing | None = None
    is_upset: bool = False
    is_stalled: bool = False  # the message brought nothing that was asked for
    hands_off: bool = False
    has_new_contact: bool = False


@dataclass(frozen=True)
class Held:
    """What the guard kept from running."""

    incomplete: Sequence[Request] = ()
    unconfirmed: Sequence[Request] = ()
    rejected: Sequence[Json] = ()


@dataclass
class State:
    """Only `memory` is checkpointed, and as plain data, which any later version can read."""

    memory: Json = field(default_factory=dict)
    message: Annotated[str, UntrackedValue] = ""

    # Work that waits for a node.
    commands: Annotated[Sequence[Command], UntrackedValue] = ()
    proposals: Annotated[Sequence[Proposal], UntrackedValue] = ()
    calls: Annotated[Sequence[Call], UntrackedValue] = ()
    questions: Annotated[Sequence[Question], UntrackedValue] = ()

    # What the reply is made of.
    decision: Annotated[Decision, UntrackedValue] = field(default_factory=Decision)
    held: Annotated[Held, UntrackedValue] = field(default_factory=Held)
    results: Annotated[Sequence[Result], UntrackedValue] = ()
    answers: Annotated[Sequence[Answer], UntrackedValue] = ()
    notices: Annotated[Sequence[str], UntrackedValue] = ()  # keys of the catalogue, on what went wrong
    rounds: Annotated[int, UntrackedValue] = 0  # of tool calls
    reply: Annotated[Reply | None, UntrackedValue] = None

    detail: Annotated[Json | None, UntrackedValue] = None  # the last node's own account, for the trace
