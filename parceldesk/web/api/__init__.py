"""The HTTP API. A thread id travels in a request's body, which keeps it out of proxies' logs."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.cors import CORSMiddleware
from fastapi.sse import EventSourceResponse, format_sse_event
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from graph.state import Json
from graph.turn import Turn
from parceldesk.messages import checked
from parceldesk.records.visitors import new_id
from parceldesk.web.api.health import health_of
from parceldesk.web.api.mcp_route import McpRoute
from parceldesk.web.api.refusals import refuse_clearly, status_and_cause
from parceldesk.web.api.shapes import Answer, Conversation, Exchange, Feedback, Health, History, Message, Refusal
from parceldesk.web.site import Pending, Site, current_site
from parceldesk.web.visitors import CLIENT_HEADER

MAX_BODY = 65_536
HISTORY = 200
RATINGS = {"up": 1, "down": -1, "none": 0}


async def _counted(request: Request) -> str:
    current_site().messages.require(client := request.headers[CLIENT_HEADER])
    return client


Client = Annotated[str, Depends(_counted)]


def make_api(site: Site) -> FastAPI:
    refusals: dict[int | str, Any] = {kind: {"model": Refusal, "description": "Refused"} for kind in ("4XX", "5XX")}
    # FastAPI's own pages of documentation load scripts from another site.
    api = FastAPI(title="Parceldesk", version="1", docs_url=None, redoc_url=None, responses=refusals)
    api.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY)
    api.add_middleware(
        CORSMiddleware,
        allow_origins=site.settings.origins,
        allow_methods=["GET", "POST"],
        expose_headers=["Retry-After"],
    )
    refuse_clearly(api)
    records = site.desk.records

    def thread_of(key: str) -> str:
        if not (key.isascii() and key.isprintable() and (thread := records.visitors.thread_of(key))):
            raise HTTPException(404, "There is no such thread. Leave thread out to start one.")
        return thread

    def send(client: str, sent: Message, changed: Callable[[], object] = lambda: None) -> tuple[str, Pending]:
        checked(sent.message)
        key = sent.thread or new_id()
        thread = thread_of(key) if sent.thread else records.visitors.start_thread(key)
        return key, site.send(client, thread, Turn(sent.message), changed)

    @api.post("/chat", response_model=Answer)
    async def chat(sent: Message, client: Client) -> Json:
        """Answer a message. Without `thread`, it starts a conversation."""
        key, pending = await run_in_threadpool(send, client, sent)
        return (await asyncio.wrap_future(pending.reply)).public() | {"thread": key}

    @api.post("/chat/stream", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
    async def stream(sent: Message, client: Client) -> Response:
        """Answer in server-sent events: `step` for each node, `text` as a written answer grows, then `reply`."""
        loop, changed = asyncio.get_running_loop(), asyncio.Event()
        key, pending = await run_in_threadpool(send, client, sent, lambda: loop.call_soon_threadsafe(changed.set))
        pending.reply.add_done_callback(lambda _: loop.call_soon_threadsafe(changed.set))
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return EventSourceResponse(_events(key, pending, changed), headers=headers)

    @api.post("/history")
    def history(sent: Conversation, _: Client) -> History:
        """The conversation's last 200 turns, with any replies from staff."""
        thread = thread_of(sent.thread)
        turns = [
            Exchange(
                trace=turn.id,
                at=turn.at,
                message=turn.message,
                text=turn.reply["text"],
                by="staff" if turn.outcome == "staff" else "assistant",
            )
            for turn in records.turns.conversation(thread, HISTORY)
        ]
        return History(turns=turns, ticket=ticket.id if (ticket := records.tickets.open_in(thread)) else None)

    @api.post("/feedback", status_code=204)
    def feedback(sent: Feedback, _: Client) -> None:
        """Rate a reply."""
        if not records.rate(thread_of(sent.thread), sent.trace, RATINGS[sent.rating]):
            raise HTTPException(404, "This thread has no reply with that trace.")

    @api.post("/forget", status_code=204)
    def forget(sent: Conversation, _: Client) -> None:
        """Delete the conversation, with its traces and tickets."""
        thread_of(sent.thread)
        site.forget(sent.thread)

    @api.get("/health")
    def health(response: Response) -> Health:
        """While `degraded`, the models or the index are away, but tracking and tickets work. `down` has status 503."""
        state: Health = health_of(site)
        response.status_code = 200 if state.records else 503
        return state

    api.router.add_route("/mcp", McpRoute(site), methods=["POST"], include_in_schema=False)  # type: ignore[arg-type]
    return api


async def _events(key: str, pending: Pending, changed: asyncio.Event) -> AsyncIterator[bytes]:
    def event(name: str, data: Json) -> bytes:
        return format_sse_event(event=name, data_str=json.dumps(data))

    steps, text, is_done = 0, "", False
    while not is_done:
        await changed.wait()
        changed.clear()
        is_done = pending.reply.done()
        for node in pending.steps[steps:]:
            steps += 1
            yield event("step", {"node": node})
        if text != pending.text:
            yield event("text", {"text": (text := pending.text)})
    if error := pending.reply.exception():
        yield event("error", {"error": status_and_cause(error)[1]})
    else:
        yield event("reply", pending.reply.result().public() | {"thread": key})
