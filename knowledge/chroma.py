"""Reach Chroma, in a folder or on a server. It is imported late: an ingest that changes nothing never needs it."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from knowledge.live import UnavailableError

SERVER_SECONDS = 15


def open_chroma(place: Path | str) -> Any:
    import chromadb  # noqa: PLC0415

    settings = chromadb.config.Settings(anonymized_telemetry=False, _env_file=None)
    if isinstance(place, Path):
        return chromadb.PersistentClient(place, settings)
    try:
        client: Any = chromadb.HttpClient(place, settings=settings)
    except ValueError as error:
        raise UnavailableError(f"the Chroma server can't be reached: {error}") from None
    client._server._session.timeout = SERVER_SECONDS  # it has no setting for this, and would wait for ever
    return client


def drop_collection(server: str, name: str) -> None:
    from chromadb.errors import NotFoundError  # noqa: PLC0415

    with closing(open_chroma(server)) as client, suppress(NotFoundError):
        client.delete_collection(name)
