"""Make tools of an MCP server's."""

import json
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

from graph.tool import Parameter, Tool, spoken
from graph.values import Choice, Kind, Number, Text
from parceldesk.carrier.domain.company import McpServer
from parceldesk.console import notify
from parceldesk.errors import OperatorError, SourceError
from parceldesk.settings import with_secrets

KINDS: dict[str, Kind] = {
    "string": Text(),
    "integer": Number(whole=True),
    "number": Number(),
    "boolean": Choice((True, False)),
}
CONNECT_SECONDS = 30


@contextmanager
def server_tools(servers: Mapping[str, McpServer], folder: Path) -> Iterator[list[Tool]]:
    with start_blocking_portal() as portal:
        connections = {name: Connection(server, folder, portal) for name, server in servers.items()}
        try:
            yield [tool for name, connection in connections.items() for tool in _tools(name, connection)]
        finally:
            portal.call(portal.stop, True)


class Connection:
    """One session with a server. After a failure the next call opens another, so the server may be restarted."""

    def __init__(self, server: McpServer, folder: Path, portal: BlockingPortal) -> None:
        self.server, self._folder, self._portal = server, folder, portal
        self._session: tuple[Client, anyio.Event] | None = None
        self._opening = anyio.Lock()

    def listed(self) -> list[types.Tool]:
        async def pages() -> list[types.Tool]:
            async with self._client(CONNECT_SECONDS) as client:
                page = await client.list_tools()
                tools = list(page.tools)
                while page.next_cursor:
                    page = await client.list_tools(cursor=page.next_cursor)
                    tools += page.tools
                return tools

        return self._portal.call(pages)

    def call(self, name: str, arguments: dict[str, Any]) -> object:
        async def call() -> types.CallToolResult:
            async with self._client(self.server.seconds) as client:
                return await client.call_tool(name, arguments)

        result = self._portal.call(call)
        text = "\n".join(part.text for part in result.content if isinstance(part, types.TextContent))
        if result.is_error:
            raise SourceError(f"the MCP server reported an error: {text[:200]}")
        if isinstance(data := result.structured_content, dict):
            return data["result"] if data.keys() == {"result"} else data
        with suppress(ValueError):
            return json.loads(text)
        return text or None

    @asynccontextmanager
    async def _client(self, seconds: float) -> AsyncIterator[Client]:
        session = None
        try:
            with anyio.fail_after(seconds):
                async with self._opening:
                    session = self._session = self._session or await self._open()
                yield session[0]
        except Exception:
            if session and session is self._session:
                session[1].set()
                self._session = None
            raise

    async def _open(self) -> tuple[Client, anyio.Event]:
        """A client must be closed by the task that opened it, so each has a task of its own."""
        closing, (send, receive) = anyio.Event(), anyio.create_memory_object_stream[Client | Exception](2)

        async def hold() -> None:
            with send:
                try:
                    async with AsyncExitStack() as stack:
                        await send.send(await stack.enter_async_context(Client(await self._transport(stack))))
                        await closing.wait()
                except Exception as error:
                    with suppress(anyio.BrokenResourceError):
                        await send.send(error)

        await anyio.to_thread.run_sync(self._portal.start_task_soon, hold)
        with receive:
            if isinstance(opened := await receive.receive(), Exception):
                raise opened
        return opened, closing

    async def _transport(self, stack: AsyncExitStack) -> Any:
        server = self.server
        if server.command:
            program, *arguments = map(with_secrets, server.command)
            return StdioServerParameters(command=program, args=arguments, env=_filled(server.env), cwd=self._folder)
        http = httpx2.AsyncClient(headers=_filled(server.headers), timeout=CONNECT_SECONDS)
        return streamable_http_client(with_secrets(server.url), http_client=await stack.enter_async_context(http))


def _filled(settings: Mapping[str, str] | None) -> dict[str, str]:
    return {name: with_secrets(value) for name, value in (settings or {}).items()}


def _tools(name: str, connection: Connection) -> Iterator[Tool]:
    server = connection.server
    try:
        listed = connection.listed()
    except Exception as error:  # tracking and prices must not wait for an extra
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        notify(f"The MCP server {name} gave no tools ({type(error).__name__}: {error}). Mend it, then restart.")
        return
    if unknown := {*server.only, *server.read_only} - {each.name for each in listed}:
        raise OperatorError(f"The MCP server {name} has no tool named {min(unknown)}. Mend company.toml.")
    for each in (each for each in listed if not server.only or each.name in server.only):
        parameters = _parameters(each.input_schema)
        if unreadable := set(each.input_schema.get("required", [])) - parameters.keys():
            notify(
                f"{name}'s tool {each.name} is left out: its {min(unreadable)} is not a plain value or a list of them."
            )
            continue
        yield Tool(
            each.name,
            " ".join((each.description or spoken(each.name)).strip().split("\n\n")[0].split())[:300],
            lambda _name=each.name, /, **arguments: connection.call(_name, arguments),
            parameters,
            read_only=each.name in server.read_only or bool(each.annotations and each.annotations.read_only_hint),
            seconds=server.seconds,
            is_silent=True,
        )


def _parameters(schema: dict[str, Any]) -> dict[str, Parameter]:
    def resolved(field: dict[str, Any]) -> dict[str, Any]:
        field = next((option for option in field.get("anyOf", []) if option.get("type") != "null"), field)
        return dict(schema.get("$defs", {}).get(field.get("$ref", "").rpartition("/")[2], field))

    parameters = {}
    for name, declared in schema.get("properties", {}).items():
        field = resolved(declared)
        if many := field.get("type") == "array":
            field = resolved(field.get("items", {}))
        plain = field["type"][0] if isinstance(field.get("type"), list) else field.get("type", "")
        if kind := Choice(field["enum"]) if "enum" in field else KINDS.get(plain):
            parameters[name] = Parameter(
                name=name,
                kind=kind,
                ask=f"the {spoken(name)}",
                required=name in schema.get("required", []),
                many=many,
                default=declared.get("default"),
            )
    return parameters
