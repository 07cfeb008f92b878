"""Word documents."""

import io
import zipfile
from pathlib import Path

import mammoth
from bs4 import BeautifulSoup
from lxml import etree

from knowledge.formats import Pages
from knowledge.formats.web import as_markdown

STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name^='List Bullet'] => ul > li:fresh
p[style-name^='toc'] => !
strike => !
"""
HIDDEN_RUNS = "//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]]"
WORD = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}


def read(path: Path) -> Pages:
    html = mammoth.convert_to_html(_without_hidden_text(path), style_map=STYLES, convert_image=lambda _: []).value
    return [(None, as_markdown(BeautifulSoup(html, "lxml")))]


def _without_hidden_text(path: Path) -> io.BytesIO:
    """Mammoth would show what the editor hid."""
    copy = io.BytesIO()
    with zipfile.ZipFile(path) as original, zipfile.ZipFile(copy, "w") as visible:
        for name in (name for name in original.namelist() if name.endswith((".xml", ".rels"))):
            tree = etree.fromstring(original.read(name), etree.XMLParser(resolve_entities=False))
            for run in tree.xpath(HIDDEN_RUNS, namespaces=WORD):
                run.getparent().remove(run)
            visible.writestr(name, etree.tostring(tree))
    return copy
