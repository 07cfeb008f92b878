"""Turn files into text, and spreadsheets into rows of text."""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
# Above Excel's million rows of shipments.
MAX_WORKBOOK_MEGABYTES, MAX_CELLS = 1000, 20_000_000
# How Polish or Greek reads as Windows-1252.
FOREIGN_CODE_PAGE = re.compile(r"[a-z][³¹¿¾¼±¶][a-zà-ÿ]|[^\x00-\x7f–—…•]{5}")


class UnreadableError(ValueError):
    """The message gives the cause and the fix."""


def check_archive(path: Path, megabytes: int) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > megabytes * 2**20:
                raise UnreadableError(f"it unpacks to more than {megabytes:,} MB; split it")


def encoding_of(path: Path) -> str:
    from bs4.dammit import UnicodeDammit  # noqa: PLC0415 - slow to import, and no turn needs it

    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    encoding = decoded.original_encoding or "utf-8"
    if not encoding.startswith("utf") and (
        encoding != "cp1252" or FOREIGN_CODE_PAGE.search(decoded.unicode_markup or "")
    ):
        raise UnreadableError("its letters are in an encoding that can't be told for sure; save it as UTF-8")
    return encoding


def read_text(path: Path) -> str:
    return path.read_text(encoding_of(path)).removeprefix("\ufeff")


def read_sheets(path: Path) -> dict[str, Iterator[list[str]]]:
    """Return each visible sheet's rows by its name. A CSV file is one sheet with no name."""
    if path.suffix.lower() not in WORKBOOKS:
        return {"": _csv_rows(path)}
    check_archive(path, MAX_WORKBOOK_MEGABYTES)
    with CalamineWorkbook.from_path(path) as book:
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    return {name: _sheet_rows(sheet) for name, sheet in sheets.items()}


def _sheet_rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    if sheet.total_height * sheet.total_width > MAX_CELLS:
        raise UnreadableError(f"a sheet spans more than {MAX_CELLS:,} cells; delete any stray cell far from the table")
    # A fee of #REF! must not pass for an empty one.
    yield from ([_as_text(cell) for cell in row] for row in sheet.to_python(False, preserve_errors=True))


def _csv_rows(path: Path) -> Iterator[list[str]]:
    encoding = encoding_of(path)

    def rows(separator: str) -> Iterator[list[str]]:
        with path.open(encoding=encoding) as file:
            first = re.sub(r"\A\ufeff?(?:sep=.\n)?", "", file.readline())
            lines = (line.replace("\0", "") for line in chain([first], file))
            yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)

    def evenness(separator: str) -> tuple[int, int]:
        # csv.Sniffer is misled by title rows and by semicolon lists inside cells.
        widths = Counter(len(row) for row in islice(rows(separator), 50) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return ([" ".join(cell.split()) for cell in row] for row in rows(max(",;\t|", key=evenness)))


def _as_text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return " ".join(str(cell).split())
