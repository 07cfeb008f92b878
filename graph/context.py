"""What the nodes work with. It is built once and passed with each turn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from langchain_core.language_models import BaseChatModel

from graph.reading import MessageReader
from graph.tool import Tool
from knowledge.retrieval.search import Search

Style = Literal["quoted", "written"]


@dataclass(frozen=True)
class Context:
    name: str
    contact: str
    abilities: str  # completes "I can ..."
    tools: Mapping[str, Tool]
    reader: MessageReader | None = None  # these are absent until the models are there
    model: BaseChatModel | None = None
    search: Search | None = None
    style: Style = "quoted"
