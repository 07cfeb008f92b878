"""Tickets: the list, and one ticket with its conversation."""

import streamlit as st

from parceldesk.errors import MessageError
from parceldesk.handoff import DELIVERED
from parceldesk.records.tickets import Ticket
from parceldesk.staff.describing import clock, filed, parcels
from parceldesk.staff.inbox import close, in_question, reply_to
from parceldesk.web.cards import draw
from parceldesk.web.sign_in import STAFF_COOKIE
from parceldesk.web.site import Site
from parceldesk.web.staff.parts import PAGE, go, heading, paged, report, row

POLL_SECONDS = 2
TURNS_SHOWN = 100


def show(site: Site) -> None:
    seen = _news(site)
    if not (named := st.query_params.get("ticket")):
        _list(site)
    else:
        if st.button("All tickets", icon=":material/arrow_back:", type="tertiary"):
            go()
        if ticket := site.desk.records.tickets.get(named):
            _ticket(site, ticket)
        else:
            st.info("There is no such ticket. The customer may have deleted the conversation.")
    _refresh(site, seen)


def _news(site: Site) -> object:
    records = site.desk.records
    if ticket := records.tickets.get(st.query_params.get("ticket", "")):
        return ticket, records.turns.conversation(ticket.thread, 1)
    listed = records.tickets.listed(limit=PAGE)
    return records.tickets.count_open(), listed, [records.filings.of(ticket.id) for ticket in listed]


@st.fragment(run_every=POLL_SECONDS)
def _refresh(site: Site, seen: object) -> None:
    if not site.access.admits(st.context.cookies.get(STAFF_COOKIE, "")) or _news(site) != seen:
        st.rerun()


def _list(site: Site) -> None:
    records = site.desk.records
    st.subheader(f"Inbox: {records.tickets.count_open():,} open", anchor=False)
    kind = st.segmented_control("Show", ["Open", "Closed"], default="Open", required=True, label_visibility="collapsed")
    for ticket in paged(
        f"{kind} tickets",
        lambda limit, skip: records.tickets.listed(closed=kind == "Closed", limit=limit, skip=skip),
        "No tickets here. One opens when a customer asks for a person.",
    ):
        said = " / ".join([turn.message for turn in records.turns.conversation(ticket.thread, 4) if turn.message])
        filings = [f"{filed(filing)}: {filing.words}" for filing in records.filings.of(ticket.id)]
        if row(ticket.id, "View", ticket.id, _badges(ticket), [parcels(ticket), *filings, said, _facts(ticket)]):
            go(ticket=ticket.id)


def _ticket(site: Site, ticket: Ticket) -> None:
    desk, is_whole = site.desk, st.query_params.get("turns") == "all"
    turns = desk.records.turns.conversation(ticket.thread, None if is_whole else TURNS_SHOWN)
    talk, facts = st.columns([3, 2], gap="large")
    with facts:
        webhook = ticket.delivery and f"Webhook: {ticket.delivery}"
        heading(ticket.id, _badges(ticket), [_facts(ticket), parcels(ticket), webhook])
        if filings := desk.records.filings.of(ticket.id):
            st.html(draw("desk/filings", filings=filings))
        if ticket.delivery not in ("", DELIVERED) and desk.webhook.is_set and st.button("Send the webhook again"):
            desk.webhook.deliver(ticket)
            st.rerun()
        if len(turns) == TURNS_SHOWN and not is_whole and st.button("Show earlier messages"):
            go(ticket=ticket.id, turns="all")
        if blocks := in_question(turns):
            st.caption("The parcel or quote in question, as the customer saw it")
            st.html(draw("turn", message="", blocks=blocks, latest=False))
    with talk:
        st.html(draw("desk/transcript", turns=turns))
        if not ticket.closed:
            _reply_form(site, ticket)


def _reply_form(site: Site, ticket: Ticket) -> None:
    # The field is emptied only by a reply that was sent, so a refused one isn't lost.
    sent = st.session_state.get("replies_sent", 0)
    with st.form(f"reply-{ticket.id}", border=False):
        text = st.text_area("Your reply", key=f"reply-{ticket.id}-{sent}")
        st.caption("It appears in the customer's chat. The assistant then stays quiet until you close the ticket.")
        with st.container(horizontal=True):
            is_sent = st.form_submit_button("Send", type="primary")
            is_closed = st.form_submit_button("Close the ticket", help="Anything typed above is sent first.")
        try:
            if is_sent or (is_closed and text.strip()):
                reply_to(site.desk, ticket, text)
                st.session_state["replies_sent"] = sent + 1
            if is_closed:
                close(site.desk, ticket)
                go()
            if is_sent:
                st.rerun()
        except MessageError as error:
            report(str(error), refused=True)


def _badges(ticket: Ticket) -> list[str]:
    state = "Closed" if ticket.closed else "Needs a reply" if ticket.waiting else "Answered"
    return [state, *(["Webhook failed"] if ticket.delivery.startswith("failed") else [])]


def _facts(ticket: Ticket) -> str:
    contact = f"Reach them at {ticket.contact}" if ticket.contact else "They left no way to reach them"
    return f"Opened {clock(ticket.opened)} · {contact}"
