"""Choose the page. For a customer, the chat is the only one there is."""

import logging

import streamlit as st

from parceldesk.web.chat import show_chat
from parceldesk.web.sign_in import STAFF_COOKIE
from parceldesk.web.site import current_site
from parceldesk.web.staff import staff_pages

log = logging.getLogger(__name__)


def show_page() -> None:
    try:
        site = current_site()
        is_staff = site.access.admits(st.context.cookies.get(STAFF_COOKIE, ""))
        chat = st.Page(lambda: show_chat(site, is_staff=is_staff), title="Chat", default=True)
        st.navigation([chat, *(staff_pages(site) if is_staff else [])], position="hidden").run()
    except Exception:  # a customer must never see a traceback
        log.exception("The page failed")
        st.error("Sorry, this page isn't working at the moment. Please reload it in a little while.")
