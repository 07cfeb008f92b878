"""Write plain text and grids as Markdown, for the readers that start from neither."""

import re
from collections.abc import Sequence

# Superscripts stay raised, or $25 with a footnote's mark would become $251.
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", "[]")


def literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&~]", r"\\\g<0>", " ".join(text.split()))


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row names the columns."""
    width = max(map(len, rows))
    lines = ["| " + " | ".join([*map(literal, row), *[""] * (width - len(row))]) + " |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * width, *lines[1:]])
