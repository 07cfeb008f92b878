"""CSV files and workbooks."""

from itertools import groupby
from pathlib import Path

from knowledge.formats import Pages
from knowledge.formats.markdown import literal, table
from knowledge.grids import read_sheets


def read(path: Path) -> Pages:
    blocks = []
    for name, lines in read_sheets(path).items():
        rows = [row for row in lines if any(row)]
        if rows and name and name.rstrip("0123456789 ").lower() != "sheet":
            blocks.append(f"## {literal(name)}")
        header: list[str] = []
        # A row with one cell is a title or a note, and the table goes on below it.
        for is_note, group in groupby(rows, key=lambda row: sum(map(bool, row)) == 1):
            if is_note:
                blocks += [literal("".join(row)) for row in group]
                continue
            body = list(group)
            if not header or _names_columns(body):
                header = body.pop(0)
            blocks.append(table([header, *body]))
    return [(None, "\n\n".join(blocks))]


def _names_columns(rows: list[list[str]]) -> bool:
    """A row of words above rows with figures starts a new table."""
    has_figures = [any(character.isdigit() for cell in row for character in cell) for row in rows[:2]]
    return has_figures == [False, True]
