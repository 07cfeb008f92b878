"""Put a doubt to the chat model: which of a few options is meant, and with what arguments that no reader finds."""

from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel

from graph.commands import Command, Start, Unsure
from graph.memory import Memory
from graph.model import Exchange, ask_model
from graph.tool import Tool
from graph.understanding.chat_model import meanings
from graph.understanding.domain import Domain

MAX_CALLS = 5
EXAMPLES_SHOWN = 2  # of each tool; without any, a small model chooses little better than chance


def ask(doubt: Unsure, domain: Domain, memory: Memory, results: str, model: BaseChatModel | None) -> Exchange:
    options, known = {name: domain.tools.get(name) for name in doubt.options}, meanings(domain)
    tools = [tool for tool in options.values() if tool]
    exchange = Exchange.of(
        "plan",
        options={_signature(name, tool): tool.description if tool else known[name] for name, tool in options.items()},
        examples=[(example, tool.name) for tool in reversed(tools) for example in tool.examples[:EXAMPLES_SHOWN]],
        results=results,
        recent=[] if tools else memory.recent,  # a small model would copy an earlier message's values
        message=doubt.words,
    )
    return ask_model(model, exchange, {"anyOf": [_schema(name, tool) for name, tool in options.items()]})


def with_arguments(commands: Sequence[Command], arguments: object) -> list[Command]:
    calls = arguments[:MAX_CALLS] if isinstance(arguments, list) else [] if arguments is None else [arguments]
    return [each.model_copy(update={"arguments": calls}) if isinstance(each, Start) else each for each in commands]


def _signature(name: str, tool: Tool | None) -> str:
    unread = [each for each, parameter in tool.parameters.items() if not parameter.reader] if tool else []
    return f"{name}({', '.join(unread)})" if unread else name


def _schema(name: str, tool: Tool | None) -> dict[str, Any]:
    """The model writes only the arguments that code can't read: each token takes tens of milliseconds."""
    properties: dict[str, Any] = {"tool": {"const": name}}
    if tool and tool.needs_model:
        fields = {
            each: {"type": "array", "items": p.kind.schema} if p.many else p.kind.schema
            for each, p in tool.parameters.items()
            if not p.reader
        }
        required = [each for each in fields if tool.parameters[each].required]
        most = MAX_CALLS if tool.read_only else 1
        call = {"type": "object", "properties": fields, "required": required}
        properties["arguments"] = {"type": "array", "items": call, "minItems": 1, "maxItems": most}
    return {"type": "object", "properties": properties, "required": list(properties)}
