"""What an interpreter finds in a message."""

from collections.abc import Sequence
from dataclasses import dataclass

from graph import commands as c
from graph.values import Mention

CONTACT = "contact"
REFUSED, ADDED, SUBTRACTED = "-", "+", "<"  # the signs that a role may start with


@dataclass(frozen=True)
class Entity:
    """A mention that is to the point, and the part that it plays."""

    sign: str
    slot: str
    mention: Mention
    words: str
    times: int = 1  # "three jars of 400 g"

    @property
    def account(self) -> dict[str, object]:
        kind = self.sign.strip(REFUSED) + self.slot
        return {"kind": kind, "value": self.mention.value, "words": self.words, "rejected": self.sign == REFUSED}


@dataclass(frozen=True)
class Part:
    """One request in a message."""

    text: str
    intent: str
    flags: frozenset[str]
    entities: Sequence[Entity]

    @property
    def account(self) -> dict[str, object]:
        read_as = " +".join([self.intent, *sorted(self.flags)])
        return {"text": self.text, "read_as": read_as, "values": [entity.account for entity in self.entities]}


@dataclass(frozen=True)
class Interpretation:
    commands: list[c.Command]
    account: list[dict[str, object]]  # of each part, for the trace
