"""Split a document's Markdown into small passages that each make sense alone."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from knowledge.formats import Pages
from knowledge.passages import Passage, sentences

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
MAX_TOKENS = 250
WHOLE_LIST_WORDS = 70  # a list up to this long reads best, and is found best, in one piece
UNSTYLED = 7  # the level of a heading that is only a short or bold line


@dataclass(frozen=True)
class Block:
    text: str
    page: int | None
    level: int = 0  # above zero for a heading
    items: tuple[str, ...] = ()  # of a list or a table
    is_table: bool = False


def split(file: str, pages: Pages, token_limit: int) -> list[Passage]:
    blocks = [block for page, markdown in pages for block in _blocks(SyntaxTreeNode(PARSER.parse(markdown)), page)]
    title = re.sub(r"[\W_]+", " ", PurePosixPath(file).stem).strip().capitalize()
    title = title if re.search(r"[^\W\d]", title) else ""  # a file's number says nothing about it
    if len(blocks) > 1 and (
        blocks[0].level == 1 or (blocks[0].level and blocks[1].level >= blocks[0].level == UNSTYLED)
    ):
        title = blocks.pop(0).text
    limit = min(token_limit, MAX_TOKENS) - 4
    title = _within(title, limit // 6)[0] if title else ""
    passages, headings = [], list[Block]()
    lead = ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        # A heading with nothing under it is a statement: it must not be lost.
        if block.level and following and not 0 < following.level <= block.level and tokens(block.text) <= limit // 4:
            headings = [*(h for h in headings if h.level < block.level), block]
            continue
        if (
            following
            and following.items
            and not block.items
            and block.text.endswith(":")
            and tokens(block.text) < limit // 2
        ):
            lead = block.text
            continue
        names = tuple(heading.text for heading in headings if not block.level or heading.level < block.level)[-2:]
        room = limit - tokens(" > ".join((title, *names)))
        for text in _units(block, lead):
            passages += [Passage(file, title, names, piece, block.page) for piece in _within(text, room) if piece]
        lead = ""
    return passages


def tokens(text: str) -> int:
    """Overestimate the embedder's token count, in any script, so that no passage is cut short."""
    return sum(map(_word_tokens, re.findall(r"[A-Za-z]+|\S", unicodedata.normalize("NFD", text))))


def _word_tokens(word: str) -> int:
    if len(word) == 1:
        return 1 if word.isascii() or ord(word) < 0x2E80 else 2  # a vocabulary may mark the gap before an ideograph
    is_pronounceable = len(word) < 16 and re.search("[aeiouy]", word)
    return 1 + len(word) // 4 if is_pronounceable else len(word)


def _units(block: Block, lead: str) -> list[str]:
    if not block.items:
        return [block.text]
    if block.is_table:
        return [f"{lead}\n{row}".strip() for row in block.items]
    items = [f"• {item}" for item in block.items]
    if len(" ".join([lead, *items]).split()) <= WHOLE_LIST_WORDS and lead:
        return ["\n".join([lead, *items])]
    return [f"{lead}\n{item}" if lead else item.removeprefix("• ") for item in items]


def _within(text: str, room: int) -> list[str]:
    """Cut a text to fit: between sentences, else between words, else anywhere."""
    if tokens(text) <= room:
        return [text]
    parts = next(parts for cut in (sentences, re.compile(r"\S+\s*").findall, list) if len(parts := cut(text)) > 1)
    pieces, used = [""], 0
    for part in parts:
        if used + (size := tokens(part)) > room:
            pieces.append("")
            used = 0
        pieces[-1] += part
        used += size
    if len(pieces) == 1:
        pieces = [text[: len(text) // 2], text[len(text) // 2 :]]
    return [fitted for piece in pieces if piece.strip() for fitted in _within(piece.strip(), room)]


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
            yield Block(_text(node), page, UNSTYLED)
        elif node.type.endswith("_list"):
            yield Block("", page, items=tuple(filter(None, map(_text, node.children))))
        elif not (text := _text(node)):
            continue
        elif node.type == "heading":
            yield Block(text, page, int(node.tag[1]))
        elif (question := _leading_question(node)) and question != text:
            yield Block(question, page, UNSTYLED)
            yield Block(text.removeprefix(question).strip(), page)
        else:
            yield Block(text, page, UNSTYLED if _looks_like_heading(text, node) else 0)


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
