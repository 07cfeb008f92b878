"""The routes that sign staff in and out."""

from urllib.parse import parse_qs

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from parceldesk.errors import RateError
from parceldesk.staff.access import PASS_SECONDS
from parceldesk.web.cards import draw
from parceldesk.web.site import Site
from parceldesk.web.visitors import CLIENT_HEADER

STAFF_COOKIE = "parceldesk_staff"


def sign_in_form(status: int, notice: str = "") -> Response:
    return HTMLResponse(draw("sign_in", notice=notice), status, {"Cache-Control": "no-store"})


def sign_in_routes(site: Site) -> list[Route]:
    async def sign_in(request: Request) -> Response:
        sent = (await request.body()).decode(errors="replace") or request.url.query
        if not (offered := parse_qs(sent).get("secret")):
            return RedirectResponse("/inbox", 303)
        try:
            site.messages.require(request.headers[CLIENT_HEADER])
        except RateError as error:
            return sign_in_form(429, str(error))
        if not (staff_pass := await run_in_threadpool(site.access.pass_for, offered[0].strip())):
            return sign_in_form(403, "That secret is wrong, or has been replaced.")
        response = RedirectResponse("/inbox", 303)
        response.set_cookie(STAFF_COOKIE, staff_pass, PASS_SECONDS, httponly=True, secure=request.url.scheme == "https")
        return response

    def sign_out(_: Request) -> Response:
        response = sign_in_form(200, "You are signed out.")
        response.delete_cookie(STAFF_COOKIE)
        return response

    return [
        Route("/staff", sign_in),
        Route("/staff/sign-in", sign_in, methods=["GET", "POST"], max_body_size=4096),
        Route("/staff/sign-out", sign_out),
    ]
