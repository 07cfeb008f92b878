"""The shipping tools and document search, for MCP clients. Each call is a turn of its own."""

import re
import secrets
import sys
from collections.abc import Awaitable, Callable
from contextlib import redirect_stdout
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from graph.commands import AskDocuments, SetSlot, Start
from graph.replies.reply import Reply
from graph.state import Json
from graph.tool import Parameter, Tool, spoken
from graph.turn import Turn
from graph.understanding.tokens import candidates
from graph.values import Text
from parceldesk.carrier.needs import NEEDS
from parceldesk.desk import Desk
from parceldesk.errors import MessageError
from parceldesk.messages import checked

Asker = ServerRequestContext[Any]
# An operator's added tools are not passed on: their makers chose who may call them.
SHIPPING = ("track_package", "quote_shipping", "estimate_delivery", "get_route", "list_services")
SEARCH = "search_documents"
PLACE = "A country or a city"
HINTS = {
    "tracking_number": "The parcel's tracking number",
    "origin": PLACE,
    "destination": PLACE,
    "weight": "A weight with its unit, such as 2.5 kg",
    "size": "Three sides with their unit, such as 40x30x20 cm",
    "send_date": "The day it is handed in, as YYYY-MM-DD",
    "services": "Extra services, named as list_services names them",
    "question": "A question about the company's policies",
}
QUESTION = Parameter(name="question", kind=Text())
MAX_ITEMS, MAX_LENGTH = 10, 120


def mcp_server(desk: Desk, take_turn: Callable[[Asker, str, Turn], Awaitable[Reply]]) -> Server[Any]:
    async def offered() -> dict[str, Tool]:
        tools = (await anyio.to_thread.run_sync(desk.context)).tools
        return {name: tools[name] for name in SHIPPING if name in tools}

    async def list_tools(_: Asker, __: object) -> types.ListToolsResult:
        listed = [_described(t.name, t.description, list(t.parameters.values())) for t in (await offered()).values()]
        search = _described(SEARCH, "Answer a question from the company's documents, with its sources.", [QUESTION])
        return types.ListToolsResult(tools=[*listed, search])

    async def call_tool(asker: Asker, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            turn = await anyio.to_thread.run_sync(_turn, desk, await offered(), call.name, call.arguments or {})
            reply = await take_turn(asker, f"mcp-{secrets.token_hex(12)}", turn)
        except MessageError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        # There is no next turn in which to accept a person.
        blocks = [block for block in reply.blocks if "offer" not in block.data]
        public = reply.model_copy(update={"blocks": blocks, "choices": []}).public()
        return types.CallToolResult(
            content=[types.TextContent(text=public["text"])],
            structured_content=public | {"results": [b.data["result"] for b in blocks if "result" in b.data]},
            is_error=bool(reply.rejected or reply.asks or (turn.faults and reply.declined)),
        )

    return Server("parceldesk", on_list_tools=list_tools, on_call_tool=call_tool)


def serve_on_stdio(desk: Desk) -> None:
    server = mcp_server(desk, lambda _, thread, turn: anyio.to_thread.run_sync(desk.take_turn, thread, turn))

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            with redirect_stdout(sys.stderr):  # a stray print would break the protocol
                await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)


def _described(name: str, description: str, parameters: list[Parameter]) -> types.Tool:
    properties = {
        p.name: ({"type": "array", "items": p.kind.schema} if p.many else p.kind.schema)
        | {"description": HINTS[p.name]}
        for p in parameters
    }
    required = [p.name for p in parameters if p.required]
    return types.Tool(
        name=name,
        description=description,
        input_schema={"type": "object", "properties": properties, "required": required, "additionalProperties": False},
        annotations=types.ToolAnnotations(read_only_hint=True),
    )


def _turn(desk: Desk, tools: dict[str, Tool], name: str, arguments: Json) -> Turn:
    if name == SEARCH:
        if arguments.keys() != {"question"} or not isinstance(arguments["question"], str):
            raise MessageError(f"{SEARCH} takes one argument, question, which is text.")
        question = desk.masked(checked(arguments["question"]))
        return Turn(question, [AskDocuments(question=question)])
    if not (tool := tools.get(name)):
        raise MessageError(
            f"There is no tool {name[:MAX_LENGTH]!r} at present. There are: {', '.join([*tools, SEARCH])}."
        )
    if unknown := arguments.keys() - tool.parameters.keys():
        raise MessageError(f"{name} has no argument {min(unknown)[:MAX_LENGTH]!r}.")
    given = {
        key: _given(desk, tool.parameters[key], value) for key, value in arguments.items() if value not in (None, [])
    }
    if missing := tool.missing(given):
        needs = (" or ".join(tool.one_of) if each in tool.one_of else each for each in missing)
        raise MessageError(f"{name} needs {', '.join(needs)}.")
    values = "; ".join(f"{spoken(key)} {', '.join(item.words for item in items)}" for key, items in given.items())
    need = next(need.name for need in NEEDS.values() if need.tools == (name,))
    return Turn(f"{spoken(name)}: {values}", [Start(need=need, edits=[e for edits in given.values() for e in edits])])


def _given(desk: Desk, parameter: Parameter, value: object) -> list[SetSlot]:
    """Stricter than reading a customer: each text must hold exactly one value."""
    items, reader, given = value if parameter.many else [value], parameter.reader, []
    fault = f"{parameter.name} can't be read. It must be {'a list of texts' if parameter.many else 'text'}"
    refusal = MessageError(f"{fault}: {HINTS[parameter.name].lower()}.")
    if not (reader and isinstance(items, list) and len(items) <= MAX_ITEMS):
        raise refusal
    for item in items:
        if not (isinstance(item, str) and item.strip() and len(item) <= MAX_LENGTH) or re.match(r"\s*[-−]", item):
            raise refusal
        words = desk.masked(checked(item))
        found = candidates(words, [reader])
        found = [mention for mention in found if not mention.tentative] or found
        readable = {mention.value: mention for mention in found if mention.value is not None}
        if len(readable) != 1:
            raise refusal
        ((read, mention),) = readable.items()
        given.append(SetSlot(slot=parameter.name, value=read, words=words, note=mention.note))
    return given
