"""The assistant's own sentences, and the helpers that put other text safely among them."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic_core import to_json, to_jsonable_python
from text_to_num import alpha2digit

WORDINGS: dict[str, str] = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text("utf-8"))


def escape(text: object) -> str:
    """Keep text as text inside Markdown."""
    inline = re.sub(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)", r"\\\g<0>", str(text))
    return re.sub(r"(?m)^(\s*)(?=#|[-+=]+(?:\s|$))", r"\1\\", inline)


def listing(items: Sequence[object], last: str = "and") -> str:
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def figures(text: str) -> set[float]:
    text = alpha2digit(text, "en", 2)
    return {float(number.replace(",", "")) for number in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)}


def plain_data(value: object) -> Any:
    return to_jsonable_python(value, fallback=str)


def as_json(value: object) -> str:
    return to_json(value, fallback=str).decode()
