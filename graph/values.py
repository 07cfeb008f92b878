"""How argument values are read and checked: the protocol, and the plain types."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any, Protocol

from text_to_num import alpha2digit

Value = str | int | float | bool


@dataclass(frozen=True)
class Mention:
    """A candidate value in a message. With no value, it is something that only looks like one."""

    kind: str
    start: int
    end: int
    value: Value | None
    note: str = ""  # for the reply: what was assumed, or why the words were not taken
    tentative: bool = False  # the words alone don't show it: a bare number, or a town that is also a word

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end


class Kind(Protocol):
    """An argument type."""

    @property
    def schema(self) -> dict[str, Any]: ...

    def parse(self, proposed: object) -> Value:
        """Return the value in its standard form, or raise ValueError."""

    def locate(self, value: Value, text: str) -> str | None:
        """Return the words of the text that give this value."""

    def show(self, value: Value) -> str: ...


class Reader:
    """A type that code finds in a message, so that no model is needed for it. A subclass gives `name` and `find`."""

    name: str
    stand_in: str = ""  # takes its values' place where a message is compared with an added tool's examples
    is_code: bool = False  # its spelling means nothing, as with a reference number

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def find(self, text: str) -> Iterable[Mention]:
        raise NotImplementedError

    def settle(self, mention: Mention, words: str, held: Value | None) -> Mention:
        """Finish reading a mention that is wanted, knowing the value that it replaces: a bare number keeps its unit."""
        return mention

    def add(self, value: Value, other: Value, times: int) -> Value | None:
        """Add so many times the other, or with -1 take it off, where the kind has sums."""
        return None

    def parse(self, proposed: object) -> Value:
        if isinstance(proposed, str):
            for mention in self.find(proposed):
                if mention.value is not None:
                    return mention.value
        raise ValueError(f"is not a {self.name.replace('_', ' ')}")

    def locate(self, value: Value, text: str) -> str | None:
        return next((text[m.start : m.end] for m in self.find(text) if m.value == value), None)

    def show(self, value: Value) -> str:
        return str(value)


class Plain:
    """A base for the types that only a model can pick out of a message."""

    def locate(self, value: Value, text: str) -> str | None:
        words = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", str(value))))
        found = words and re.search(rf"(?<!\w){words}(?:s|es)?(?!\w)", text, re.IGNORECASE)
        return found[0] if found else None

    def show(self, value: Value) -> str:
        return str(value)


class Text(Plain):
    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def parse(self, proposed: object) -> Value:
        if not isinstance(proposed, str):
            raise ValueError("is not text")
        return proposed.strip()


@dataclass(frozen=True)
class Number(Plain):
    whole: bool = False

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "integer" if self.whole else "number"}

    def parse(self, proposed: object) -> Value:
        if isinstance(proposed, bool) or not isinstance(proposed, int | float) or not isfinite(proposed):
            raise ValueError("is not a number")
        if self.whole and proposed % 1:
            raise ValueError("is not a whole number")
        return int(proposed) if self.whole else proposed

    def locate(self, value: Value, text: str) -> str | None:
        written = re.findall(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?", alpha2digit(text, "en", 0))
        return next((number for number in written if float(number.replace(",", "")) == value), None)


@dataclass(frozen=True)
class Choice(Plain):
    options: Sequence[Value]

    @property
    def schema(self) -> dict[str, Any]:
        return {"enum": list(self.options)}

    def parse(self, proposed: object) -> Value:
        for option in self.options:
            if str(option).casefold() == str(proposed).casefold():
                return option
        raise ValueError(f"is not one of {', '.join(map(str, self.options))}")
