"""The ways that a conversation goes on, is mended, and ends."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from parceldesk.records.database import erase_logs

QUOTE = "What would 9 lb cost from Lyon to Milan?"
ASKED = {"origin": "France", "destination": "Italy", "weight": "9 lb"}


@pytest.mark.parametrize("message", ["hi", "how are you?", "cheers", "bye for now", "are you a robot?"])
def test_small_talk_runs_nothing(chat, message):
    reply = chat(message)
    assert reply.text and not (reply.calls or reply.sources or reply.asks or reply.declined or reply.model_calls)


def test_it_asks_once_for_all_that_is_missing_and_repeats_the_rest(chat):
    reply = chat("I need a quote with express")
    assert reply.asks == ["origin", "destination", "weight"] and "with Express" in reply.text
    assert chat("going to Milan").asks == ["origin", "weight"]
    assert chat("Lyon").asks == ["weight"]
    reply = chat("9")
    assert reply.calls[0]["arguments"] == ASKED | {"services": ["Express"]}
    assert "I took 9 to mean 9 lb" in reply.text


@pytest.mark.parametrize(
    ("messages", "change"),
    [
        (["sorry, it's 11 lb"], {"weight": "11 lb"}),
        (["make it 12"], {"weight": "12 lb"}),
        (["that should be kilos"], {"weight": "9 kg"}),
        (["how about Seville?"], {"destination": "Spain"}),
        (["Hamburg, not Lyon"], {"origin": "Germany"}),
        (["and in the opposite direction?"], {"origin": "Italy", "destination": "France"}),
        (["add express"], {"services": ["Express"]}),
        (["add express and pickup", "take the express off"], {"services": ["Pick from home"]}),
        (["add express", "no extras after all"], {}),
        (["what if a driver comes and collects it from my flat?"], {"services": ["Pick from home"]}),
        (["the box is 10x10x10 in"], {"size": "10x10x10 in"}),
    ],
)
def test_changes(chat, messages, change):
    assert chat.arguments(QUOTE, *messages) == ASKED | change


@pytest.mark.parametrize(
    "message",
    [
        "price to Milan from Lyon, 9 lb",
        "I'm in Lyon and my cousin is in Milan. What's the postage on 9 lb?",
        "I live in Milan and a shop in Lyon is sending me 9 lb. What will it cost?",
        "Lyon-Milan 9lb cost, no express",
        "what do you charge for 9 lb from our French factory to our Italian office",
    ],
)
def test_the_ends_in_any_order(chat, message):
    assert chat.arguments(message) == ASKED


def test_another_tool_takes_over_the_values(chat):
    reply = chat(QUOTE, "and when would it arrive?")
    assert reply.calls == [{"tool": "estimate_delivery", "arguments": {"origin": "France", "destination": "Italy"}}]


@pytest.mark.parametrize("digression", ["Which payment cards do you accept?", "track TRK123456789", "thanks"])
def test_it_returns_after_a_digression(chat, digression):
    assert chat.arguments("price from Lyon to Milan?", digression, "ok, it's 9 lb") == ASKED


def test_a_new_request_starts_clean(chat):
    assert chat(QUOTE, "add express", "What's the price from Madrid to Osaka?").asks == ["weight"]
    assert chat.arguments("2 kg") == {"origin": "Spain", "destination": "Japan", "weight": "2 kg"}
    assert chat("I have another parcel, how much would it be?").asks == ["origin", "destination", "weight"]


def test_cancelling_forgets_the_request(chat):
    assert not chat("price from Lyon to Milan?", "never mind, forget it").asks
    assert chat("how much for 9 lb?").asks == ["origin", "destination"]


def test_several_requests_in_one_message(chat):
    reply = chat(f"Track TRK123456789 please. {QUOTE} And can I pay with Visa?")
    assert [call["tool"] for call in reply.calls] == ["track_package", "quote_shipping"]
    assert reply.sources[0]["file"] == "payment.md"


def test_alternatives_are_each_looked_up(chat):
    reply = chat("price for 9 lb from Lyon to Milan or Madrid")
    assert [call["arguments"]["destination"] for call in reply.calls] == ["Italy", "Spain"]


def test_a_number_of_another_shape_is_not_looked_up(chat):
    reply = chat("track TRK12345")
    assert (reply.calls, reply.asks) == ([], ["tracking_number"]) and "TRK12345 doesn't look like" in reply.text


@pytest.fixture
def torn(chat, monkeypatch):
    """Say something that the tagger takes for a price or for an arrival date, about equally."""
    tagger = chat.desk.context().local.tagger
    tag = tagger.tag

    def unsure(*given):
        tagging = tag(*given)
        segment = replace(tagging.segments[0], intents={"price": 0.35, "transit_time": 0.33, "route": 0.32})
        return replace(tagging, segments=[segment])

    def say():
        with monkeypatch.context() as patch:
            patch.setattr(tagger, "tag", unsure)
            return chat(QUOTE)

    return say


@pytest.mark.parametrize(
    ("answer", "tool"), [("the first one", "quote_shipping"), ("How long delivery takes", "estimate_delivery")]
)
def test_it_offers_the_likeliest_needs_when_the_chat_model_disagrees(chat, model, torn, answer, tool):
    model.script = [{"tool": "transit_time"}]
    reply = torn()
    assert reply.declined and not reply.calls and reply.needs[0] == "price"
    assert [choice["label"] for choice in reply.choices] == [
        "Get a price",
        "How long delivery takes",
        "Where you ship",
        "Talk to a person",
    ]
    (call,) = chat(answer).calls
    assert (call["tool"], call["arguments"]["origin"]) == (tool, "France")


def test_a_doubt_that_the_chat_model_shares_the_guess_on_is_acted_on(chat, model, torn):
    chat("hello there")
    model.script = [{"tool": "price"}]
    assert torn().calls[0]["arguments"] == ASKED and "Customer: hello there" in model.prompts[0]


def test_asking_for_a_person_opens_one_ticket_with_the_transcript(chat):
    reply = chat(QUOTE, "let me talk to a human")
    assert reply.handoff in reply.text and "support@demolivery.example" in reply.text
    assert chat("I want a human now").handoff == reply.handoff
    first, *_ = chat.desk.records.turns.conversation(chat.desk.records.tickets.get(reply.handoff).thread)
    assert first.message == QUOTE and "$45.00" in first.reply["text"]


def test_after_two_tries_it_offers_a_person(chat):
    assert "person" not in chat("where is my parcel", "where is my parcel").text
    assert "pass you to a person" in chat("where is my parcel").text
    assert chat("yes please").handoff


def test_yes_means_nothing_without_an_offer(chat):
    assert not chat("hello", "yes please").handoff


@pytest.mark.parametrize("message", ["book the collection for me", "Please close my account"])
def test_it_never_claims_to_have_acted(chat, message):
    reply = chat(message)
    assert reply.text.startswith("I can't make changes") and not reply.calls


def test_a_conversation_survives_a_restart(open_chat):
    before, after = open_chat(), open_chat()
    before("price from Lyon to Milan?")
    after.thread = before.thread
    assert after.arguments("9 lb") == ASKED


def test_conversations_share_nothing(chat):
    chat(QUOTE)
    chat.thread += "-other"
    assert chat("how much for 3 lb?").asks == ["origin", "destination"]


def test_two_messages_at_once_both_count(chat):
    chat("I need a quote")
    with ThreadPoolExecutor() as pool:
        list(pool.map(chat, ["from Lyon", "to Milan"]))
    assert chat.arguments("9 lb") == ASKED


def test_a_long_chat_stores_in_proportion_and_still_declines(open_chat, settings):
    chat, sizes = open_chat(), []
    for _ in range(5):
        chat(*(f"What would {n % 60 + 1} lb cost from Lyon to Milan?" for n in range(100)))
        erase_logs(settings)
        sizes.append(sum(path.stat().st_size for path in settings.home.glob("*.sqlite")))
    assert sizes[4] - sizes[3] < 1.1 * (sizes[1] - sizes[0])
    memory = chat.desk.graph.get_state({"configurable": {"thread_id": chat.thread}}).values["memory"]
    assert len(str(memory)) < 4000
    assert chat("Who composed the Four Seasons?").declined


def test_a_parcel_that_is_not_found_is_looked_up_once(chat):
    reply = chat("track TRK000000000")
    assert len(reply.calls) == 1 and "can't find a parcel" in reply.text and not reply.model_calls


def test_a_way_to_reach_the_customer_goes_on_the_ticket(chat):
    reply = chat("let me talk to a human", "it's someone@customer.example")
    assert chat.desk.records.tickets.get(reply.handoff).contact == "someone@customer.example"


def test_a_tracking_number_is_looked_up_beside_any_other_request(chat):
    reply = chat("TRK123456789 and a price for 9 lb Lyon to Milan")
    assert [call["tool"] for call in reply.calls] == ["track_package", "quote_shipping"]


def test_a_correction_keeps_its_units(chat):
    arguments = chat.arguments("price for 2 kg, 40x30x20 cm, Lyon to Milan", "it's 3, sorry", "and the box is 9x9x9")
    assert (arguments["weight"], arguments["size"]) == ("3 kg", "9x9x9 cm")


def test_a_request_with_all_its_values_is_not_declined_for_its_odd_contents(chat):
    assert chat.arguments("how much is 5 lb of red shirts from Mexico to Germany")["weight"] == "5 lb"


def test_that_price_points_back_past_another_lookup(chat):
    asked = chat.arguments("price of 9 lb from Lyon to Milan", "track TRK123456789", "put express on that price")
    assert (asked["weight"], asked["services"]) == ("9 lb", ["Express"])
