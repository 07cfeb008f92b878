"""Turn a document of any supported format into Markdown. A new format is one function, listed here."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from knowledge.formats.grids import UnreadableError, check_archive

Pages = list[tuple[int | None, str]]  # Markdown, with its page's number where the format has pages

# Named, not imported: each reader's libraries load only when a file needs them.
READERS = {
    ".md": "text", ".markdown": "text", ".txt": "text",
    ".html": "web", ".htm": "web",
    ".docx": "word",
    ".pdf": "pdf",
    ".csv": "sheet", ".tsv": "sheet", ".xlsx": "sheet", ".xlsm": "sheet", ".xls": "sheet", ".ods": "sheet",
}  # fmt: skip
MAX_MEGABYTES = 50
MAX_UNPACKED_MEGABYTES = 200
OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"  # Office wraps a document in this when it has a password


class DocumentError(Exception):
    """An editor must mend this file. The message gives the cause and the fix."""


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise DocumentError(f"it is larger than {MAX_MEGABYTES} MB; split it")


def load(path: Path) -> Pages:
    suffix = path.suffix.lower()
    if suffix not in READERS:
        raise DocumentError("its format isn't supported; save it as .docx, .pdf, .html, .md, .txt, .csv or .xlsx")
    read: Callable[[Path], Pages] = import_module(f"{__name__}.{READERS[suffix]}").read
    try:
        if suffix in (".docx", ".xlsx", ".xlsm", ".ods"):
            _check_unlocked(path)
            check_archive(path, MAX_UNPACKED_MEGABYTES)
        return read(path)
    except DocumentError:
        raise
    except UnreadableError as error:
        raise DocumentError(str(error)) from error
    except Exception as error:  # every parser has errors of its own, and one bad file must not stop the rest
        cause = f"it can't be read, so it is damaged or not really a {suffix} file; open it and save it as one"
        raise DocumentError(f"{cause} ({type(error).__name__})") from error


def _check_unlocked(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(4) == OFFICE_CONTAINER:
            raise DocumentError("it is encrypted, or in an old Office format; save it again without a password")
