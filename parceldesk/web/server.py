"""Serve the pages and the API on one port."""

import os
import socket
import sys
import tomllib
import webbrowser
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from threading import Timer
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import FileResponse
from starlette.routing import Mount, Route
from streamlit.web.bootstrap import load_config_options

from parceldesk.carrier.domain.company import Company
from parceldesk.console import notify
from parceldesk.errors import OperatorError
from parceldesk.settings import read_settings, with_secrets
from parceldesk.setup.startup import open_desk
from parceldesk.web.api import make_api
from parceldesk.web.gate import Gate
from parceldesk.web.sign_in import sign_in_routes
from parceldesk.web.site import Site, open_site

HERE = Path(__file__).parent
CONFIG = tomllib.loads((HERE / "streamlit.toml").read_text("utf-8"))


def serve(host: str, port: int, *, browser: bool) -> None:
    try:  # before set-up, which can take minutes
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise OperatorError(
            f"Port {port} of {host} can't be used ({(error.strerror or str(error)).partition(' (')[0]}). "
            f"Stop what is using it, or run `parceldesk serve --port {port % 65535 + 1}`."
        ) from None
    st.App(**_options(host, port, browser=browser)).run(config=CONFIG | {"server.address": host, "server.port": port})


def app_options() -> dict[str, Any]:
    """The arguments of `st.App`, for a server that Streamlit starts."""
    given = {name: st.get_option(name) for name in ("server.address", "server.port") if st.get_option(name)}
    load_config_options(CONFIG | given)
    try:
        return _options(st.get_option("server.address"), st.get_option("server.port"), browser=False)
    except OperatorError as error:
        sys.exit(f"Error: {error}")


def _options(host: str, port: int, *, browser: bool) -> dict[str, Any]:
    settings, stack = read_settings(), ExitStack()
    site = open_site(stack.enter_context(open_desk(settings)))
    _warn_of_unset_secrets(site.desk.store.tariff().company)
    host = "127.0.0.1" if host in ("0.0.0.0", "::") else host
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        with stack:
            _announce(site, address)
            if browser and sys.stderr.isatty():
                Timer(0.5, _open_browser, [address]).start()
            yield

    routes = [
        Mount("/api", make_api(site)),
        Route("/embed.js", lambda _: FileResponse(HERE / "embed.js", media_type="text/javascript")),
        *sign_in_routes(site),
    ]
    middleware = [Middleware(TrustedHostMiddleware, [*settings.host_names, host]), Middleware(Gate, site)]
    return {"script_path": HERE / "script/main.py", "lifespan": lifespan, "routes": routes, "middleware": middleware}


def _warn_of_unset_secrets(company: Company) -> None:
    try:
        with_secrets(repr([company.tracking_database, company.tracking_api, company.price_api]))
    except OperatorError as error:
        notify(f"{error} Its lookups will fail until you set it and restart.")


def _announce(site: Site, address: str) -> None:
    notify(f"The chat is open at {address} (Ctrl-C stops it)")
    with site.desk.records.locks.held("set-up"):
        if site.access.secret():  # printed once, so that it isn't in every log
            notify(f"Staff sign in at {address}/staff (`parceldesk staff` prints a link with the secret)")
        else:
            site.access.renew()
            notify(f"Staff sign in with this link. Keep it from customers:\n  {site.access.link(address)}")


def _open_browser(address: str) -> None:
    # With no screen, webbrowser would start a text browser over the server's output.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        webbrowser.open(address)
