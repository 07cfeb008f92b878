"""Web pages, without their menus and footers."""

import copy
import re
from itertools import pairwise
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from knowledge.formats import Pages
from knowledge.formats.markdown import RAISED

FURNITURE = (
    "script, style, noscript, template, svg, nav, body > footer, div > footer, select, input, [role=navigation], "
    "[role=contentinfo], [role=banner], [role=dialog], [role=search], body > aside, del, s"
)
HIDDEN = "[hidden], [style*='display:none'], [style*='display: none']"
FURNITURE_NAME = re.compile(
    r"(?i)(?:(?:site|page|main|top|global)[-_]?)?(?:nav(?:bar|igation)?|menu|footer|breadcrumbs?|sidebar|skip-link)|cookies?[-_]?(?:banner|bar|notice|consent)"
)


def read(path: Path) -> Pages:
    page = BeautifulSoup(path.read_bytes(), "lxml")
    title = page.title.get_text() if page.title else ""
    for icon in page.select("td img[alt], td [aria-label], td [title]:empty"):
        if not icon.get_text(strip=True):  # a tick or a cross is the cell's whole meaning
            icon.replace_with(f" {icon.get('alt') or icon.get('aria-label') or icon.get('title') or ''} ")
    for element in (*page.select(FURNITURE), *filter(_never_opens, page.select(HIDDEN))):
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
            _join_header_rows(table)
    for question in content.select("summary, dt, button[aria-expanded], button[aria-controls]"):
        question.name = "span" if question.find_parent(re.compile("^h[1-6]$")) else "h6"
    for raised in content.select("sup"):
        raised.replace_with(raised.get_text().translate(RAISED))
    converter = MarkdownConverter(
        heading_style="ATX", table_infer_header=True, strip=["img"], escape_misc=True, bullets="-"
    )
    return str(converter.convert_soup(content))


def _never_opens(hidden: Tag) -> bool:
    """The closed panel of an accordion is hidden too, but it follows its title or names its role."""
    title = hidden.find_previous_sibling()
    titled = isinstance(title, Tag) and (
        re.fullmatch("h[2-6]|button|dt", title.name) or title.find("button") or title.get_text(strip=True).endswith("?")
    )
    return not (titled or hidden.get("role") in ("region", "tabpanel") or hidden.has_attr("aria-labelledby"))


def _join_header_rows(table: Tag) -> None:
    """A merged cell in the first row is a caption, or names the columns under it."""
    while len(rows := table.select("tr")) > 2:
        names = [cell.get_text(" ", strip=True) for cell in rows[0].select("td, th")]
        if not any(a and a == b for a, b in pairwise(names)):
            return
        if len(set(names)) == 1:
            table.insert_before(f"\n\n{names[0].rstrip(':')}:")
        else:
            for name, cell in zip(names, rows[1].select("td, th"), strict=False):
                cell.string = ", ".join(dict.fromkeys(filter(None, (name, cell.get_text(" ", strip=True)))))
        rows[0].extract()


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
