"""Ingest: load the company's tables and documents, and report what changed."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from knowledge import ingest as knowledge
from knowledge.embedder import Embedder, Progress
from parceldesk.carrier.company_file import read_company
from parceldesk.carrier.store import is_loaded, load_store
from parceldesk.console import progress, say
from parceldesk.errors import OperatorError, SourceError
from parceldesk.records.database import RECORDS, open_database
from parceldesk.settings import Settings

DEMO = Path(__file__).with_name("demo")
LISTED = 20
Watch = Callable[[str, str], AbstractContextManager[Progress]]


@dataclass(frozen=True)
class Outcome:
    lines: list[str]
    refused: bool

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome([*self.lines, *other.lines], self.refused or other.refused)


def prepare_folders(settings: Settings) -> None:
    """Copy the demo out on first use, so that it can be edited, and make the home folder."""
    folder = settings.company_folder
    if settings.is_demo:
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                draft = shutil.copytree(DEMO, folder.with_suffix(".draft"), dirs_exist_ok=True)
                draft.replace(folder)
    elif not folder.is_dir():
        raise OperatorError(
            f"PARCELDESK_COMPANY={folder} is not a folder. Name the company's folder, or unset it for the demo."
        )
    say(f"Company folder: {folder}")
    settings.home_folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def refuse_newer(settings: Settings) -> None:
    """Check all of the home's stores before changing any."""
    is_loaded(settings.store_path)
    with settings.index.current():
        if not settings.database and (settings.home_folder / RECORDS).exists():
            open_database(settings).dispose()


@contextmanager
def open_loader(settings: Settings) -> Iterator["Loader"]:
    refuse_newer(settings)
    if not (settings.database and settings.chroma):
        yield Loader(settings)
        return
    from parceldesk.sharing import Sharing  # noqa: PLC0415 - slow to import

    with closing(Sharing(settings)) as sharing:
        yield Loader(settings, sharing.ingesting, sharing.catch_up)


@dataclass(frozen=True)
class Loader:
    settings: Settings
    ingesting: Callable[[], AbstractContextManager[None]] = nullcontext
    catch_up: Callable[[], None] = lambda: None  # with another machine's ingest

    def ensure_tables(self) -> None:
        self.catch_up()
        if not is_loaded(self.settings.store_path):
            with self.ingesting():
                say(self._tables())

    def ensure_documents(self, embedder: Embedder) -> None:
        if not knowledge.is_built(self.settings.index, embedder):
            say("\n".join(self.documents(embedder).lines))

    def tables(self) -> Outcome:
        try:
            with self.ingesting():
                loaded = self._tables()
        except OperatorError as error:
            kept = " The tables from the last ingest still answer." if self.settings.store_path.exists() else ""
            return Outcome([f"Tables refused: {error}{kept}"], refused=True)
        if source := read_company(self.settings.company_folder).tracking_database:
            from parceldesk.carrier.sources.database import try_queries  # noqa: PLC0415 - slow to import

            try:
                try_queries(source)
            except OperatorError as error:  # an editor needn't hold the database's secret
                return Outcome([loaded, f"The tracking queries were not tried: {error}"], refused=False)
            except SourceError as error:
                return Outcome([loaded, f"Tracking won't work, as {error}"], refused=True)
        return Outcome([loaded], refused=False)

    def documents(self, embedder: Embedder, *, allow_empty: bool = False, watch: Watch = progress) -> Outcome:
        folder, index = self.settings.company_folder / "docs", self.settings.index
        with self.ingesting(), watch("Reading documents", " files") as read, watch("Embedding", " passages") as embed:
            report = knowledge.ingest(folder, index, embedder, allow_empty=allow_empty, reading=read, embedding=embed)
        return Outcome(_described(report), bool(report.refused))

    def _tables(self) -> str:
        path = self.settings.store_path
        with FileLock(path.with_suffix(".lock")):
            routes, shipments = load_store(self.settings.company_folder, path)
        return f"Tables: {routes:,} routes, " + ("live tracking" if shipments is None else f"{shipments:,} shipments")


def _described(report: knowledge.Report) -> list[str]:
    lists = {"added": report.added, "changed": report.changed, "removed": report.removed}
    lines = []
    for verb, names in lists.items():
        lines += [f"  {verb:8} {name}" for name in names[:LISTED]]
        if len(names) > LISTED:
            lines.append(f"  {verb:8} and {len(names) - LISTED:,} more")
    lines += [f"  refused  {name}: {cause}." for name, cause in report.refused.items()]
    counts = ", ".join(f"{len(names):,} {verb}" for verb, names in (lists | {"refused": list(report.refused)}).items())
    return [*lines, f"Documents: {counts}, {report.unchanged:,} unchanged; {report.embedded:,} passages embedded"]
