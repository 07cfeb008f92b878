"""MCP over HTTP, under the same limits as the rest of the API."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING, Any

from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from graph.replies.reply import Reply
from graph.turn import Turn
from parceldesk.web.site import Site
from parceldesk.web.visitors import CLIENT_HEADER

if TYPE_CHECKING:
    from parceldesk.mcp.server import Asker


class McpRoute:
    def __init__(self, site: Site) -> None:
        self._site = site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Nothing is kept between requests, so any process can take the next one."""
        await run_in_threadpool(import_module, "parceldesk.mcp.server")  # slow to import, and seldom wanted
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager  # noqa: PLC0415

        from parceldesk.mcp.server import mcp_server  # noqa: PLC0415

        server = mcp_server(self._site.desk, self._take_turn)
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    async def _take_turn(self, asker: "Asker", thread: str, turn: Turn) -> Reply:
        request: Any = asker.request
        self._site.messages.require(client := request.headers[CLIENT_HEADER])
        return await asyncio.wrap_future(self._site.send(client, thread, turn).reply)
