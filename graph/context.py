"""What the nodes work with. It is built once and passed with each turn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from langchain_core.language_models import BaseChatModel

from graph.language import Language, Markdown
from graph.needs import Needs
from graph.tool import Tool
from graph.understanding.local import LocalInterpreter
from knowledge.retrieval.search import Search

Style = Literal["quoted", "written"]
Interpreter = Literal["local", "model"]


@dataclass(frozen=True)
class Context:
    name: str
    contact: str
    abilities: str  # completes "I can ..."
    language: Language
    tools: Mapping[str, Tool]
    needs: Needs
    local: LocalInterpreter
    interpreter: Interpreter = "local"  # which one reads every message
    model: BaseChatModel | None = None  # these two are absent until Ollama answers
    search: Search | None = None
    style: Style = "quoted"

    def say(self, key: str, **values: object) -> Markdown:
        return self.language.say(key, name=self.name, contact=self.contact, abilities=self.abilities, **values)
