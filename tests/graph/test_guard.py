"""The chat model as interpreter, and the guard against whatever it proposes."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph.guard import Evidence, check
from graph.memory import Request, SlotValue
from graph.tool import tool


@pytest.fixture
def interpreted(chat, model):
    """Say a message that the chat model reads, and answers as it is told to."""
    desk = chat.desk
    chat.desk = replace(desk, context=lambda: replace(desk.context(), interpreter="model"))

    def say(message, *outputs):
        model.script = list(outputs)
        reply = chat(message)
        assert reply.model_calls == len(outputs)
        return reply

    return say


def reads(intent, *values, flags=()):
    quotes = [dict(zip(("slot", "words", "how"), value, strict=False)) for value in values]
    return {"requests": [{"intent": intent, "values": quotes, "flags": list(flags)}]}


def test_it_reads_every_turn_with_the_conversation_in_view(interpreted, model):
    first = interpreted(
        "Lyon to Milan, what's the damage?", reads("price", ("origin", "Lyon"), ("destination", "Milan"))
    )
    assert (first.needs, first.asks) == (["price"], ["weight"])
    assert "$45.00" in interpreted("nine pounds", reads("details", ("weight", "nine pounds"))).text
    assert "Customer: Lyon to Milan" in model.prompts[1] and "Assistant: To work out the price" in model.prompts[1]
    assert "$55.00" in interpreted("and 2 lb of socks", reads("details", ("weight", "2 lb", "add"))).text


def test_it_carries_a_case_and_a_handoff(interpreted):
    assert interpreted("no box on my step", reads("not_received")).asks == ["tracking_number"]
    reply = interpreted("TRK673120489", reads("details", ("tracking_number", "TRK673120489")))
    assert reply.needs == ["not_received"] and "look around the entrances" in reply.text
    assert interpreted("enough, get me someone", reads("complaint", flags=["person"])).handoff


def test_a_button_needs_no_model(interpreted):
    interpreted("TRK635311294", reads("where_is", ("tracking_number", "TRK635311294")))
    assert interpreted("Talk to a person").handoff


@pytest.mark.parametrize("words", ["", "  ", "unknown", "N/A", "<tracking_number>", "XXXXXXXX", "parcel"])
def test_a_quote_that_holds_no_value_never_runs(interpreted, words):
    reply = interpreted("Where's my parcel?", reads("where_is", ("tracking_number", words)))
    assert (reply.calls, reply.asks) == ([], ["tracking_number"])


def test_an_invented_value_is_rejected_in_the_open(interpreted):
    reply = interpreted("Where's my parcel?", reads("where_is", ("tracking_number", "TRK123456789")))
    assert (reply.calls, reply.asks) == ([], ["tracking_number"]) and "TRK123456789" not in reply.text
    assert "which the customer didn't give" in reply.rejected[0]["reason"]


@pytest.mark.parametrize("weight", ["0 lb", "heavy", "5 lb"])
def test_the_customer_is_asked_for_exactly_what_is_missing(interpreted, weight):
    output = reads("price", ("origin", "Spain"), ("destination", "Japan"), ("weight", weight))
    reply = interpreted("What does it cost to Japan?", output)
    assert (reply.calls, reply.asks) == ([], ["origin", "weight"])
    assert "to Japan" in reply.text and "Spain" not in reply.text


def test_half_of_a_number_is_read_whole(interpreted):
    output = reads("price", ("origin", "Lyon"), ("destination", "Milan"), ("weight", "5 lb"))
    assert interpreted("15 lb from Lyon to Milan", output).calls[0]["arguments"]["weight"] == "15 lb"


def test_a_piece_of_an_earlier_number_is_not_priced(interpreted):
    interpreted(
        "25 lb from Lyon to Milan", reads("price", ("origin", "Lyon"), ("destination", "Milan"), ("weight", "25 lb"))
    )
    reply = interpreted("and to Madrid?", reads("details", ("destination", "Madrid"), ("weight", "5 lb")))
    assert reply.calls[0]["arguments"]["weight"] == "25 lb"


def test_one_place_is_not_taken_for_both_ends(interpreted):
    reply = interpreted("How long to Japan?", reads("transit_time", ("destination", "Japan"), ("origin", "Japan")))
    assert (reply.calls, reply.asks) == ([], ["origin"])


def test_an_invented_contact_is_not_stored(interpreted, chat):
    reply = interpreted("a human please", reads("person", ("contact", "someone@else.example")))
    assert chat.desk.records.tickets.get(reply.handoff).contact == ""


def test_a_route_with_no_end_never_runs(interpreted):
    reply = interpreted("Can I ship there?", reads("route"))
    assert (reply.calls, reply.asks) == ([], ["origin"])


@pytest.mark.parametrize(
    "output",
    [
        'I called {"name": "track_package"}: it was Delivered',
        "<think>Delivered?</think>",
        "",
        "[1, 2]",
        {"requests": []},
        reads("issue_refund"),
        ConnectionError("Delivered"),
    ],
)
def test_the_models_own_text_is_never_shown_or_believed(interpreted, output):
    reply = interpreted("Where's my parcel?", output)
    assert (reply.calls, reply.asks) == ([], ["tracking_number"])
    assert "Delivered" not in reply.text and "{" not in reply.text


@tool(read_only=True, render=str, examples=["when is high tide at Dover", "tide times for Calais"])
def tide_times(harbour: str):
    """Get the times of high and low tide at a harbour."""
    return "Noon."


def test_an_added_tools_plain_argument_must_be_in_the_customers_words(open_chat, model):
    chat = open_chat(tide_times)
    for harbour, reason in [*((empty, "is empty") for empty in (None, "", [], "N/A", "<harbour>")), (7, "is not text"), ("Hull", "didn't give")]:  # fmt: skip
        model.script = [{"tool": "tide_times", "arguments": [{"harbour": harbour}]}]
        reply = chat("when is high tide at the harbour?")
        assert (reply.calls, reply.asks) == ([], ["harbour"]) and reason in reply.rejected[0]["reason"]


def test_an_unknown_tool_never_runs(open_chat, model):
    model.script = [{"tool": "issue_refund", "arguments": {"amount": 5}}]
    reply = open_chat(tide_times)("when is high tide at the harbour?")
    assert not reply.calls
    assert reply.rejected == [{"tool": "issue_refund", "arguments": {"amount": 5}, "reason": "there is no such tool"}]


@pytest.mark.model
def test_the_real_model_answers_in_the_schema(open_chat, chat_model, settings, monkeypatch):
    monkeypatch.setitem(vars(settings), "interpreter", "model")
    chat = open_chat(using=chat_model)
    reply = chat("Where is TRK123456789?")
    assert reply.model_calls == 1 and not chat.desk.records.turns.get(reply.trace).error
    assert all(call["arguments"] == {"tracking_number": "TRK123456789"} for call in reply.calls)


def test_code_is_checked_like_the_model(desk):
    held = Request(
        tool="track_package", given={"tracking_number": [SlotValue(value="TRK123456789", words="TRK123456789")]}
    )
    assert check(desk.context().tools["track_package"], None, held, Evidence(["hello"])).request.asked == [
        "tracking_number"
    ]


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.text(max_size=8)
    | st.sampled_from(["Japan", "Spain", "5 lb", "Express"]),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=4,
)


@given(arguments=st.dictionaries(st.sampled_from(["origin", "destination", "weight", "size", "services", "x"]), JSON))
def test_no_proposal_adds_a_value(desk, arguments):
    held = Request(tool="quote_shipping", given={"destination": [SlotValue(value="Japan", words="tokyo")]})
    verdict = check(desk.context().tools["quote_shipping"], arguments, held, Evidence(["price to tokyo"]))
    assert (verdict.request.given, verdict.request.asked) == (held.given, ["origin", "weight"])
