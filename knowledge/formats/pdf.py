"""PDFs. They hold only placed letters, so headings, paragraphs and tables are read from the layout."""

import logging
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.page import Page
from pdfplumber.utils.exceptions import PdfminerException

from knowledge.formats import DocumentError, Pages
from knowledge.formats.markdown import RAISED, literal, table

MAX_PAGES = 2000
MARGIN = 0.1  # the share of a page's height, at each end, where running headers and footers are looked for
BULLET = re.compile(r"(?:[•◦▪‣●○■–*-]|[\uf000-\uf0ff]|\(cid:\d+\))\s*")
MARKER = re.compile(rf"{BULLET.pattern}|[\d.]+[.)]|\d\.\d+|\(?\w\)")  # a bullet or a clause's number
PROSE = 28  # letters on one side of the middle that make a line of text, not a cell
logging.getLogger("pdfminer").setLevel(logging.ERROR)


class Cell(NamedTuple):
    left: float
    right: float
    text: str


@dataclass
class Line:
    """A line of text, split at its wider gaps; or a ruled table."""

    top: float
    bottom: float
    cells: list[Cell] = field(default_factory=list)
    size: float = 0
    bold: bool = False
    in_margin: bool = False
    grid: list[list[str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def is_row(self) -> bool:
        gaps = [b.left - a.right for a, b in pairwise(self.cells) if not MARKER.fullmatch(a.text)]
        return max(gaps, default=0) > 1.2 * self.size


def read(path: Path) -> Pages:
    try:
        with pdfplumber.open(path) as pdf:
            if len(pdf.pages) > MAX_PAGES:
                raise DocumentError(f"it has more than {MAX_PAGES} pages; split it")
            pages = [_lines(page) for page in pdf.pages]
    except PdfminerException as error:
        if isinstance(error.args[0], PDFEncryptionError):
            raise DocumentError("it is encrypted; save a copy without the password") from error
        raise
    pages = _without_running_lines(pages)
    if not any(pages):
        raise DocumentError("it has no text, so it is probably a scan; run OCR on it, or use the original")
    sizes = Counter[float]()
    for line in (line for lines in pages for line in lines):
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    levels = {size: min(n, 5) for n, size in enumerate(sorted((s for s in sizes if s > body + 0.7), reverse=True), 1)}
    header: list[str] = []
    return [(number, "\n\n".join(_blocks(lines, levels, header))) for number, lines in enumerate(pages, 1)]


def _lines(page: Page) -> list[Line]:
    """Return a page's lines in reading order."""
    tables, rest = [], page
    for ruled in page.find_tables():
        grid = [[" ".join((cell or "").split()) for cell in row] for row in ruled.extract()]
        if len(grid[0]) > 1:
            tables.append(Line(ruled.bbox[1], ruled.bbox[3], grid=grid))
            rest = rest.outside_bbox(ruled.bbox, strict=False)
    dots = [mark for mark in (*page.curves, *page.rects) if 2 < mark["width"] < 7 and 2 < mark["height"] < 7]
    lines: list[Line] = []
    for bottom, region in _regions(rest):
        found = [_line(line, dots, page.height) for line in region.extract_text_lines(x_tolerance_ratio=0.15)]
        here, tables = [t for t in tables if t.top < bottom], [t for t in tables if t.top >= bottom]
        for line in sorted([*found, *here], key=lambda line: line.top):
            # A cell that wraps is centred on its row, so its lines overlap the others.
            if (
                lines
                and lines[-1].cells
                and line.cells
                and lines[-1].top <= line.top < lines[-1].bottom - 0.3 * line.size
            ):
                lines[-1].cells += line.cells
                lines[-1].bottom = line.bottom
            else:
                lines.append(line)
    page.close()
    return lines


def _regions(page: Page) -> Iterator[tuple[float, Page]]:
    """Cut the page at each line that crosses its middle, and split a band that has prose on both sides."""
    middle, letters = (page.bbox[0] + page.bbox[2]) / 2, [c for c in page.chars if c["text"].strip()]
    crossing = {(round(c["top"]), round(c["bottom"])) for c in letters if c["x0"] - 3 < middle < c["x1"] + 3}
    edges = [(-inf, -inf), *sorted(crossing), (inf, inf)]
    done = -inf

    def band(top: float, bottom: float, side: bool | None = None) -> Page:
        return page.filter(lambda o: top <= o["top"] < bottom and side in (None, o["x0"] > middle))

    for (_, top), (bottom, _) in pairwise(edges):
        rows = Counter((round(c["top"]), c["x0"] > middle) for c in letters if top <= c["top"] < bottom - 1)
        if min(sum(n > PROSE for (_, at), n in rows.items() if at is side) for side in (False, True)) >= 3:
            yield top, band(done, top)
            yield top, band(top, bottom - 1, False)
            yield bottom, band(top, bottom - 1, True)
            done = bottom - 1
    yield inf, band(done, inf)


def _line(found: dict[str, Any], dots: list[dict[str, Any]], height: float) -> Line:
    letters, left = found["chars"], found["x0"]
    size = Counter(round(letter["size"], 1) for letter in letters).most_common(1)[0][0]
    cells = [Cell(left, letters[0]["x1"], letters[0]["text"])]
    for before, letter in pairwise(letters):
        gap = letter["x0"] - before["x1"]
        is_raised = letter["size"] < 0.8 * size and letter["bottom"] < found["bottom"] - 0.2 * size
        text = letter["text"].translate(RAISED) if is_raised else letter["text"]
        if gap > 0.6 * size:
            cells.append(Cell(letter["x0"], letter["x1"], text))
        else:
            cells[-1] = Cell(cells[-1].left, letter["x1"], cells[-1].text + " " * (gap > 0.15 * size) + text)
    if any(0 < left - dot["x0"] < 2 * size and found["top"] < dot["top"] < found["bottom"] for dot in dots):
        cells[0] = cells[0]._replace(text=f"• {cells[0].text}")  # a browser draws its bullets as shapes
    bold = all("bold" in letter["fontname"].lower() for letter in letters)
    in_margin = found["top"] < MARGIN * height or found["bottom"] > (1 - MARGIN) * height
    return Line(found["top"], found["bottom"], cells, size, bold, in_margin)


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    def shape(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.top / 10)

    counts = Counter(found for lines in pages for found in {shape(line) for line in lines if line.in_margin})

    def is_running(line: Line) -> bool:
        numbering = re.fullmatch(r"(?i)\W*(?:page )?0(?: ?(?:of|/) ?0)?\W*", shape(line)[0])
        return line.in_margin and bool(numbering or counts[shape(line)] >= max(2, len(pages) / 2))

    return [[line for line in lines if not is_running(line)] for lines in pages]


def _blocks(lines: list[Line], levels: dict[float, int], header: list[str]) -> Iterator[str]:
    """Yield a page's Markdown. `header` carries a table's column names over a page break."""
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _continues(groups[-1], line):
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        first, text = group[0], " ".join(line.text for line in group)
        grid = first.grid or (_aligned(group) if first.is_row and len(group) > 1 else [])
        if grid:
            continued = group is groups[0] and len(grid[0]) == len(header) and grid[0] != header
            grid = [list(header), *grid] if continued else grid
            header[:] = grid[0]
            yield table(grid)
            continue
        header.clear()
        if (level := levels.get(first.size, 6 if first.bold else 0)) and len(text.split()) < 20:
            yield f"{'#' * level} {literal(text)}"
        elif bullet := BULLET.match(text):
            yield f"- {literal(text[bullet.end() :])}"
        else:
            yield literal(text)


def _continues(group: list[Line], line: Line) -> bool:
    first, last = group[0], group[-1]
    gap = line.top - last.bottom
    if first.grid or line.grid or gap < -2 * line.size:
        return False
    if first.is_row:
        return gap < 2 * line.size if line.is_row else gap < 0.4 * line.size
    starts = (
        BULLET.match(line.text)
        or line.is_row
        or (re.match(r"\d+(\.\d+)*[.)]? [A-Z]", line.text) and last.text[-1] in ".:")
    )
    return gap < 0.6 * line.size and (line.size, line.bold) == (last.size, last.bold) and not starts


def _aligned(lines: list[Line]) -> list[list[str]]:
    """Read a table with no rules: a column is a stretch that no gap runs through in every line."""
    starts, reach = [], -inf
    for cell in sorted(cell for line in lines for cell in line.cells):
        if cell.left > reach:
            starts.append(cell.left)
        reach = max(reach, cell.right)
    rows: list[list[str]] = []
    for above, line in zip([None, *lines], lines, strict=False):
        places = [bisect(starts, cell.left) - 1 for cell in line.cells]
        is_wrapped = above and line.top - above.bottom < 0.4 * line.size and not (0 in places and len(places) > 1)
        if not is_wrapped:
            rows.append([""] * len(starts))
        for place, cell in zip(places, line.cells, strict=True):
            rows[-1][place] = f"{rows[-1][place]} {cell.text}".strip()
    return rows
