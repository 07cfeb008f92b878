"""Ingest: load the company's tables and documents, and report what changed."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial

from filelock import FileLock

from knowledge.embedder import Embedder, Progress
from knowledge.indexing.ingest import Report, ingest, is_built
from parceldesk.carrier.domain.tariff import Situation, Stage
from parceldesk.carrier.files.company import read_company
from parceldesk.carrier.sources.store import Loaded, Propose, is_loaded, load_store
from parceldesk.console import notify, progress
from parceldesk.errors import OperatorError, SourceError
from parceldesk.settings import Settings
from parceldesk.setup.folders import prepare_folders

LISTED = 20
Watch = Callable[[str, str], AbstractContextManager[Progress]]


@dataclass(frozen=True)
class IngestResult:
    lines: list[str]
    refused: bool

    def __add__(self, other: "IngestResult") -> "IngestResult":
        return IngestResult([*self.lines, *other.lines], self.refused or other.refused)


@contextmanager
def open_loader(settings: Settings) -> Iterator["Loader"]:
    prepare_folders(settings)
    propose = partial(_proposed, settings)
    if not (settings.database and settings.chroma):
        yield Loader(settings, propose=propose)
        return
    from parceldesk.ingest.sharing import Sharing  # noqa: PLC0415 - slow to import

    with closing(Sharing(settings)) as sharing:
        yield Loader(settings, sharing.ingesting, sharing.catch_up, propose)


def _proposed(settings: Settings, stages: dict[str, Stage]) -> dict[str, Situation]:
    # Slow to import, and needed only for statuses that have no situation.
    from parceldesk.carrier.scans import propose_situations  # noqa: PLC0415
    from parceldesk.setup.tagger import load_tagger  # noqa: PLC0415

    return propose_situations(load_tagger(settings.cache), stages)


@dataclass(frozen=True)
class Loader:
    settings: Settings
    ingesting: Callable[[], AbstractContextManager[None]] = nullcontext
    catch_up: Callable[[], None] = lambda: None  # with another machine's ingest
    propose: Propose | None = None  # a situation for each status that has none

    def ensure_tables(self) -> None:
        self.catch_up()
        if not is_loaded(self.settings.store_path):
            with self.ingesting():
                if not is_loaded(self.settings.store_path):  # another machine may have loaded them meanwhile
                    notify("\n".join(self._tables()))

    def ensure_documents(self, embedder: Embedder) -> None:
        if not is_built(self.settings.index, embedder):
            notify("\n".join(self.ingest_documents(embedder).lines))

    def ingest_tables(self) -> IngestResult:
        try:
            with self.ingesting():
                loaded = self._tables()
        except OperatorError as error:
            kept = " The tables from the last ingest still answer." if self.settings.store_path.exists() else ""
            return IngestResult([f"Tables refused: {error}{kept}"], refused=True)
        if source := read_company(self.settings.company_folder).tracking_database:
            from parceldesk.carrier.sources.database import try_queries  # noqa: PLC0415 - slow to import

            try:
                try_queries(source)
            except OperatorError as error:  # an editor needn't hold the database's secret
                return IngestResult([*loaded, f"The tracking queries were not tried: {error}"], refused=False)
            except SourceError as error:
                return IngestResult([*loaded, f"Tracking won't work, as {error}"], refused=True)
        return IngestResult(loaded, refused=False)

    def ingest_documents(
        self, embedder: Embedder, *, allow_empty: bool = False, watch: Watch = progress
    ) -> IngestResult:
        folder, index = self.settings.docs_folder, self.settings.index
        with self.ingesting(), watch("Reading documents", " files") as read, watch("Embedding", " passages") as embed:
            report = ingest(folder, index, embedder, allow_empty=allow_empty, reading=read, embedding=embed)
        return IngestResult(_described(report), bool(report.refused))

    def _tables(self) -> list[str]:
        path = self.settings.store_path
        with FileLock(path.with_suffix(".lock")):
            loaded = load_store(self.settings.company_folder, path, self.propose)
        unused = [f"  unused   {file}: {', '.join(columns)}" for file, columns in loaded.unused_columns.items()]
        if unused:
            unused.append("  Parceldesk doesn't read those columns. If it should, check their spelling.")
        parcels = "live tracking" if loaded.shipments is None else f"{loaded.shipments:,} shipments"
        return [*unused, *_situations(loaded), f"Tables: {len(loaded.tariff.routes):,} routes, {parcels}"]


def _situations(loaded: Loaded) -> list[str]:
    tariff = loaded.tariff
    lines = [f"  proposed {status}: {situation}" for status, situation in loaded.proposed.items()]
    lines += [f"  empty    {status}: no situation" for status in tariff.stages if status not in tariff.situations]
    if lines:
        lines.append("  To set these yourself, add a situation column to statuses.csv, and fill it in.")
    return lines


def _described(report: Report) -> list[str]:
    lists = {"added": report.added, "changed": report.changed, "removed": report.removed}
    lines = []
    for verb, names in lists.items():
        lines += [f"  {verb:8} {name}" for name in names[:LISTED]]
        if len(names) > LISTED:
            lines.append(f"  {verb:8} and {len(names) - LISTED:,} more")
    lines += [f"  refused  {name}: {cause}." for name, cause in report.refused.items()]
    counts = ", ".join(f"{len(names):,} {verb}" for verb, names in (lists | {"refused": list(report.refused)}).items())
    return [*lines, f"Documents: {counts}, {report.unchanged:,} unchanged; {report.embedded:,} passages embedded"]
