"""PDFs. They hold only placed letters, so headings, paragraphs and tables are read from the layout."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.page import Page
from pdfplumber.utils.exceptions import PdfminerException

from knowledge.formats import DocumentError, Pages
from knowledge.formats.markdown import literal, table

MAX_PAGES = 2000
MARGIN = 0.1  # the share of a page's height, at each end, where running headers and footers are looked for
BULLET = re.compile(r"(?:[•◦▪‣●○■–*-]|[\uf000-\uf0ff]|\(cid:\d+\))\s*")
logging.getLogger("pdfminer").setLevel(logging.ERROR)


@dataclass
class Line:
    """A line of text, split where wide gaps suggest columns; or a ruled table."""

    top: float
    bottom: float
    cells: list[tuple[float, str]] = field(default_factory=list)
    size: float = 0
    bold: bool = False
    in_margin: bool = False
    grid: list[list[str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(text for _, text in self.cells)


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
    lines, rest = [], page
    for ruled in page.find_tables():
        grid = [[" ".join((cell or "").split()) for cell in row] for row in ruled.extract()]
        if len(grid[0]) > 1:
            lines.append(Line(ruled.bbox[1], ruled.bbox[3], grid=grid))
            rest = rest.outside_bbox(ruled.bbox, strict=False)
    columns = _columns(rest)
    for column in columns:
        lines += [_line(found, page.height) for found in column.extract_text_lines(x_tolerance_ratio=0.15)]
    page.close()
    return lines if len(columns) > 1 else sorted(lines, key=lambda line: line.top)


def _columns(page: Page) -> list[Page]:
    """Split a page set in two columns: full lines on both sides of a gutter, which only a title crosses."""
    left, top, right, bottom = page.bbox
    middle = (left + right) / 2
    body = [c for c in page.chars if c["text"].strip() and c["bottom"] < bottom - MARGIN * page.height]
    crossing = [c["bottom"] for c in body if c["x0"] - 3 < middle < c["x1"] + 3]
    start = max(crossing, default=top)
    rows = Counter((round(c["top"]), c["x0"] > middle) for c in body if c["top"] >= start)
    if (
        start > top + page.height / 3
        or min(sum(n > 28 for (_, s), n in rows.items() if s is side) for side in (False, True)) < 6
    ):
        return [page]
    return [
        page.filter(lambda o: o["bottom"] <= start),
        page.filter(lambda o: o["bottom"] > start and o["x0"] <= middle),
        page.filter(lambda o: o["bottom"] > start and o["x0"] > middle),
    ]


def _line(found: dict[str, Any], height: float) -> Line:
    letters = found["chars"]
    size = Counter(round(letter["size"], 1) for letter in letters).most_common(1)[0][0]
    cells = [(letters[0]["x0"], letters[0]["text"])]
    for before, letter in pairwise(letters):
        gap = letter["x0"] - before["x1"]
        if (
            gap > 1.2 * size
            and not BULLET.fullmatch(cells[-1][1])
            and not re.fullmatch(r"[\d.]+[.)]|\d\.\d+|\(?\w\)", cells[0][1] if len(cells) == 1 else "")
        ):
            cells.append((letter["x0"], letter["text"]))
        else:
            cells[-1] = (cells[-1][0], cells[-1][1] + " " * (gap > 0.15 * size) + letter["text"])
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
        grid = first.grid or (_aligned(group) if len(first.cells) > 1 and len(group) > 1 else [])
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
    if len(first.cells) > 1:
        return gap < 2 * line.size if len(line.cells) > 1 else gap < 0.4 * line.size
    starts = (
        BULLET.match(line.text)
        or len(line.cells) > 1
        or (re.match(r"\d+(\.\d+)*[.)]? [A-Z]", line.text) and last.text[-1] in ".:")
    )
    return gap < 0.6 * line.size and (line.size, line.bold) == (last.size, last.bold) and not starts


def _aligned(lines: list[Line]) -> list[list[str]]:
    """Read a table with no rules: each cell goes under the nearest column, and a part row continues the last."""
    columns = [x for x, _ in max((line.cells for line in lines), key=len)]
    rows: list[list[str]] = []
    for line in lines:
        places = [min(range(len(columns)), key=lambda n: abs(columns[n] - x)) for x, _ in line.cells]
        if not rows or (len(places) > 1 and 0 in places):
            rows.append([""] * len(columns))
        for place, (_, text) in zip(places, line.cells, strict=True):
            rows[-1][place] = f"{rows[-1][place]} {text}".strip()
    return rows
