"""The company's documents: their state, and changes to the folder. Nothing here ingests."""

import re
import secrets
import time
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from graph.wording import escape
from knowledge.embedder import Embedder
from knowledge.formats import DocumentError
from knowledge.indexing.index import Index
from knowledge.indexing.ingest import digest_of, documents, last_refused, read_passages

REMOVED = ".removed"  # hidden, so ingest passes it by
IN_USE = "In use"


@dataclass(frozen=True)
class Document:
    name: str
    state: str
    note: str
    exists: bool


@dataclass(frozen=True)
class Shelf:
    folder: Path
    index: Index
    embedder: Embedder

    def documents(self) -> list[Document]:
        """Those that need attention come first."""
        with self.index.current() as index:
            known, counts = (index.files(), index.counts()) if index else ({}, {})
        present, refused = dict(documents(self.folder)), last_refused(self.index)
        listed = []
        for name in present.keys() | known.keys():
            if name not in present:
                state = "Deleted", "It still answers until the next ingest."
            elif name in known and known[name] == self._digest(present[name]):
                state = IN_USE, f"{counts[name]:,} passage{'s' * (counts[name] != 1)}"
            elif name in refused:
                state = "Refused", f"At the last ingest: {refused[name]}."
            elif name in known:
                state = "Changed", "Its old text answers until the next ingest."
            else:
                state = "New", "It answers after the next ingest."
            listed.append(Document(name, *state, name in present))
        return sorted(listed, key=lambda document: (document.state == IN_USE, document.name.casefold()))

    def add(self, name: str, content: bytes) -> str:
        """Save an upload, in place of the one document that has its name, and return its name in the folder."""
        own = unicodedata.normalize("NFC", PureWindowsPath(name).name)  # either kind of slash starts a folder
        if not re.fullmatch(r"(?![.~]|__MACOSX)[^\x00-\x1f<>:\"|?*]+", own) or len(own.encode()) > 200:
            raise DocumentError(f"{name[:200]!r} was not saved: its name can't be used; rename it.")
        namesakes = [path for _, path in documents(self.folder) if path.name.casefold() == own.casefold()]
        if len(namesakes) > 1:
            places = ", ".join(path.relative_to(self.folder).as_posix() for path in namesakes)
            raise DocumentError(f"{own} was not saved: it could replace any of {places}. Replace it in the folder.")
        return self._save(namesakes[0] if namesakes else self.folder / own, content)

    def add_answer(self, question: str, answer: str) -> str:
        if not (question.strip() and answer.strip()):
            raise DocumentError("Write both the question and its answer.")
        words = "-".join(re.findall(r"[a-z0-9]+", question.lower()))[:50].strip("-") or "answer"
        text = f"# {escape(' '.join(question.split()))}\n\n{escape(answer.strip())}\n"
        return self._save(self.folder / "answers" / f"{words}-{secrets.token_hex(2)}.md", text.encode())

    def remove(self, name: str) -> None:
        self._require_folder()
        if path := dict(documents(self.folder)).get(name):
            self._set_aside(path)

    def _save(self, path: Path, content: bytes) -> str:
        """A file that ingest would refuse never replaces a good one."""
        self._require_folder()
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=path.parent) as hidden:
            (draft := Path(hidden, path.name)).write_bytes(content)
            try:
                digest_of(draft, self.embedder)
                read_passages(path.name, draft, self.embedder)
            except DocumentError as error:
                raise DocumentError(f"{path.name} was not saved: {error}.") from None
            if path.exists():
                self._set_aside(path)
            draft.replace(path)
        return path.relative_to(self.folder).as_posix()

    def _require_folder(self) -> None:
        """On a disk that isn't mounted, one saved file would have the next ingest remove all the others."""
        with self.index.current() as index:
            if index and index.files() and not any(documents(self.folder)):
                raise DocumentError(
                    f"Nothing was changed: {self.folder} is missing or empty, though the index has documents. "
                    "Put them back, or run `parceldesk ingest --allow-empty`."
                )

    def _set_aside(self, path: Path) -> None:
        stamp = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(2)}"
        kept = self.folder / REMOVED / stamp / path.relative_to(self.folder)
        kept.parent.mkdir(parents=True)
        path.replace(kept)

    def _digest(self, path: Path) -> str:
        try:
            return _digest(path, path.stat().st_ctime_ns, self.embedder)
        except (DocumentError, OSError):
            return ""


@lru_cache(maxsize=50_000)
def _digest(path: Path, changed: int, embedder: Embedder) -> str:
    return digest_of(path, embedder)
