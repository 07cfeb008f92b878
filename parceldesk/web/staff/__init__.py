"""The staff pages. A new one is a module here with a `show(site)`, listed in PAGES.

They act on a widget's value, never in a callback: Streamlit runs callbacks before the pass is checked.
Customers' and documents' text goes through the templates in cards/desk/, never into Markdown.
"""

from functools import partial
from importlib import import_module

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from parceldesk.causes import cause_of
from parceldesk.web.cards import STYLE, draw
from parceldesk.web.site import Site
from parceldesk.web.staff.parts import report

PAGES = {"inbox": "Inbox", "overview": "Overview", "knowledge": "Knowledge", "gaps": "Content gaps", "traces": "Traces"}


def staff_pages(site: Site) -> list[StreamlitPage]:
    pages: list[StreamlitPage] = []
    pages += [st.Page(partial(_show, site, name, pages), title=title, url_path=name) for name, title in PAGES.items()]
    return pages


def _show(site: Site, name: str, pages: list[StreamlitPage]) -> None:
    company = site.desk.store.tariff().company
    st.set_page_config(f"{PAGES[name]} · {company.name}", "📦", "wide")
    st.html(STYLE)
    st.html(STYLE.parent / "desk" / "style.css")
    with st.container(key="masthead", horizontal=True, vertical_alignment="center"):
        for page in pages:
            st.page_link(page)
        st.html(draw("desk/links"))
    try:
        import_module(f"{__name__}.{name}").show(site)  # late, as customers need none of their libraries
    except Exception as error:
        if not (cause := cause_of(error)):
            raise
        report(cause, refused=True)
    import_module(f"{__name__}.overview")  # its libraries take a second, better spent while this page is being read
