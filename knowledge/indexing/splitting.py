"""Split a document's Markdown into small passages that each make sense alone."""

import re
import unicodedata
from pathlib import PurePosixPath

from knowledge.formats import Pages
from knowledge.formats.blocks import BOLD, Block, read_blocks
from knowledge.passages import Passage, sentences

MAX_TOKENS = 250
WHOLE_LIST_WORDS = 70  # a list up to this long reads best, and is found best, in one piece


def split(file: str, pages: Pages, token_limit: int) -> list[Passage]:
    blocks = read_blocks(pages)
    title = re.sub(r"[\W_]+", " ", PurePosixPath(file).stem).strip().capitalize()
    title = title if re.search(r"[^\W\d]", title) else ""  # a file's number says nothing about it
    if len(blocks) > 1 and (
        blocks[0].level == 1 or (blocks[0].level >= BOLD and blocks[1].level and "?" not in blocks[0].text)
    ):
        title = blocks.pop(0).text
    limit = min(token_limit, MAX_TOKENS) - 4
    title = _within(title, limit // 6)[0] if title else ""
    passages, headings = [], list[Block]()
    lead = ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        # A heading with nothing under it is a statement: it must not be lost.
        if block.level and following and not 0 < following.level <= block.level and tokens(block.text) <= limit // 4:
            headings = [
                *(h for h in headings if h.level < block.level and not (h.text[-1] == block.text[-1] == "?")),
                block,
            ]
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
        if not (block.items and following and following.items and following.page != block.page):
            lead = ""  # it holds for the rest of a list that runs over the page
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
