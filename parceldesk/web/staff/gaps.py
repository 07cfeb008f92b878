"""Content gaps, and the form that answers one."""

from collections import Counter
from functools import partial

import streamlit as st

from parceldesk.records import THUMBS_DOWN
from parceldesk.staff.editing import Editor
from parceldesk.staff.grouping import LATEST, Group, open_groups
from parceldesk.web.site import Site
from parceldesk.web.staff.parts import go, heading, paged, row, show_job, start_job

DISMISSED = "dismissed"


def show(site: Site) -> None:
    st.subheader("Content gaps", anchor=False)
    show_job()
    groups, named = open_groups(site.desk.records.gaps, site.desk.context()), st.query_params.get("gap")
    if group := next((group for group in groups if any(gap.turn == named for gap in group.gaps)), None):
        _answer(site, group)
        return
    st.caption(f"The latest {LATEST:,} declined and thumbs-down questions, grouped by meaning, the most asked first.")
    kind = st.segmented_control("Show", ["Open", "Closed"], default="Open", required=True, label_visibility="collapsed")
    if kind == "Closed":
        _closed(site)
        return
    for group in paged("gaps", lambda limit, skip: groups[skip : skip + limit], "No gap is open."):
        first = group.gaps[0]
        if row(first.turn, "Answer", first.question, _badges(group), group.questions[1:4]):
            go(gap=first.turn)


def _closed(site: Site) -> None:
    closed = list(Counter((g.question, g.closed_by) for g in site.desk.records.gaps.latest(LATEST, closed=True)))
    for n, (question, by) in enumerate(paged("closed", lambda limit, skip: closed[skip : skip + limit], "None yet.")):
        row(str(n), "", question, ["Dismissed" if by == DISMISSED else "Gap closed"], [by * (by != DISMISSED)])


def _answer(site: Site, group: Group) -> None:
    if st.button("All gaps", icon=":material/arrow_back:", type="tertiary"):
        go()
    first = group.gaps[0]
    heading(first.question, _badges(group), group.questions[1:10])
    with st.form(f"answer-{first.turn}"):
        question = st.text_input("The question, as customers will see it", first.question, key=f"question-{first.turn}")
        st.caption("It becomes the document's title, so take out any name or other personal detail.")
        answer = st.text_area("The answer", placeholder="In whole sentences. Customers get these words as they are.")
        if st.form_submit_button("Save and ingest", type="primary"):
            if question.strip() and answer.strip():
                start_job(site, partial(Editor(site.desk).answer, group, question, answer))
            st.warning("Write both the question and its answer.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Dismiss", help="For a question that the documents needn't answer."):
            site.desk.records.gaps.close([gap.turn for gap in group.gaps], DISMISSED)
            go()
        st.markdown(f"[See what the customer was told](/traces?id={first.turn})")


def _badges(group: Group) -> list[str]:
    reasons = {gap.reason for gap in group.gaps}
    asked = f"asked {len(group.gaps):,} times" if len(group.gaps) > 1 else "asked once"
    return [asked, *(reason for reason in ("declined", THUMBS_DOWN) if reason in reasons)]
