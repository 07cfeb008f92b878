"""A passage: the unit that is indexed, found and cited."""

import re
from dataclasses import dataclass

from sentencex import segment


def sentences(text: str) -> list[str]:
    """Split a text, keeping every character."""
    parts: list[str] = []
    for part in segment("en", text):
        if parts and re.search(r"\b[ap]\.m\. $", parts[-1]):  # "3 p.m. Eastern Time"
            parts[-1] += part
        else:
            parts.append(part)
    return parts


@dataclass(frozen=True)
class Passage:
    file: str
    title: str
    headings: tuple[str, ...]
    text: str
    page: int | None = None

    @property
    def section(self) -> str:
        section = " > ".join(self.headings) or self.title or self.file
        return f"{section} (page {self.page})" if self.page else section

    @property
    def searched(self) -> str:
        """What is embedded: the text under its title and headings, which say what it is about."""
        return "\n".join(filter(None, [" > ".join(filter(None, (self.title, *self.headings))), self.text]))


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float
    deciding: int  # which of its sentences is nearest to the question
    signals: dict[str, float]
