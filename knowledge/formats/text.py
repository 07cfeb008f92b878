"""Markdown and plain text."""

import re
import warnings
from pathlib import Path

from knowledge.formats import DocumentError, Pages
from knowledge.formats.grids import encoding_of

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)  # the package is archived, and says so on import
    from langchain_community.document_loaders.text import TextLoader

FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n|[ -].*\n)+---\n")


def read(path: Path) -> Pages:
    text = TextLoader(path, encoding_of(path)).load()[0].page_content.removeprefix("\ufeff").replace("\xa0", " ")
    if "\0" in text:
        raise DocumentError("it is not a text file; give it the ending of its real format")
    text = re.sub(r"(?m)^([ \t]*)[•◦▪–]\s+", r"\1- ", FRONT_MATTER.sub("", text))
    text = re.sub(r"(?<=\d)\*(?=\d)", r"\\*", text)  # 120*10*10 is a size, not emphasis
    if path.suffix.lower() == ".txt":
        text = re.sub(r"\\(?!\*)|[<_`\[~&]|(?<=[^\s\\])\*|\*(?=\S)(?<!\\\*)", r"\\\g<0>", text)
        # In plain text, a short line without a full stop at the top of a paragraph is its heading.
        text = re.sub(r"(\A|\n\n)([^\W\d][^\n.:;,\d]{2,50})\n(?=[A-Z0-9])", r"\1\2\n\n", text)
    return [(None, text)]
