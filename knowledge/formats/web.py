"""Web pages, without their menus and footers."""

import copy
import re
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from knowledge.formats import Pages

FURNITURE = (
    "script, style, noscript, template, svg, nav, body > footer, div > footer, select, input, [role=navigation], "
    "[role=contentinfo], [role=banner], [role=dialog], [role=search], body > aside, del, s"
)
FURNITURE_NAME = re.compile(
    r"(?i)(?:(?:site|page|main|top|global)[-_]?)?(?:nav(?:bar|igation)?|menu|footer|breadcrumbs?|sidebar|skip-link)|cookies?[-_]?(?:banner|bar|notice|consent)"
)


def read(path: Path) -> Pages:
    page = BeautifulSoup(path.read_bytes(), "lxml")
    title = page.title.get_text() if page.title else ""
    for element in page.select(FURNITURE):
        element.extract()
    for element in page.select("div, ul, ol, section, header, aside, p, td"):
        names = [*element.get_attribute_list("class"), *element.get_attribute_list("id")]
        if (any(FURNITURE_NAME.fullmatch(name) for name in names) or _is_menu(element)) and not element.find("h1"):
            element.extract()
    content = page.select_one("main, [role=main]") or page.body or page
    if title and not content.find("h1"):
        content.insert(0, page.new_tag("h1", string=title))
    return [(None, as_markdown(content))]


def as_markdown(content: Tag) -> str:
    for table in content.select("table"):
        if table.select_one("table, h1, h2") or all(len(row.select("td, th")) < 2 for row in table.select("tr")):
            for part in (table, *(p for p in table.select("tbody, tr, td, th") if p.find_parent("table") is table)):
                part.name = "div"  # it lays the page out, and holds no data
        else:
            _unmerge(table)
    for question in content.select("summary, dt"):
        question.name = "h6"
    converter = MarkdownConverter(
        heading_style="ATX", table_infer_header=True, strip=["img"], escape_misc=True, bullets="-"
    )
    return str(converter.convert_soup(content))


def _is_menu(element: Tag) -> bool:
    links = element.select("a[href]:not([href^=mailto]):not([href^=tel])")
    return len(links) > 2 and sum(len(a.get_text(strip=True)) for a in links) > 0.85 * len(element.get_text(strip=True))


def _unmerge(table: Tag) -> None:
    """Repeat a merged cell in each place that it covers, so that every row stands on its own."""
    rows = table.select("tr")
    for number, row in enumerate(rows):
        for cell in row.select("td[colspan], th[colspan]"):
            for _ in range(_span(cell, "colspan") - 1):
                cell.insert_after(copy.copy(cell))
        for column, cell in enumerate(row.select("td, th")):
            for below in rows[number + 1 : number + _span(cell, "rowspan")]:
                cells = below.select("td, th")
                cells[column].insert_before(copy.copy(cell)) if column < len(cells) else below.append(copy.copy(cell))


def _span(cell: Tag, name: str) -> int:
    written = str(cell.attrs.pop(name, ""))
    return min(int(written), 100) if written.isdigit() else 1
