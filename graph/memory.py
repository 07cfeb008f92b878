"""What a conversation remembers. It is stored as plain data, so its fields' names are a stored format."""

from pydantic import BaseModel

from graph.commands import Command
from graph.values import Value

PERSON, CHANGE, FILING = "person", "change", "filing"  # what a yes can accept
OPTION = "need_"  # starts the id of a button that stands for one way to take a message


class SlotValue(BaseModel):
    """A value, and the customer's words that gave it."""

    value: Value
    words: str
    note: str = ""


Slots = dict[str, list[SlotValue]]


class Request(BaseModel):
    """One call of a tool, as far as the conversation has got with it."""

    tool: str
    given: Slots = {}  # also what only a related tool takes, as an arrival date keeps the weight for a price
    asked: list[str] = []
    need: str = ""


class Choice(BaseModel):
    """A button, and what pressing it stands for."""

    id: str
    label: str
    commands: list[Command]


class Memory(BaseModel):
    """Every part is bounded, so a long chat costs no more than a short one."""

    requests: list[list[Request]] = []  # one group for each recent turn that made any, the latest last
    said: list[str] = []  # the messages that those requests rest on
    recent: list[tuple[str, str]] = []  # the last messages and the start of their replies, for the chat model
    question: str = ""  # the last one for the documents, which a follow-up may lean on

    topic: str = ""  # what the last reply showed
    asked: list[str] = []  # what it asked for or invited
    choices: list[Choice] = []
    offer: str = ""  # what a yes would accept
    filing: str = ""  # the kind of request that it would file

    subject: str = ""  # the thing in focus
    answered: list[str] = []  # the needs answered so far for it
    story: list[str] = []  # the customer's words about it, for staff
    filed: list[str] = []  # the kinds of request filed about it
    contacts: list[str] = []
    handed_off: bool = False  # a person was asked for, and has not yet written
    failures: int = 0  # turns in a row that got nowhere

    @property
    def pending(self) -> list[Request]:
        """The requests that wait for something that the customer was asked for."""
        return [request for request in self.requests[-1] if request.asked] if self.requests else []

    def held(self, slot: str) -> list[SlotValue]:
        """A slot's latest values."""
        latest = (request for group in reversed(self.requests) for request in reversed(group))
        return next((request.given[slot] for request in latest if slot in request.given), [])
