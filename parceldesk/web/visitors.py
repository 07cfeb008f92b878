"""Know a visitor again after a reload, by a cookie. An id in the address would leak with a shared link."""

import re
from collections.abc import Mapping

import streamlit as st
from starlette.requests import HTTPConnection

from parceldesk.records.visitors import new_id

COOKIE = "parceldesk_visitor"
CLIENT_HEADER = "x-parceldesk-client"  # set by the gate, as Streamlit hides some addresses from a page
LIFETIME_SECONDS = 90 * 24 * 3600
ID = r"^[A-Za-z0-9_-]{43}$"


def visitor_cookie(request: HTTPConnection) -> str:
    """It is sent with every page, so that it lasts from the latest visit."""
    cookie = f"{COOKIE}={_visitor(request.cookies) or new_id()}; Max-Age={LIFETIME_SECONDS}; Path=/; HttpOnly"
    if request.headers.get("sec-fetch-dest") == "iframe":  # the only kind that another site's frame may keep
        return f"{cookie}; SameSite=None; Secure; Partitioned"
    return f"{cookie}; SameSite=Lax" + "; Secure" * (request.url.scheme == "https")


def current_visitor() -> str:
    """Where cookies are blocked, the conversation lasts until the page is reloaded."""
    return _visitor(st.context.cookies) or str(st.session_state.setdefault("visitor", new_id()))


def current_client() -> str:
    return st.context.headers.get(CLIENT_HEADER, "")


def _visitor(cookies: Mapping[str, str]) -> str:
    return visitor if re.fullmatch(ID, visitor := cookies.get(COOKIE, "")) else ""
