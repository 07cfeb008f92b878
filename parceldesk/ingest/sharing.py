"""Hand an ingest to the other machines. Its vectors are on the Chroma server, and its two files go by PostgreSQL."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import select

from knowledge.availability import UnavailableError
from knowledge.files import replacing
from knowledge.indexing.index import PASSAGES
from parceldesk.carrier.sources.store import store_version
from parceldesk.records import Records
from parceldesk.records.schema import published
from parceldesk.settings import Settings

PART_BYTES = 8 * 2**20


class SupersededError(Exception):
    """A later ingest has replaced the file that was to be fetched."""


class Sharing:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._records = settings, Records(settings)
        self._home_lock = partial(FileLock, settings.home_folder / "sharing.lock")
        self._seen: dict[str, str] = {}

    def close(self) -> None:
        self._records.close()

    def catch_up(self) -> None:
        """While another thread is fetching or ingesting, this one goes on with what is here."""
        if self._published() != self._seen:
            with suppress(Timeout, SupersededError), self._home_lock(timeout=0):
                self._fetch()

    @contextmanager
    def ingesting(self) -> Iterator[None]:
        """One machine ingests at a time, and starts from the latest ingest of any."""
        with self._records.locks.held("ingest"), self._home_lock():
            self._fetch()
            yield
            known = self._published()
            for name, (version, path) in self._own().items():
                if version != known.get(name):
                    self._upload(name, version, path)

    def _published(self) -> dict[str, str]:
        with self._records.engine.connect() as database:
            firsts = select(published.c.name, published.c.version).where(published.c.part == 0)
            return {name: version for name, version in database.execute(firsts)}  # noqa: C416 - rows aren't pairs

    def _own(self) -> dict[str, tuple[str, Path]]:
        own, tables = {}, self._settings.store_path
        if tables.exists():
            own["tables"] = store_version(tables), tables
        if folder := self._settings.index.current_folder():
            own["index"] = folder.name, folder / PASSAGES
        return own

    def _upload(self, name: str, version: str, path: Path) -> None:
        with self._records.engine.begin() as database, path.open("rb") as file:
            database.execute(published.delete().where(published.c.name == name))
            for part, body in enumerate(iter(partial(file.read, PART_BYTES), b"")):
                database.execute(published.insert(), {"name": name, "part": part, "version": version, "body": body})

    def _fetch(self) -> None:
        own, latest, index = self._own(), self._published(), self._settings.index
        for name, version in latest.items():
            if name in own and own[name][0] == version:
                continue
            path = self._settings.store_path if name == "tables" else index.root / version / PASSAGES
            self._download(name, version, path)
            if name == "index":
                previous = index.current_folder()
                index.publish(path.parent)
                with suppress(UnavailableError):  # the next time will do
                    index.prune(path.parent, previous)
        self._seen = latest

    def _download(self, name: str, version: str, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        parts = select(published.c.body).filter_by(name=name, version=version).order_by(published.c.part)
        with replacing(path) as draft, self._records.engine.connect() as database, draft.open("wb") as file:
            with closing(database.scalars(parts, execution_options={"yield_per": 1})) as bodies:
                file.writelines(bodies)
            if not file.tell():
                raise SupersededError
