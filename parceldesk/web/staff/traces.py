"""Turns: the list, and one turn node by node."""

from itertools import pairwise

import streamlit as st

from graph.graph import NODES
from parceldesk.records.turns import FILTERS, SLOW_MS, TurnRecord
from parceldesk.staff.checks import DECLINES, save_check
from parceldesk.staff.describing import clock, flags, stages
from parceldesk.staff.replay import replay
from parceldesk.web.cards import draw, draw_turn
from parceldesk.web.site import Site
from parceldesk.web.staff.parts import go, heading, paged, report, row

NAMES = {"rejected": "Guard rejections", "slow": f"Slow (over {SLOW_MS / 1000:g} s)", "thumbs-down": "Thumbs down"}


def show(site: Site) -> None:
    if not (named := st.query_params.get("id")):
        _list(site)
        return
    if st.button("All turns", icon=":material/arrow_back:", type="tertiary"):
        go()
    if turn := site.desk.records.turns.get(named):
        _turn(site, turn)
    else:
        st.info("There is no such turn. It may have expired, or the customer may have deleted it.")


def _list(site: Site) -> None:
    st.subheader("Traces", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = st.text_input("Search messages, or paste a trace id", key="words", persist_state="session")
        only = st.pills(
            "Only", list(FILTERS), format_func=lambda f: NAMES.get(f, f.title()), key="only", persist_state="session"
        )
    for turn in paged(
        f"turns {only} {words}",
        lambda limit, skip: site.desk.records.turns.search(words, only, limit, skip),
        "No turn matches.",
    ):
        if row(turn.id, "View", turn.message or "(from staff)", flags(turn), [_facts(turn)]):
            go(id=turn.id)


def _turn(site: Site, turn: TurnRecord) -> None:
    heading(f"Trace {turn.id}", flags(turn), [_facts(turn)])
    told, steps = st.columns([2, 3], gap="large")
    with steps:
        if turn.steps:
            st.graphviz_chart(_drawing([step["node"] for step in turn.steps]))
        st.html(draw("desk/stages", stages=stages(turn.steps)))
        if turn.error:
            report(turn.error, refused=True)
    with told:
        st.html(draw_turn(turn))
        if turn.steps:
            _actions(site, turn)


def _actions(site: Site, turn: TurnRecord) -> None:
    if st.button("Replay", help="Ask it again with today's documents and settings. Nothing is stored or changed."):
        with st.spinner("Asking again"):
            st.html(draw("desk/difference", lines=replay(turn, site.desk.context()).difference))
    with st.form(f"check-{turn.id}"):
        question = st.text_input("Question", turn.message, key=f"question-{turn.id}")
        expected = st.text_input("Text that the answer must contain", placeholder=f"14 days, or {DECLINES}")
        st.caption("A check is asked on its own, with no conversation before it.")
        if st.form_submit_button("Save as a check"):
            report(f"Saved. Run: parceldesk check {save_check(site.settings.company_folder, question, expected)}")


def _facts(turn: TurnRecord) -> str:
    return " · ".join(filter(None, [clock(turn.at), f"{turn.ms:,.0f} ms", " → ".join(s["node"] for s in turn.steps)]))


def _drawing(path: list[str]) -> str:
    taken, lines = set(pairwise(path)), []
    for node, successors in NODES.items():
        name = node.__name__
        lines.append(f'{name} [fillcolor="#0b5cad" fontcolor=white]' if name in path else name)
        lines += [f"{name} -> {to}" + ' [color="#0b5cad" penwidth=2.5]' * ((name, to) in taken) for to in successors]
    look = 'node [shape=box style="rounded,filled" fillcolor=white color="#b4c0d0" fontname=Helvetica fontsize=11]'
    return f'digraph {{ rankdir=LR; bgcolor=transparent; {look}; edge [color="#c9d2de"]; {"; ".join(lines)} }}'
