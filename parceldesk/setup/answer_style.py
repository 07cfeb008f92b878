"""Which style of answer measured better on a chat model, as `parceldesk check --compare` last found."""

import json
from pathlib import Path

from langchain_core.language_models import BaseChatModel

from graph.context import Style
from knowledge.files import replacing

FILE = "answer-styles.json"


def measured_style(home: Path, model: BaseChatModel | None) -> Style:
    """Quoting is the default: it wins on the small models measured, and can't misstate a document."""
    return _read(home).get(_name(model), "quoted")


def keep_style(home: Path, model: BaseChatModel | None, style: Style) -> None:
    with replacing(home / FILE) as draft:
        draft.write_text(json.dumps(_read(home) | {_name(model): style}), "utf-8")


def _read(home: Path) -> dict[str, Style]:
    return json.loads((home / FILE).read_bytes()) if (home / FILE).exists() else {}


def _name(model: BaseChatModel | None) -> str:
    return str(getattr(model, "model", type(model).__name__))
