"""The documents, and a place to try a question on them."""

from functools import partial

import streamlit as st

from graph.graph import rehearse
from knowledge.formats import MAX_MEGABYTES
from parceldesk.messages import checked
from parceldesk.staff.editing import Editor
from parceldesk.web.cards import draw
from parceldesk.web.site import Site
from parceldesk.web.staff.parts import go, heading, paged, row, show_job, start_job


def show(site: Site) -> None:
    editor = Editor(site.desk)
    st.subheader("Knowledge", anchor=False)
    show_job()
    listing, tools = st.columns(2, gap="large")
    with listing:
        if name := st.query_params.get("remove"):
            _confirm_removal(site, editor, name)
        else:
            _documents(site, editor)
    with tools:
        _upload(site, editor)
        _trial(site)


def _documents(site: Site, editor: Editor) -> None:
    documents = editor.shelf.documents()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = st.text_input(f"Find among {len(documents):,} documents", key="find").casefold()
        if st.button("Ingest again", help="Load what has changed in the company folder: documents and tables."):
            start_job(site, editor.ingest)
    found = [document for document in documents if words in document.name.casefold()]
    for document in paged(f"documents {words}", lambda limit, skip: found[skip : skip + limit], "No documents here."):
        if row(
            document.name.encode().hex(), "Remove" * document.exists, document.name, [document.state], [document.note]
        ):
            go(remove=document.name)


def _confirm_removal(site: Site, editor: Editor, name: str) -> None:
    heading(f"Remove {name}?", notes=["Customers will no longer get answers from it. A copy stays in docs/.removed/."])
    with st.container(horizontal=True):
        if st.button("Yes, remove it", type="primary"):
            start_job(site, partial(editor.remove, name))
        if st.button("Keep it"):
            go()


def _upload(site: Site, editor: Editor) -> None:
    with st.form("upload", clear_on_submit=True):
        files = st.file_uploader("Add or replace documents", accept_multiple_files=True, max_upload_size=MAX_MEGABYTES)
        st.caption("Word, PDF, HTML, Markdown, text, CSV or Excel. A file replaces the document of the same name.")
        if st.form_submit_button("Upload and ingest", type="primary"):
            if files:
                start_job(site, partial(editor.upload, {file.name: file.getvalue() for file in files}))
            st.warning("Choose a file first.")


def _trial(site: Site) -> None:
    with st.form("trial"):
        question = st.text_input("Try a question", placeholder="As a customer would type it")
        is_asked = st.form_submit_button("Ask")
    if is_asked:
        turn = rehearse(site.desk.context(), checked(question))
        st.html(draw("turn", message="", blocks=turn.reply.model_dump()["blocks"], latest=True))
        st.html(draw("desk/passages", searches=[s for step in turn.steps for s in step.detail.get("searches", [])]))
