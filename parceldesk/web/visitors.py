"""Know a visitor again after a reload, by a cookie. An id in the address would leak with a shared link."""

import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "parceldesk_visitor"
LIFETIME_SECONDS = 30 * 24 * 3600
ID_LENGTH = 43


class Visitors:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = "frame-ancestors 'self'"
                is_page = headers.get("content-type", "").startswith("text/html") or scope["path"] == "/"
                if is_page and len(HTTPConnection(scope).cookies.get(COOKIE, "")) != ID_LENGTH:
                    secure = "; Secure" if scope["scheme"] == "https" else ""
                    attributes = f"Max-Age={LIFETIME_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"
                    headers.append("Set-Cookie", f"{COOKIE}={secrets.token_urlsafe(32)}; {attributes}")
            await send(message)

        await self._app(scope, receive, send_with_headers)


def current_visitor() -> str:
    """Where cookies are blocked, the conversation lasts until the page is reloaded."""
    if len(visitor := st.context.cookies.get(COOKIE, "")) == ID_LENGTH:
        return visitor
    return str(st.session_state.setdefault("visitor", secrets.token_urlsafe(32)))
