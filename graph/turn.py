"""A turn as its caller sees it: the message, the hooks to watch it by, and its record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from graph.commands import Command
from graph.context import Context
from graph.replies.reply import Reply
from graph.state import Call, Decision, Json


class Step(BaseModel):
    """The record of one node's run."""

    node: str
    started: float
    ms: float = 0
    detail: Json = {}


@dataclass
class Turn:
    message: str
    commands: Sequence[Command] = ()  # a program's own, in place of the message's
    on_step: Callable[[str], None] = lambda _: None
    on_text: Callable[[str], None] = lambda _: None  # gets a written answer as it grows
    may_call: Callable[[Call], bool] = lambda _: True  # the caller's own limit on lookups

    # These grow as nodes run, so they are there even when one raises.
    memory_before: Json = field(default_factory=dict)  # as stored, for a replay
    steps: list[Step] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # for the operator
    has_changed: bool = False  # a tool that changes something was started

    reply: Reply = field(default_factory=Reply)
    decision: Decision = field(default_factory=Decision)
    unanswered: str = ""  # the first question that the documents didn't answer


@dataclass(frozen=True)
class Run:
    """What LangGraph hands to each node beside the state."""

    context: Context
    turn: Turn
