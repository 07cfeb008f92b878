"""Ingest: load the company's tables and documents, and report what changed."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from knowledge import ingest as knowledge
from knowledge.embedder import Embedder
from parceldesk.carrier.store import load_store
from parceldesk.console import progress, say
from parceldesk.errors import OperatorError
from parceldesk.settings import Settings

DEMO = Path(__file__).with_name("demo")
LISTED = 20


@dataclass(frozen=True)
class Outcome:
    lines: list[str]
    refused: bool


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


def load_tables(settings: Settings) -> str:
    with FileLock(settings.store_path.with_suffix(".lock")):
        routes, shipments = load_store(settings.company_folder, settings.store_path)
    return f"Tables: {routes:,} routes, " + ("live tracking" if shipments is None else f"{shipments:,} shipments")


def load_documents(settings: Settings, embedder: Embedder, *, allow_empty: bool = False) -> Outcome:
    with progress("Reading documents", " files") as reading, progress("Embedding", " passages") as embedding:
        report = knowledge.ingest(
            settings.company_folder / "docs",
            settings.index_folder,
            embedder,
            allow_empty=allow_empty,
            reading=reading,
            embedding=embedding,
        )
    lists = {"added": report.added, "changed": report.changed, "removed": report.removed}
    lines = []
    for verb, names in lists.items():
        lines += [f"  {verb:8} {name}" for name in names[:LISTED]]
        if len(names) > LISTED:
            lines.append(f"  {verb:8} and {len(names) - LISTED:,} more")
    lines += [f"  refused  {name}: {cause}." for name, cause in report.refused.items()]
    counts = ", ".join(f"{len(names):,} {verb}" for verb, names in (lists | {"refused": list(report.refused)}).items())
    lines.append(f"Documents: {counts}, {report.unchanged:,} unchanged; {report.embedded:,} passages embedded")
    return Outcome(lines, bool(report.refused))


def load_company(settings: Settings, embedder: Embedder, *, allow_empty: bool = False) -> Outcome:
    """A fault in the tables doesn't hold up the documents."""
    try:
        tables = Outcome([load_tables(settings)], refused=False)
    except OperatorError as error:
        kept = " The tables from the last ingest still answer." if settings.store_path.exists() else ""
        tables = Outcome([f"Tables refused: {error}{kept}"], refused=True)
    documents = load_documents(settings, embedder, allow_empty=allow_empty)
    return Outcome([*tables.lines, *documents.lines], tables.refused or documents.refused)
