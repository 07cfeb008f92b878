"""Card numbers, expiry and deletion."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import luhn

from graph.language import Language
from parceldesk.carrier import LOCALES
from parceldesk.carrier.readers.tracking import TrackingNumbers
from parceldesk.messages import MASK, without_cards
from parceldesk.records.housekeeping import expire_some
from parceldesk.staff import inbox
from parceldesk.web.rates import client_of

CARD = "4111111111111111"


def stored_bytes(settings):
    return b"".join(path.read_bytes() for path in settings.home.glob("*.sqlite*"))


@given(st.from_regex(r"[45][0-9]{14}", fullmatch=True), st.sampled_from(["", " ", "-", ".", " - "]))
def test_a_card_is_masked_however_it_is_spaced(digits, gap):
    number = digits + luhn.calc_check_digit(digits)
    typed = gap.join(number[n : n + 4] for n in range(0, 16, 4))
    assert without_cards(f"charge {typed} for 5 kg", []) == f"charge {MASK} for 5 kg"


@pytest.mark.parametrize(
    ("message", "masked"),
    [
        (f"where is {CARD}?", f"where is {CARD}?"),
        ("where is 4111 1111 1111 1111?", "where is 4111 1111 1111 1111?"),
        (f"my card is {CARD}", f"my card is {MASK}"),
        (f"{CARD} 12/29 cvv 123", f"{MASK} 12/29 cvv [hidden]"),
        (f"I paid by card. Where is {CARD}?", f"I paid by card. Where is {CARD}?"),
        (f"the driver's card says {CARD}", f"the driver's card says {CARD}"),
        (f"{CARD} exp 1/29, security code 123", f"{MASK} exp 1/29, security code [hidden]"),
        ("the locker's security code is 4821", "the locker's security code is 4821"),
        ("ring +4915123456787", "ring +4915123456787"),
        (f"card no. {CARD}", f"card no. {MASK}"),
        ("3782 822463 10005, or ring 0161 496 0000", f"{MASK}, or ring 0161 496 0000"),
    ],
)
def test_an_all_digit_tracking_number_is_not_taken_for_a_card(with_company, message, masked):
    numbers = TrackingNumbers(with_company(tracking_pattern=r"\d{16}"), Language.load("en", LOCALES))
    assert without_cards(message, numbers.find(message)) == masked


def test_no_card_number_is_stored(open_chat, settings):
    chat = open_chat()
    assert "hidden your card" in chat(f"Why was {CARD} charged twice?").text
    reply = chat(f"price from Lyon to Milan on {CARD}", "let me talk to a human", f"use {CARD}")
    inbox.reply_to(chat.desk, chat.desk.records.tickets.open_in(chat.thread), f"I refunded {CARD}.")
    assert MASK in chat.desk.records.turns.get(reply.trace).message and CARD.encode() not in stored_bytes(settings)


def test_old_conversations_expire_unless_a_ticket_is_open(open_chat):
    chat = open_chat()
    desk, old = chat.desk, chat.thread
    chat("Do you sponsor football clubs?", "price from Lyon to Milan?")
    chat.thread = "waiting"
    ticket = desk.records.tickets.get(chat("let me talk to a human").handoff)
    chat.thread, before = "recent", time.time()
    chat("hello")
    while expire_some(desk, before):
        pass
    assert {turn.thread for turn in desk.records.turns.search()} == {"waiting", "recent"}
    assert not desk.records.gaps.latest(1) and not desk.checkpoints.get({"configurable": {"thread_id": old}})
    inbox.close(desk, ticket)
    while expire_some(desk, time.time()):
        pass
    assert not desk.records.turns.search() and not desk.records.tickets.get(ticket.id)


def test_a_deleted_conversation_leaves_no_words_in_the_files(open_chat, settings):
    chat = open_chat()
    chat("price from Lyon to Milan for Quillfeather?", "Do you sponsor Quillfeather United?", "let me talk to a human")
    assert b"Quillfeather" in stored_bytes(settings)
    chat.desk.forget(chat.thread)
    assert b"Quillfeather" not in stored_bytes(settings) and not chat.desk.records.tickets.count_open()


def test_one_ipv6_network_is_one_client():
    assert client_of("2001:db8::1") == client_of("2001:db8::2") != client_of("2001:db8:0:1::1")
    assert client_of("::ffff:192.0.2.1") == client_of("192.0.2.1") != client_of("::ffff:192.0.2.2")
