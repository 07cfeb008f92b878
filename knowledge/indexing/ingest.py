"""Bring the index in line with a folder of documents."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from hashlib import file_digest
from pathlib import Path

from filelock import FileLock

from knowledge import formats
from knowledge.embedder import Embedder, Progress, silent
from knowledge.formats import DocumentError
from knowledge.indexing.index import Index
from knowledge.indexing.splitting import split
from knowledge.passages import Passage

SPLITTING = 1  # raise it when passages would come out differently, so that unchanged files are read again
REFUSED = "refused.json"
MAX_PASSAGES = 20_000
# What editors' programs leave beside a document: pictures, a saved page's parts, backups.
NOT_DOCUMENTS = {
    ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".css", ".js", ".woff", ".woff2",
    ".tmp", ".bak", ".db", ".ini",
}  # fmt: skip


@dataclass
class Report:
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    unchanged: int = 0
    embedded: int = 0


def documents(folder: Path) -> Iterator[tuple[str, Path]]:
    """Yield each document, and each folder that can't be entered, so that it is refused by name."""
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in parts) or path.name.endswith("~")
        is_entered = os.path.isdir(path) and not path.is_symlink() and os.access(path, os.R_OK | os.X_OK)  # noqa: PTH112
        if not (hidden or is_entered or path.suffix.lower() in NOT_DOCUMENTS):
            yield os.fsencode("/".join(parts)).decode(errors="replace"), path


def ingest(
    folder: Path,
    index: Index,
    embedder: Embedder,
    *,
    allow_empty: bool = False,
    reading: Progress = silent,
    embedding: Progress = silent,
) -> Report:
    report = Report()
    with FileLock(index.root / "ingest.lock"), index.current() as previous, ExitStack() as stack:
        # The next generation starts at the first change, and is published as this block ends.
        draft = cache(lambda: stack.enter_context(index.next_generation(previous)))
        known, present = previous.files() if previous else {}, dict(documents(folder))
        for done, (name, path) in enumerate(present.items(), 1):
            try:
                digest = digest_of(path, embedder)
                passages = None if digest == known.get(name) else read_passages(name, path, embedder)
            except DocumentError as error:
                report.refused[name] = f"{error}{'. Its last good version still answers' if name in known else ''}"
                continue
            if passages:
                draft().put(name, digest, passages)
                (report.changed if name in known else report.added).append(name)
            else:
                report.unchanged += 1
            reading(done, len(present))
        if known and not present and not allow_empty:
            report.refused[f"{folder.name}/"] = (
                "it is missing or empty, so the index was kept; to clear the index, add --allow-empty"
            )
        else:
            shut = tuple(f"{name}/" for name in report.refused)  # a folder that can't be read is not an empty one
            report.removed = sorted(name for name in known.keys() - present.keys() if not name.startswith(shut))
        for name in report.removed:
            draft().remove(name)
        if report.added or report.changed or report.removed or not previous or not previous.suits(embedder):
            report.embedded = draft().embed(embedder, previous, embedding)
    (index.root / REFUSED).write_text(json.dumps(report.refused), "utf-8")
    return report


def last_refused(index: Index) -> dict[str, str]:
    """Why the last ingest on this machine refused each file that it did."""
    try:
        return dict(json.loads((index.root / REFUSED).read_bytes()))
    except (OSError, ValueError):
        return {}


def is_built(index: Index, embedder: Embedder) -> bool:
    with index.current() as generation:
        return generation is not None and generation.suits(embedder)


def digest_of(path: Path, embedder: Embedder) -> str:
    try:
        if path.is_dir():
            raise DocumentError("it is a link to a folder, or a folder that can't be read; put its documents here")
        if not path.is_file():
            raise DocumentError("it is not a file, or it is a link to nothing; replace it with the document")
        formats.check_size(path)
        with path.open("rb") as file:
            return f"{SPLITTING} {embedder.token_limit} {file_digest(file, 'sha256').hexdigest()}"
    except OSError as error:
        raise DocumentError(f"it can't be opened ({error.strerror}); check its permissions") from error


def read_passages(name: str, path: Path, embedder: Embedder) -> list[Passage]:
    if not (passages := split(name, formats.load(path), embedder.token_limit)):
        raise DocumentError("it has no text; write some, or remove the document")
    if len(passages) > MAX_PASSAGES:
        raise DocumentError(f"it has more than {MAX_PASSAGES:,} passages; split it")
    return passages
