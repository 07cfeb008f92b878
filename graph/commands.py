"""The only things that a customer's language turns into."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from graph.values import Value

Link = Literal["", "new", "same"]  # whether the customer says that a request is another one, or the last one again


class SetSlot(BaseModel):
    """`slot` is an argument's name, or its kind's where the words don't say which argument of that kind."""

    do: Literal["set"] = "set"
    slot: str
    value: Value | None  # none where the words couldn't be read
    words: str
    note: str = ""
    both_ways: bool = False  # wanted with it and without


class ClearSlot(BaseModel):
    do: Literal["clear"] = "clear"
    slot: str
    value: Value | None = None  # none for every value


Edit = Annotated[SetSlot | ClearSlot, Field(discriminator="do")]


class Start(BaseModel):
    """Start a need or an added tool. The need `details` only edits the request under way."""

    do: Literal["start"] = "start"
    need: str
    edits: list[Edit] = []
    link: Link = ""
    words: str = ""
    arguments: list[object] = []  # the chat model's, unchecked: one entry for each call


class AskDocuments(BaseModel):
    do: Literal["ask"] = "ask"
    question: str
    intent: str = "question"
    follows_up: bool = False
    is_doubtful: bool = False  # it may be no question for them, so they must answer it surely
    otherwise: list["Command"] = []  # what to do if they don't answer


class Choose(BaseModel):
    do: Literal["choose"] = "choose"
    id: str


class Confirm(BaseModel):
    do: Literal["confirm"] = "confirm"
    is_plain: bool = False  # the whole message is consent, as a change requires


class Deny(BaseModel):
    do: Literal["deny"] = "deny"


class Cancel(BaseModel):
    do: Literal["cancel"] = "cancel"


class HandOff(BaseModel):
    do: Literal["hand_off"] = "hand_off"


class GiveContact(BaseModel):
    do: Literal["contact"] = "contact"
    contact: str


class Complain(BaseModel):
    do: Literal["complain"] = "complain"
    words: str


class File(BaseModel):
    """Pass a request of this kind to staff, once the customer has confirmed it."""

    do: Literal["file"] = "file"
    kind: str


class Chat(BaseModel):
    do: Literal["chat"] = "chat"
    act: str


class Unsure(BaseModel):
    """Several ways to take a request, the likeliest first. The chat model chooses, or else the customer."""

    do: Literal["unsure"] = "unsure"
    words: str
    options: dict[str, list["Command"]]
    is_long_shot: bool = False  # an added tool is taken only if the words hold all that it needs


Command = Annotated[
    Start | AskDocuments | Choose | Confirm | Deny | Cancel | HandOff | GiveContact | Complain | File | Chat | Unsure,
    Field(discriminator="do"),
]
