"""Values that are beside the point, partial or corrected. On the demo, 3 kg from Paris to Berlin is $33.07."""

import tracemalloc

import pytest

QUESTION = "How much is 3 kg from Paris to Berlin?"
OLD_MAIL = "\n\nOn 2 Jan, Sales wrote:\n> Your quote for 12 kg from Madrid to Rome was $140"


@pytest.mark.parametrize("more", [" Sent from my Galaxy A54 5G", " Last time it cost 40 pounds", OLD_MAIL])
def test_what_is_beside_the_point_changes_no_price(chat, more):
    reply = chat(QUESTION + more)
    assert len(reply.calls) == 1 and "**$33.07**" in reply.text
    assert all(call["arguments"] == reply.calls[0]["arguments"] for call in chat(more.strip()).calls)


@pytest.mark.parametrize(
    ("words", "weight"),
    [
        ("2 kg plus 500 g of packaging", "2.5 kg"),
        ("1 250 g", "1250 g"),
        ("2kg500", "2.5 kg"),
        ("under 20 pounds", "20 lb"),
        ("4 jars of 500 g each in one box", "2000 g"),
    ],
)
def test_a_weight_is_priced_whole(chat, words, weight):
    assert chat.arguments(f"price from Paris to Berlin for {words}")["weight"] == weight


@pytest.mark.parametrize("words", ["1,250 kg", "2-3 kg"])
def test_an_ambiguous_weight_is_asked_for_and_the_last_one_does_not_stand_in(chat, words):
    reply = chat(QUESTION, f"sorry, it weighs {words}")
    assert (reply.calls, reply.asks) == ([], ["weight"])


def test_a_size_in_mixed_units_gets_the_plausible_reading_stated(chat):
    reply = chat(f"{QUESTION} box is 1m x 40 x 30")
    assert reply.calls[0]["arguments"]["size"] == "100x40x30 cm" and "I took the size to be" in reply.text


@pytest.mark.parametrize(
    ("message", "change"),
    [
        ("no wait 22", {"weight": "22 lb"}),
        ("it's 2 lb heavier", {"weight": "22 lb"}),
        ("I took 3 lb out", {"weight": "17 lb"}),
        ("never mind express", {"services": ["Pick from home"]}),
    ],
)
def test_a_correction_changes_only_what_it_names(chat, message, change):
    before = chat.arguments("price for 20 lb from Paris to Berlin with express and pickup")
    assert chat.arguments(message) == before | change


def test_the_price_comes_back_after_an_arrival_date(chat):
    assert "**$89.07**" in chat(QUESTION, "when would it arrive?", "add express", "how much is that?").text


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("in 3 working days", "2027-01-15"),
        ("at the end of the month", "2027-01-31"),
        ("two weeks on Friday", "2027-01-29"),
        ("on Thursday at 6pm", "2027-01-15"),
    ],
)
def test_the_day_of_handing_in_is_read_whole(chat, words, day):
    assert chat.arguments(f"Paris to Berlin, when would it arrive if I send it {words}?")["send_date"] == day


@pytest.mark.parametrize("words", ["next month", "after Easter"])
def test_a_day_that_cannot_be_read_is_asked_for(chat, words):
    reply = chat(f"Paris to Berlin, when would it arrive if I send it {words}?")
    assert (reply.calls, reply.asks) == ([], ["day"])
    assert chat.arguments("3 February")["send_date"] == "2027-02-03"


def test_a_long_list_of_values_takes_little_memory_and_at_most_ten_lookups(chat):
    places = ["Paris", "Berlin", "Madrid", "Rome", "Tokyo", "Toronto", "London"]
    lines = (
        f"from {places[n % 7]} or {places[n % 5]} to {places[n % 3]}, {n} kg or {n}x{n}x9 cm" for n in range(1, 40)
    )
    tracemalloc.start()
    try:
        reply = chat(f"Price {', '.join(lines)}"[:1700])
        assert tracemalloc.get_traced_memory()[1] < 30 * 2**20 and len(reply.calls) <= 10
    finally:
        tracemalloc.stop()


def test_an_unread_day_is_not_defaulted_a_turn_later(chat):
    assert chat("How long to Berlin if I send it next month?", "from Paris").asks == ["day"]
