"""Every refusal is {"error": cause}, under a fitting status."""

import logging

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException

from knowledge.availability import UnavailableError
from parceldesk.causes import faults_of
from parceldesk.errors import MessageError, RateError, StorageError

log = logging.getLogger(__name__)


def refuse_clearly(api: FastAPI) -> None:
    for kind in (MessageError, RequestValidationError, HTTPException, SQLAlchemyError, UnavailableError, Exception):
        api.add_exception_handler(kind, _refusal)


def status_and_cause(error: BaseException) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        return 422, f"The request can't be read ({faults_of(error.errors())}). Send a JSON object, as application/json."
    if isinstance(error, MessageError):
        return {RateError: 429, StorageError: 503}.get(type(error), 422), str(error)
    log.error("A request failed: %s: %s", type(error).__name__, getattr(error, "orig", error))
    status = 503 if isinstance(error, SQLAlchemyError | UnavailableError) else 500
    return status, "The assistant isn't working. Please try again shortly."


async def _refusal(_: Request, error: Exception) -> JSONResponse:
    status, cause = status_and_cause(error)
    headers = {"Retry-After": str(error.seconds)} if isinstance(error, RateError) else getattr(error, "headers", None)
    return JSONResponse({"error": cause}, status, headers)
