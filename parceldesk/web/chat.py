"""The customers' page."""

from concurrent.futures import wait

import streamlit as st

from graph.turn import Turn
from parceldesk.errors import MessageError
from parceldesk.messages import MAX_MESSAGE
from parceldesk.records.turns import TurnRecord
from parceldesk.web.cards import STYLE, draw, draw_turn, label
from parceldesk.web.site import Pending, Site
from parceldesk.web.visitors import current_client, current_visitor

TURNS_SHOWN = 60
POLL_SECONDS = 2
PROGRESS = {
    "understand": "Reading your message",
    "plan": "Working out what you need",
    "guard": "Checking the details",
    "tools": "Looking it up",
    "retrieve": "Searching our documents",
    "respond": "Writing the answer",
}
THUMBS = {0: -1, 1: 1, None: 0}  # from st.feedback's values to the stored ones


def show_chat(site: Site, *, is_staff: bool) -> None:
    records, visitor = site.desk.records, current_visitor()
    _masthead(site, visitor, is_staff=is_staff)
    thread = records.visitors.current_thread(visitor)

    # Not max_chars, which would cut a pasted message short without a word.
    message = st.chat_input("Type your question", submit_mode="disable") or st.session_state.pop("suggested", None)
    pending = _send(site, thread, message) if message else site.pending.get(thread)
    if pending:
        wait([pending.reply], 0.2)  # most turns are done by then, and need no progress shown
    waiting = pending is not None and not pending.reply.done()

    limit = None if st.session_state.get("show_all") == thread else TURNS_SHOWN
    turns = records.turns.conversation(thread, limit and limit + 1)
    if limit and len(turns) > limit:
        st.button(
            "Show earlier messages", type="tertiary", on_click=st.session_state.update, kwargs={"show_all": thread}
        )
        turns = turns[1:]
    with st.container(key="conversation"):
        for turn in turns:
            _show_turn(site, turn, latest=turn is turns[-1])
        if pending and waiting:
            turns += _show_progress(pending, site, drawn={turn.id for turn in turns})
        if pending:
            _show_refusal(pending)
        if turns and records.tickets.open_in(thread):
            _follow_ticket(site, thread, turns[-1].id)
        elif turns:
            _show_choices(turns[-1])
    if not turns and not pending:
        _welcome(site)


def _masthead(site: Site, visitor: str, *, is_staff: bool) -> None:
    company = site.desk.store.tariff().company
    st.set_page_config(f"{company.name} support", "📦", "centered")
    st.html(STYLE)
    with st.container(key="masthead", horizontal=True, vertical_alignment="center", wrap=False):
        st.html(draw("masthead", company=company, is_staff=is_staff))
        if st.button("New conversation", icon=":material/add:", key="new") and not site.start_afresh(visitor):
            st.toast("Ask something new below. These messages stay until our team has closed your ticket.")
        if st.button("Delete my conversation", icon=":material/delete:", key="delete", help="Delete my conversation"):
            _confirm_deletion(site, visitor)
    if st.session_state.pop("deleted", False):
        st.toast("Your conversation is deleted.")


@st.dialog("Delete your conversation?")
def _confirm_deletion(site: Site, visitor: str) -> None:
    st.write("This deletes every conversation from this browser, and any request for a person. It can't be undone.")
    with st.container(horizontal=True):
        if st.button("Delete", type="primary"):
            site.forget(visitor)
            st.session_state["deleted"] = True
            st.rerun()
        if st.button("Keep it"):
            st.rerun()


def _send(site: Site, thread: str, message: str) -> Pending:
    try:
        site.messages.require(current_client())
        return site.send(current_client(), thread, Turn(message))
    except MessageError as error:
        (refused := Pending(message)).reply.set_exception(error)
        return refused


def _show_turn(site: Site, turn: TurnRecord, *, latest: bool) -> None:
    st.html(draw_turn(turn, latest=latest))
    if turn.outcome not in ("staff", "waiting"):
        given = next(value for value, stored in THUMBS.items() if stored == turn.feedback)
        st.feedback(key=f"rating-{turn.id}", default=given, on_change=_rate, args=[site, turn])


def _show_choices(turn: TurnRecord) -> None:
    if not (choices := turn.reply.get("choices")):  # a reply stored by an earlier version has no such field
        return
    with st.container(horizontal=True, key="choices"):
        for place, choice in enumerate(choices):
            # Not on_click, which would send a "Yes" from a tab that still shows an earlier question.
            if st.button(label(choice["label"]), key=f"choice-{turn.id}-{place}"):
                st.session_state["suggested"] = choice["label"]
                st.rerun()


def _rate(site: Site, turn: TurnRecord) -> None:
    site.desk.records.rate(turn.thread, turn.id, THUMBS[st.session_state[f"rating-{turn.id}"]])


def _show_progress(pending: Pending, site: Site, drawn: set[str]) -> list[TurnRecord]:
    place = st.empty()
    while not pending.reply.done():
        doing = PROGRESS[pending.steps[-1] if pending.steps else "understand"]
        place.html(draw("working", message=pending.message[:MAX_MESSAGE], doing=doing, text=pending.text))
        wait([pending.reply], 0.25)
    place.empty()
    turn = None if pending.reply.exception() else site.desk.records.turns.get(pending.reply.result().trace)
    if not turn or turn.id in drawn:
        return []
    _show_turn(site, turn, latest=True)  # running the page again would take the keyboard's focus from the input
    return [turn]


def _show_refusal(pending: Pending) -> None:
    try:
        pending.reply.result()
    except MessageError as error:
        st.html(draw("refused", message=pending.message.strip()[: 5 * MAX_MESSAGE], cause=str(error)))


@st.fragment(run_every=POLL_SECONDS)
def _follow_ticket(site: Site, thread: str, last_drawn: str) -> None:
    """Draw what staff have written since the page ran. The choices are drawn here so that it removes them."""
    recent = site.desk.records.turns.conversation(thread, TURNS_SHOWN)
    drawn = next((count for count, turn in enumerate(recent, 1) if turn.id == last_drawn), 0)
    for turn in recent[drawn:]:
        st.html(draw_turn(turn, latest=turn is recent[-1]))
    if recent:
        _show_choices(recent[-1])
    if (ticket := site.desk.records.tickets.open_in(thread)) and ticket.taken_over:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("A person has this conversation, so the assistant is quiet.", width="content")
            if st.button(back := site.desk.language.plain("button.assistant")):
                st.session_state["suggested"] = back
                st.rerun()


def _welcome(site: Site) -> None:
    with st.container(key="welcome"):
        st.html(draw("welcome", company=site.desk.store.tariff().company))
        with st.container(horizontal=True, key="suggestions"):
            for question in _suggestions(site):
                st.button(label(question), on_click=st.session_state.update, kwargs={"suggested": question})


def _suggestions(site: Site) -> list[str]:
    store = site.desk.store
    tariff = store.tariff()
    # A real customer's parcel is never shown to others.
    number = store.sample_number() if site.settings.is_demo else None
    questions = [f"Where is {number}?" if number else "Track my parcel"]
    for route in [route for route in tariff.routes if route.origin != route.destination][:1]:
        questions.append(f"How much is 5 {tariff.company.weight_unit} from {route.origin} to {route.destination}?")
    return [
        *questions,
        "If I send a parcel tomorrow, when will it arrive?",
        "Which services do you offer?",
        "How do I claim for a damaged parcel?",
    ]
