"""Put other people's text and data safely among the assistant's own sentences."""

import re
from typing import Any

from pydantic_core import to_json, to_jsonable_python
from text_to_num import alpha2digit


def escape(text: object) -> str:
    """Keep text as text inside Markdown."""
    inline = re.sub(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)", r"\\\g<0>", str(text))
    return re.sub(r"(?m)^(\s*)(?=#|[-+=]+(?:\s|$))", r"\1\\", inline)


def figures(text: str) -> set[float]:
    text = alpha2digit(text, "en", 2)
    return {float(number.replace(",", "")) for number in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)}


def plain_data(value: object) -> Any:
    return to_jsonable_python(value, fallback=str)


def as_json(value: object) -> str:
    return to_json(value, fallback=str).decode()
