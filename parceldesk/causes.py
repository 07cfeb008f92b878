"""Put an error in words for whoever must act on it."""

import sqlite3
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from knowledge.availability import UnavailableError
from knowledge.formats import DocumentError
from knowledge.indexing.index import NewerIndexError
from parceldesk.errors import MessageError, OperatorError
from parceldesk.setup.ollama.server import OLLAMA_ERRORS


def cause_of(error: Exception) -> str:
    """Return nothing for an error that is a fault of the code."""
    if isinstance(error, (OperatorError, MessageError, NewerIndexError, DocumentError)):
        return str(error)
    if isinstance(error, (UnavailableError, *OLLAMA_ERRORS)):
        return f"A server that is needed doesn't answer ({error}). Start it, then try again."
    if isinstance(error, (OSError, sqlite3.Error, SQLAlchemyError)) or type(error).__module__.startswith("chromadb"):
        cause = getattr(error, "orig", error)
        return f"{cause}. Check that the disk has room, and that Parceldesk's folders and database can be written."
    return ""


def faults_of(faults: Iterable[Mapping[str, Any]]) -> str:
    """Name what pydantic found wrong with a request, without repeating the request."""
    return "; ".join(
        ": ".join([*(ascii(part).strip("'")[:40] for part in fault["loc"]), fault["msg"]])
        for fault in islice(faults, 5)
    )
