"""Read Markdown as a flat run of headings, paragraphs, lists and tables, whether or not they were styled as such."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from knowledge.formats import Pages

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
BOLD, SHORT = 7, 8  # the levels of headings that are only a bold line or a question, or only a short line
TYPED_BULLET = re.compile(r"[•◦▪‣●○■·*–-]\s+(?=\S)")


@dataclass(frozen=True)
class Block:
    text: str
    page: int | None
    level: int = 0  # above zero for a heading
    items: tuple[str, ...] = ()  # of a list or a table
    is_table: bool = False


def read_blocks(pages: Pages) -> list[Block]:
    blocks: list[Block] = []
    for page, markdown in pages:
        for block in _blocks(SyntaxTreeNode(PARSER.parse(markdown)), page):
            last = blocks[-1] if blocks else None
            if last and last.page != page and _runs_on(last, block):
                blocks[-1] = replace(last, text=f"{last.text} {block.text}")
            else:
                blocks.append(block)
    return list(_with_typed_lists(blocks))


def _runs_on(last: Block, block: Block) -> bool:
    return (
        bool(last.text and block.text)
        and last.level in (0, SHORT)
        and last.text[-1] not in ".!?:"
        and not block.text[0].isupper()
    )


def _with_typed_lists(blocks: list[Block]) -> Iterator[Block]:
    """Paragraphs with typed bullets are a list, and so are short lines one after another."""
    before = None
    for shape, group in groupby(blocks, lambda b: "bullet" if TYPED_BULLET.match(b.text) else b.level == SHORT):
        run = list(group)
        introduced = before and (before.text.endswith(":") or before.level == BOLD) and before is not blocks[0]
        if shape == "bullet" or (shape and len(run) > (1 if introduced else 2)):
            yield Block(
                "",
                run[0].page,
                items=tuple(TYPED_BULLET.sub("", b.text, count=1) if shape == "bullet" else b.text for b in run),
            )
        else:
            yield from run
        before = run[-1]


def _blocks(parent: SyntaxTreeNode, page: int | None) -> Iterator[Block]:
    for node in parent.children:
        if node.type == "blockquote":
            yield from _blocks(node, page)
        elif node.type == "table":
            yield Block("", page, items=tuple(_rows(node)), is_table=True)
        elif (
            node.type.endswith("_list")
            and len(node.children) == 1
            and node.type == "ordered_list"
            and _looks_like_heading(_text(node), node)
        ):
            yield Block(_text(node), page, BOLD)
        elif node.type.endswith("_list"):
            yield Block("", page, items=tuple(filter(None, map(_text, node.children))))
        elif not (text := _text(node)):
            continue
        elif node.type == "heading":
            yield Block(text, page, int(node.tag[1]))
        elif (question := _leading_question(node)) and question != text:
            yield Block(question, page, BOLD)
            yield Block(text.removeprefix(question).strip(), page)
        else:
            yield Block(
                text,
                page,
                0
                if not _looks_like_heading(text, node)
                else BOLD
                if text[-1] == "?" or text.isupper() or _bold(node)
                else SHORT,
            )


def _bold(node: SyntaxTreeNode) -> str:
    return " ".join(_text(part) for part in node.walk() if part.type == "strong")


def _leading_question(node: SyntaxTreeNode) -> str:
    """An FAQ's question, set in bold or after "Q:" at the top of its answer."""
    found = re.match(r"[^?.]+\?", _text(node))
    return found[0] if found and (_bold(node).startswith(found[0]) or re.match(r"Q\d*[:.]", found[0])) else ""


def _looks_like_heading(text: str, node: SyntaxTreeNode) -> bool:
    words = len(text.split())
    if text.endswith("?") or _bold(node) == text:
        return words <= 20 and text[-1] not in ".:"
    return (
        words <= 8 and len(text) <= 60 and text[-1].isalpha() and not re.search(r"[:\d@]", text.lstrip("0123456789. "))
    )


def _rows(table: SyntaxTreeNode) -> Iterator[str]:
    header, *rows = ([_text(cell) for cell in row.children] for row in table.walk() if row.type == "tr")
    # Two columns whose first row holds a figure are labels and values, with no names above them.
    if not rows or (len(header) == 2 and re.search(r"\d", header[1]) and re.match(r"\W*\d|[A-Z]{3} \d", header[1])):
        yield from (": ".join(filter(None, row)) for row in (header, *rows) if any(row))
        return
    for row in filter(any, rows):
        yield "; ".join(f"{name}: {cell}" if name else cell for name, cell in zip(header, row, strict=False) if cell)


def _text(node: SyntaxTreeNode) -> str:
    return " ".join(unicodedata.normalize("NFC", _raw(node)).replace("\ufb01", "fi").replace("\ufb02", "fl").split())


def _raw(node: SyntaxTreeNode) -> str:
    if node.type in ("text", "code_inline", "fence"):
        return node.content
    if node.type in ("html_block", "html_inline"):
        return re.sub(r"(?s)<!--.*?-->|<(script|style).*?</\1>|<[^>@]*>", " ", node.content)
    if node.type in ("s", "image"):  # struck-out text no longer holds
        return ""
    inner = "".join(map(_raw, node.children))
    if node.type == "list_item" and node.next_sibling and node.level > 1:
        return f" {inner.strip()};"
    return inner if node.type in ("inline", "strong", "em", "link") else f" {inner} "
