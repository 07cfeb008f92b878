"""The customers' page."""

import logging
from concurrent.futures import wait

import streamlit as st

from parceldesk.desk import MAX_MESSAGE
from parceldesk.errors import MessageError
from parceldesk.web.cards import STYLE, draw, draw_turn, label
from parceldesk.web.site import Pending, Site, current_site
from parceldesk.web.visitors import current_visitor

TURNS_SHOWN = 60
PROGRESS = {
    "understand": "Reading your message",
    "plan": "Working out what you need",
    "guard": "Checking the details",
    "tools": "Looking it up",
    "retrieve": "Searching our documents",
    "respond": "Writing the answer",
}
log = logging.getLogger(__name__)


def show_chat() -> None:
    try:
        _page(current_site())
    except Exception:  # a customer must never see a traceback
        log.exception("The chat page failed")
        st.error("Sorry, the chat isn't working at the moment. Please reload the page in a little while.")


def _page(site: Site) -> None:
    company, records, visitor = site.desk.store.tariff().company, site.desk.records, current_visitor()
    st.set_page_config(f"{company.name} support", "📦")
    st.html(STYLE)
    with st.container(key="masthead", horizontal=True, vertical_alignment="center", wrap=False):
        st.html(draw("masthead", company=company))
        st.button("New conversation", icon=":material/add:", on_click=_start_again, args=[site, visitor], key="new")
    thread = records.thread_of(visitor)

    # Not max_chars, which would cut a pasted message short without a word.
    message = st.chat_input("Type your question", submit_mode="disable") or st.session_state.pop("suggested", None)
    pending = site.send(thread, message) if message else site.pending.get(thread)
    if pending:
        wait([pending.reply], 0.2)  # most turns are done by then, and need no progress shown
    waiting = pending is not None and not pending.reply.done()

    limit = None if st.session_state.get("show_all") == thread else TURNS_SHOWN
    turns = records.conversation(thread, limit + 1 if limit else -1)
    if limit and len(turns) > limit:
        st.button(
            "Show earlier messages", type="tertiary", on_click=st.session_state.update, kwargs={"show_all": thread}
        )
        turns = turns[1:]
    with st.container(key="conversation"):
        for turn in turns:
            st.html(draw_turn(turn, latest=turn is turns[-1]))
        if pending and waiting:
            _show_progress(pending, site)
        elif pending:
            _show_refusal(pending)
    if not turns and not pending:
        _welcome(site)


def _start_again(site: Site, visitor: str) -> None:
    site.desk.records.start_thread(visitor)


def _show_progress(pending: Pending, site: Site) -> None:
    place = st.empty()
    while not pending.reply.done():
        place.html(
            draw("working", message=pending.message[:MAX_MESSAGE], doing=PROGRESS[pending.step], text=pending.text)
        )
        wait([pending.reply], 0.25)
    # Drawn in place: running the page again would take the keyboard's focus from the input.
    turn = None if pending.reply.exception() else site.desk.records.turn(pending.reply.result().trace)
    if turn:
        place.html(draw_turn(turn, latest=True))
    else:
        place.empty()
        _show_refusal(pending)


def _show_refusal(pending: Pending) -> None:
    try:
        pending.reply.result()
    except MessageError as error:
        st.html(draw("refused", message=pending.message.strip()[: 5 * MAX_MESSAGE], cause=str(error)))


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
    for route in tariff.routes[:1]:
        questions.append(f"How much is 5 {tariff.company.weight_unit} from {route.origin} to {route.destination}?")
    return [
        *questions,
        "If I send a parcel tomorrow, when will it arrive?",
        "Which services do you offer?",
        "How do I claim for a damaged parcel?",
    ]
