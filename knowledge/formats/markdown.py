"""Write plain text and grids as Markdown, for the readers that start from neither."""

import re
from collections.abc import Sequence


def literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&~]", r"\\\g<0>", " ".join(text.split()))


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row names the columns."""
    width = max(map(len, rows))
    lines = ["| " + " | ".join([*map(literal, row), *[""] * (width - len(row))]) + " |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * width, *lines[1:]])
