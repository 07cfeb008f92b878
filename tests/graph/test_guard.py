"""The guard, against a model that proposes whatever it is told to."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph.guard import Evidence, check
from graph.nodes import understand
from graph.state import Given, Request


@pytest.fixture
def propose(chat, model, monkeypatch):
    """Make the classifier unsure between a tool and the documents, so that the model gets its say."""

    def propose(message, tool, output):
        classifier = chat.desk.context().reader.classifier
        real = classifier.classify

        def unsure(texts):
            return [(dict.fromkeys(scores, 0.0) | {tool: 0.75, "question": 0.25}, v) for scores, v in real(texts)]

        with monkeypatch.context() as patch:
            patch.setattr(classifier, "classify", unsure)
            patch.setattr(understand, "SURE", 1.1)
            patch.setattr(understand, "_contest", lambda *_: [])
            patch.setattr(understand, "WORTH_ASKING", 0)
            model.script = [output]
            reply = chat(message)
        assert reply.model_calls == 1
        return reply

    return propose


@pytest.mark.parametrize(
    ("number", "reason"),
    [
        *((empty, "is empty") for empty in (None, "", "  ", [], "unknown", "N/A", "<tracking_number>", "XXXXXXXX")),
        (123456789, "is not a tracking number"),
        ({"id": 1}, "is not a tracking number"),
        ("TRK123456789", "which the customer didn't give"),
    ],
)
def test_a_bad_value_never_runs(propose, number, reason):
    reply = propose(
        "Where's my parcel?", "track_package", {"tool": "track_package", "arguments": {"tracking_number": number}}
    )
    assert (reply.calls, reply.asks) == ([], ["tracking_number"])
    assert reason in reply.rejected[0]["reason"]


@pytest.mark.parametrize("weight", [0, "0 lb", "", "heavy", True, "5 lb"])
def test_the_customer_is_asked_for_exactly_what_is_missing(propose, weight):
    arguments = {"origin": "Spain", "destination": "Japan", "weight": weight}
    reply = propose("What does it cost to Japan?", "quote_shipping", {"tool": "quote_shipping", "arguments": arguments})
    assert (reply.calls, reply.asks) == ([], ["origin", "weight"])
    assert "to Japan" in reply.text and "Spain" not in reply.text


@pytest.mark.parametrize(
    "arguments",
    [
        {"origin": "", "destination": ""},
        {"route": []},
        {"origin": "Canada", "destination": "Mexico"},
        "Mexico",
        {"services": ["Express"]},
    ],
)
def test_the_customers_own_values_are_filled_in(propose, arguments):
    reply = propose("can I ship from Mexico to Canada?", "get_route", {"tool": "get_route", "arguments": arguments})
    assert reply.calls == [{"tool": "get_route", "arguments": {"origin": "Mexico", "destination": "Canada"}}]
    assert reply.text.startswith("Yes, we ship from Mexico to Canada") and reply.rejected


def test_one_place_is_not_taken_for_both_ends(propose):
    output = {"tool": "estimate_delivery", "arguments": {"origin": "Japan", "destination": "Japan"}}
    reply = propose("How long to Japan?", "estimate_delivery", output)
    assert (reply.calls, reply.asks) == ([], ["origin"])


def test_a_route_with_no_end_never_runs(propose):
    reply = propose("Can I ship there?", "get_route", {"tool": "get_route", "arguments": {}})
    assert (reply.calls, reply.asks) == ([], ["origin"])


def test_an_unknown_tool_never_runs(propose):
    reply = propose("Where's my parcel?", "track_package", {"tool": "issue_refund", "arguments": {"amount": 5}})
    assert (reply.calls, reply.asks) == ([], ["tracking_number"])
    assert reply.rejected == [{"tool": "issue_refund", "arguments": {"amount": 5}, "reason": "there is no such tool"}]


@pytest.mark.parametrize(
    "output",
    [
        'I called {"name": "track_package"}: it was Delivered',
        "<think>Delivered?</think>",
        "",
        "[1, 2]",
        ConnectionError("Delivered"),
    ],
)
def test_the_models_own_text_is_never_shown_or_believed(propose, output):
    reply = propose("Where's my parcel?", "track_package", output)
    assert (reply.calls, reply.asks) == ([], ["tracking_number"])
    assert "Delivered" not in reply.text and "{" not in reply.text


def test_code_is_checked_like_the_model(desk):
    held = Request(tool="track_package", given={"tracking_number": [Given(value="TRK123456789", words="TRK123456789")]})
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
    held = Request(tool="quote_shipping", given={"destination": [Given(value="Japan", words="tokyo")]})
    verdict = check(desk.context().tools["quote_shipping"], arguments, held, Evidence(["price to tokyo"]))
    assert (verdict.request.given, verdict.request.asked) == (held.given, ["origin", "weight"])
