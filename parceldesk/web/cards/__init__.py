"""The page's HTML. Replies don't go through Streamlit's Markdown, which makes maths of prices and loads images."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from parceldesk.records.turns import TurnRecord
from parceldesk.staff.describing import clock, filed, flags

HERE = Path(__file__).parent
STYLE = HERE / "style.css"
MARKDOWN = MarkdownIt("zero").enable(["emphasis", "list", "escape", "newline"])
TEMPLATES = Environment(loader=FileSystemLoader(HERE), autoescape=True, undefined=StrictUndefined, auto_reload=False)
TEMPLATES.filters |= {
    "markdown": lambda text: Markup(MARKDOWN.render(text)),
    "clock": clock,
    "filed": filed,
    "flags": flags,
}


def draw(template: str, **values: object) -> str:
    return TEMPLATES.get_template(f"{template}.html").render(values)


def draw_turn(turn: TurnRecord, *, latest: bool = False) -> str:
    """A block is drawn by the template named after its card, or as text where there is none."""
    return draw("turn", message=turn.message, blocks=turn.reply["blocks"], latest=latest)


def label(text: str) -> str:
    """Keep text as text in a widget's label, which Streamlit reads as Markdown."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
