"""The graph with nothing but the tools that it is given: no carrier, documents or stored conversations."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from langgraph.checkpoint.memory import InMemorySaver

from graph.context import Context
from graph.graph import Graph, build_graph, run_turn
from graph.language import Language
from graph.replies.reply import Reply
from graph.tool import Tool
from graph.turn import Turn
from graph.understanding.domain import Domain
from graph.understanding.local import LocalInterpreter
from parceldesk.settings import read_settings
from parceldesk.setup.chat_model import chat_model
from parceldesk.setup.ollama.models import Models
from parceldesk.setup.ollama.server import running_ollama
from parceldesk.setup.tagger import load_tagger


@dataclass
class Assistant:
    context: Context
    graph: Graph = field(default_factory=lambda: build_graph(InMemorySaver()))

    def ask(self, message: str) -> Reply:
        turn = Turn(message)
        run_turn(self.graph, self.context, "only", turn)
        return turn.reply

    def chat(self) -> None:
        """Answer each line of standard input."""
        for line in filter(str.strip, sys.stdin):
            print(self.ask(line.strip()).text, flush=True)


@contextmanager
def open_assistant(name: str, abilities: str, *tools: Tool, through_openai: bool = False) -> Iterator[Assistant]:
    """`through_openai` reaches the chat model by Ollama's OpenAI-compatible endpoint, unless another is set."""
    settings = read_settings()
    with running_ollama(settings.ollama_host, settings.cache) as host:
        models = Models(host, settings.cache)
        if through_openai and not settings.chat_url:
            endpoint = {"chat_url": f"{models.url}/v1", "chat_model": models.chat(settings.chat_model).model}
            settings = settings.model_copy(update=endpoint)
        named = {tool.name: tool for tool in tools}
        local = LocalInterpreter(load_tagger(settings.cache), Domain(named, {}))
        model = chat_model(settings, models)
        yield Assistant(Context(name, "our staff", abilities, Language.load("en"), named, {}, local, model=model))
