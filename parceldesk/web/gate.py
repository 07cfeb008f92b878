"""What every request passes: who may ask for it, and which sites may frame the answer."""

from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from parceldesk.web.rates import client_of
from parceldesk.web.sign_in import STAFF_COOKIE, sign_in_form
from parceldesk.web.site import Site
from parceldesk.web.staff import PAGES
from parceldesk.web.visitors import CLIENT_HEADER, visitor_cookie

# Streamlit's own routes would take uploads from anyone, and show its memory.
FOR_STAFF = {*PAGES, "upload_file", "metrics"}


class Gate:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        MutableHeaders(scope=scope)[CLIENT_HEADER] = client_of(scope["client"][0] if scope.get("client") else "")
        request = HTTPConnection(scope)
        if scope["type"] == "websocket":
            origin = request.headers.get("origin")
            is_foreign = origin and urlsplit(origin).netloc != request.headers.get("host")
            return await (WebSocketClose(1008) if is_foreign else self._app)(scope, receive, send)
        for_staff = scope["path"].strip("/").removeprefix("_stcore/").partition("/")[0] in FOR_STAFF
        framers = [] if for_staff else self._site.settings.origins

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = " ".join(["frame-ancestors 'self'", *framers])
                headers["Referrer-Policy"] = "same-origin"
                headers["X-Content-Type-Options"] = "nosniff"
                is_page = headers.get("content-type", "").startswith("text/html") or scope["path"] == "/"
                if is_page:
                    headers.append("Set-Cookie", visitor_cookie(request))
            await send(message)

        staff_pass = request.cookies.get(STAFF_COOKIE, "")
        is_barred = for_staff and not await run_in_threadpool(self._site.access.admits, staff_pass)
        return await (sign_in_form(403) if is_barred else self._app)(scope, receive, send_with_headers)
