"""Example requests, and the masked form in which messages are compared with them."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from graph.values import Mention, Readable

Examples = Mapping[str, Sequence[str]]
PLACEHOLDER = re.compile(r"\{(-?)(\w+)\}")
TOKEN = re.compile(r"\{\w+\}|[^\W_]+(?:'[a-z]+)?|[?,.;:]|-*>|→|-")


def read_examples(*folders: Path) -> dict[str, list[str]]:
    """Read one file of requests a label. `{origin}` stands for a value, and `{-origin}` for a rejected one."""
    examples: dict[str, list[str]] = {}
    for path in (path for folder in folders for path in sorted(folder.glob("*.txt"))):
        examples.setdefault(path.stem, []).extend(filter(None, path.read_text("utf-8").splitlines()))
    return examples


def mask(text: str, mentions: Sequence[Mention], start: int = 0, end: int | None = None) -> str:
    """Return a stretch of the text with each mention replaced by its kind's placeholder."""
    text = text.replace("{", "(").replace("}", ")")
    pieces = []
    for mention in mentions:
        pieces += [text[start : mention.start], f"{{{mention.kind}}}"]
        start = mention.end
    return "".join([*pieces, text[start:end]]).strip()


def tokens(masked: str) -> list[str]:
    return [
        token.replace("'", "") for token in TOKEN.findall(masked.lower().replace("’", "'").replace("w/o", "without"))
    ]


def mask_example(example: str, kinds: Mapping[str, Readable]) -> str:
    return PLACEHOLDER.sub(lambda p: f"{{{kinds[p[2]].name}}}" if p[2] in kinds else p[2], example)
