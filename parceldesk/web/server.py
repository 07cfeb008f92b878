"""Serve the page."""

import os
import socket
import sys
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from threading import Timer
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from streamlit.web.bootstrap import load_config_options

from parceldesk.console import say
from parceldesk.errors import OperatorError
from parceldesk.settings import read_settings
from parceldesk.startup import open_desk
from parceldesk.web import site
from parceldesk.web.visitors import Visitors

HERE = Path(__file__).parent
CONFIG = tomllib.loads((HERE / "streamlit.toml").read_text("utf-8"))
HOST = CONFIG["server.address"]


def serve(port: int, *, browser: bool) -> None:
    try:  # before set-up, which can take minutes
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise OperatorError(
            f"Port {port} can't be used ({error.strerror.partition(' (')[0] if error.strerror else error}). "
            f"Stop what is using it, or run `parceldesk serve --port {port % 65535 + 1}`."
        ) from None
    address = f"http://{HOST}:{port}"

    def announce() -> None:
        say(f"The chat is open at {address} (Ctrl-C stops it)")
        if browser and sys.stderr.isatty():
            Timer(0.5, _open_browser, [address]).start()

    st.App(**_options(announce)).run(config=CONFIG | {"server.port": port})


def app_options() -> dict[str, Any]:
    """The arguments of `st.App`, for a server that Streamlit starts."""
    given = {name: st.get_option(name) for name in ("server.address", "server.port") if st.get_option(name)}
    load_config_options(CONFIG | given)
    try:
        return _options(lambda: None)
    except OperatorError as error:
        sys.exit(f"Error: {error}")


def _options(announce: Callable[[], None]) -> dict[str, Any]:
    settings, stack = read_settings(), ExitStack()
    site.open_site(stack.enter_context(open_desk(settings)), settings)

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        with stack:
            announce()
            yield

    middleware = [Middleware(TrustedHostMiddleware, allowed_hosts=settings.host_names), Middleware(Visitors)]
    return {"script_path": HERE / "script" / "main.py", "lifespan": lifespan, "middleware": middleware}


def _open_browser(address: str) -> None:
    # With no screen, webbrowser would start a text browser over the server's output.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        webbrowser.open(address)
