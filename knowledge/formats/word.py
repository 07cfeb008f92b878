"""Word documents."""

from pathlib import Path

import mammoth
from bs4 import BeautifulSoup

from knowledge.formats import Pages
from knowledge.formats.web import as_markdown

STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name^='List Bullet'] => ul > li:fresh
p[style-name^='toc'] => !
strike => !
"""


def read(path: Path) -> Pages:
    with path.open("rb") as file:
        html = mammoth.convert_to_html(file, style_map=STYLES, convert_image=lambda _: []).value
    return [(None, as_markdown(BeautifulSoup(html, "lxml")))]
