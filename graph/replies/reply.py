"""A reply, as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, computed_field

from graph.memory import Choice
from graph.wording import escape


class Block(BaseModel):
    """A part of a reply: its Markdown, and the data that a page may draw it from."""

    text: str
    card: str = ""
    data: dict[str, Any] = {}


class Row(BaseModel):
    label: str
    value: str


class Card(BaseModel):
    """A result, already worded. `lines` and `notes` are Markdown, and the rest is plain text."""

    label: str
    title: str
    headline: str
    tone: str = ""
    lines: list[str] = []
    rows: list[Row] = []
    notes: list[str] = []
    total_label: str = ""  # where the headline is the sum of the rows

    def block(self, layout: str) -> Block:
        """`layout` names the page's template."""
        rows = "\n".join(f"- {escape(row.label)}: {escape(row.value)}" for row in self.rows)
        head = f"{escape(self.label)}, {escape(self.title)}: **{escape(self.headline)}**"
        text = "\n\n".join(filter(None, [head, " ".join(self.lines), rows, *self.notes]))
        return Block(text=text, card=layout, data=self.model_dump())


@dataclass(frozen=True)
class Occasion:
    """Why a result is shown."""

    need: str = ""
    answered: Sequence[str] = ()  # the needs that were already answered for the same thing
    beside: Sequence[str] = ()  # the tools whose results the same reply shows


@dataclass(frozen=True)
class Presentation:
    blocks: Sequence[Block]
    choices: Sequence[Choice] = ()
    offer: str = ""  # `person`, or the kind of request to file
    asks: Sequence[str] = ()  # slots that the blocks ask for
    invites: Sequence[str] = ()  # slots that the customer may give next, unasked


class Reply(BaseModel):
    calls: list[dict[str, Any]] = []
    rejected: list[dict[str, Any]] = []
    asks: list[str] = []
    sources: list[dict[str, Any]] = []
    declined: bool = False
    handoff: str | None = None
    model_calls: int = 0
    trace: str = ""
    needs: list[str] = []
    language: str = "en"
    choices: list[dict[str, str]] = []
    filed: dict[str, Any] | None = None
    blocks: list[Block] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.blocks)

    def public(self) -> dict[str, Any]:
        """The object that other programs get."""
        return {"text": self.text} | self.model_dump(exclude={"blocks"})
