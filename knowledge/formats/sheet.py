"""CSV files and workbooks, as they look on the screen: with their number formats, and without what is hidden."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import groupby
from pathlib import Path
from typing import Any

import openpyxl

from knowledge.formats import Pages
from knowledge.formats.grids import read_sheets
from knowledge.formats.markdown import literal, table

Rows = list[list[str]]


def read(path: Path) -> Pages:
    sheets = _formatted_sheets(path) if path.suffix.lower() in (".xlsx", ".xlsm") else read_sheets(path)
    return [(None, "\n\n".join(block for name, rows in sheets.items() for block in _blocks(name, list(rows))))]


def _blocks(name: str, rows: Rows) -> Iterator[str]:
    """A row with one cell is a title or a note. The first is the heading, and those above a table lead into it."""
    used = [n for n in range(max(map(len, rows), default=0)) if any(n < len(row) and row[n] for row in rows)]
    rows = [[row[n] if n < len(row) else "" for n in used] for row in rows]
    runs = [(width, list(run)) for width, run in groupby(rows, key=lambda row: min(2, sum(map(bool, row))))]
    for n in reversed(range(len(runs))):  # an empty row ends a table only where another's header follows
        if not runs[n][0]:
            del runs[n]
            if (
                0 < n < len(runs)
                and runs[n - 1][0] == runs[n][0]
                and not (runs[n][0] == 2 and _names_columns(runs[n][1]))
            ):
                runs[n - 1][1].extend(runs.pop(n)[1])
    heading = "" if re.fullmatch(r"(?i)sheet ?\d*", name) else name
    if runs and runs[0][0] == 1 and len(runs) > 1:
        heading = "".join(runs[0][1].pop(0))
    if heading and runs:
        yield f"## {literal(heading)}"
    header: list[str] = []
    for n, (width, run) in enumerate(runs):
        if width == 2:
            if not header or _names_columns(run):
                header = run.pop(0)
            yield table([header, *run])
        elif notes := [literal("".join(row)).rstrip(".:") for row in run]:
            leads = n + 1 < len(runs) and runs[n + 1][0] == 2
            yield ". ".join(notes) + ":" if leads else "\n\n".join(n if n[-1:] in "?!" else f"{n}." for n in notes)


def _names_columns(rows: Rows) -> bool:
    """A row of words above rows with figures starts a new table."""
    return [bool(re.search(r"\d", "".join(row))) for row in rows[:2]] == [False, True]


def _formatted_sheets(path: Path) -> dict[str, Iterator[list[str]]]:
    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, data_only=True)
    return {sheet.title: _visible_rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _visible_rows(sheet: Any) -> Iterator[list[str]]:
    hidden = {n for span in sheet.column_dimensions.values() if span.hidden for n in range(span.min, span.max + 1)}
    # Not iter_rows: one stray cell far from the rest would make it build billions.
    cells = {
        place: _shown(cell.value, cell.number_format) for place, cell in sheet._cells.items() if cell.value is not None
    }
    for span in sheet.merged_cells.ranges:
        if top := cells.get((span.min_row, span.min_col)):
            cells |= {
                (row, span.min_col): top for row in range(span.min_row, min(span.max_row, span.min_row + 500) + 1)
            }
    columns, last = sorted({column for _, column in cells} - hidden), 0
    for row in sorted({row for row, _ in cells}):
        if row > last + 1:
            yield []
        if not sheet.row_dimensions[row].hidden:
            yield [cells.get((row, column), "") for column in columns]
        last = row


def _shown(value: object, form: str) -> str:
    if isinstance(value, timedelta):
        return f"{value // timedelta(hours=1)}:{value.seconds // 60 % 60:02}"
    if isinstance(value, time):
        return f"{value:%H:%M}"
    if isinstance(value, date):
        day = f"{value.day} " * ("d" in form.lower()) + f"{value:%B %Y}"
        return f"{day} {value:%H:%M}" if isinstance(value, datetime) and "h" in form.lower() else day
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if not isinstance(value, int | float):
        return " ".join(str(value).split())
    pattern = re.sub(r"\[\$([^-\]]*)[^\]]*\]", r'"\1"', form.split(";")[0])  # [$€-407] is a currency sign
    parts = re.fullmatch(r'((?:"[^"]*"|[^"#0])*)([#0,]+)(?:\.([#0]+))?(.*)', re.sub(r"\[.*?\]|[_*].|\\", "", pattern))
    if not parts or re.search(r"[?E]", parts[4]):
        return f"{value:.15g}"
    before, whole, decimals, after = (part.replace('"', "") for part in parts.groups(""))
    number = f"{value * (100 if '%' in before + after else 1):{',' * (',' in whole)}.{len(decimals)}f}"
    return f"{before}{number.zfill(whole.count('0'))}{after}".strip()
