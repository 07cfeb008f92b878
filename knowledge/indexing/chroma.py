"""Reach Chroma, in a folder or on a server. It is imported late: an ingest that changes nothing never needs it."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import httpx

from knowledge.availability import UnavailableError

SERVER_SECONDS = 15


def open_chroma(place: Path | str) -> Any:
    import chromadb  # noqa: PLC0415

    settings = chromadb.config.Settings(anonymized_telemetry=False, _env_file=None)
    if isinstance(place, Path):
        return chromadb.PersistentClient(place, settings)
    try:  # its client has no setting for a deadline, and would wait for ever, even as it is made
        httpx.get(f"{place.rstrip('/')}/api/v2/heartbeat", timeout=SERVER_SECONDS)
        client: Any = chromadb.HttpClient(place, settings=settings)
    except (ValueError, httpx.HTTPError) as error:
        raise UnavailableError(f"the Chroma server can't be reached: {error}") from None
    client._server._session.timeout = SERVER_SECONDS
    return client


def is_lost(server: str, name: str) -> bool:
    """Whether the server lacks a collection. One that is away may well have it."""
    with suppress(UnavailableError, httpx.HTTPError), closing(open_chroma(server)) as client:
        return all(collection.name != name for collection in client.list_collections())
    return False


def drop_collection(server: str, name: str) -> None:
    from chromadb.errors import NotFoundError  # noqa: PLC0415

    try:
        with closing(open_chroma(server)) as client, suppress(NotFoundError):
            client.delete_collection(name)
    except httpx.HTTPError as error:
        raise UnavailableError(f"the Chroma server can't be reached: {error}") from None
