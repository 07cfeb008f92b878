"""Tools that the graph has never heard of."""

from threading import Barrier, Event
from typing import Annotated, Literal

import pytest

from graph.tool import Argument, tool
from parceldesk.carrier import lookups

EXAMPLES = [f"{ask} {city}" for ask in ("what's the temperature in", "how warm is it in", "weather in", "is it cold in", "current temperature for") for city in ("Paris", "town", "the capital")]  # fmt: skip


def thermometer(function=lambda city: {"celsius": 7}, inferable=False, **options):
    @tool(read_only=True, examples=EXAMPLES, **options)
    def temperature(city: Annotated[str, Argument(inferable=inferable)], scale: Literal["C", "F"] = "C"):
        """Get the current temperature in a city."""
        return function(city)

    return temperature


def calls(*arguments):
    return {"tool": "temperature", "arguments": list(arguments)}


def test_the_model_reads_plain_arguments_and_words_the_result(open_chat, model):
    model.script = [calls({"city": "Oslo", "scale": "C"}), {"sentence": "It is 7 degrees in Oslo."}]
    reply = open_chat(thermometer())("what's the temperature in oslo?")
    assert reply.calls == [{"tool": "temperature", "arguments": {"city": "Oslo", "scale": "C"}}]
    assert (reply.text, reply.model_calls) == ("It is 7 degrees in Oslo.", 2)


def test_a_tool_without_examples_is_found_by_its_description(open_chat, model):
    @tool(read_only=True, render=str)
    def tide_times(harbour: str):
        """Get the times of high and low tide at a harbour."""
        return "High tide is at noon."

    chat = open_chat(tide_times)
    assert chat("Can I pay with Visa?").sources and not model.prompts
    model.script = [{"tool": "tide_times", "arguments": [{"harbour": "Dover"}]}]
    assert chat("Tell me about the tides at Dover").text == "High tide is at noon."


@pytest.mark.model
def test_the_real_model_reads_plain_arguments(open_chat, chat_model):
    reply = open_chat(thermometer(), using=chat_model)("what's the temperature in Oslo?")
    assert reply.calls[0]["arguments"]["city"] == "Oslo" and "7" in reply.text


@pytest.mark.parametrize("sentence", ["It is 21 degrees.", "It is 7 degrees in Oslo and Bergen."])
def test_a_figure_or_name_that_the_result_lacks_is_not_shown(open_chat, model, sentence):
    model.script = [calls({"city": "Oslo"}), {"sentence": sentence}]
    assert open_chat(thermometer())("what's the temperature in Oslo?").text == "- Oslo: celsius 7"


def test_an_inferred_value_runs_only_where_the_tool_allows_it(open_chat, model):
    model.script = [calls({"city": "Oslo"})] * 2
    message = "what's the temperature in the capital of Norway?"
    assert open_chat(thermometer())(message).asks == ["city"]
    assert "I assumed that you mean Oslo" in open_chat(thermometer(inferable=True, render=str))(message).text


def test_a_plain_value_can_be_given_when_asked_for(open_chat, model):
    model.script = [calls({"city": "unknown"}), calls({"city": "Oslo"})]
    chat = open_chat(thermometer(render=str))
    assert chat("what's the temperature in town?").asks == ["city"]
    assert chat.arguments("Oslo") == {"city": "Oslo"}


def test_calls_run_side_by_side(open_chat, model):
    both = Barrier(2)
    model.script = [calls({"city": "Oslo"}, {"city": "Lima"})]
    reply = open_chat(thermometer(lambda city: (both.wait(5), city)[1], render=str))("temperature in Oslo and Lima?")
    assert reply.text == "Oslo\n\nLima"


def test_a_tool_that_hangs_meets_its_deadline(open_chat, model):
    release = Event()
    model.script = [calls({"city": "Oslo"})]
    reply = open_chat(thermometer(lambda _: release.wait(30), seconds=0.05))("what's the temperature in Oslo?")
    release.set()
    assert reply.declined and "can't check that right now" in reply.text


def test_a_result_may_lead_to_more_calls_but_not_for_ever(open_chat, model):
    model.script = [calls({"city": city}) for city in ("Oslo", "Oslo-next", "Oslo-next-next", "Oslo-next-next-next")]
    reply = open_chat(thermometer(lambda city: f"{city}-next", render=str, leads_to=["temperature"]))(
        "temperature in Oslo?"
    )
    assert [call["arguments"]["city"] for call in reply.calls] == ["Oslo", "Oslo-next", "Oslo-next-next"]


def test_a_tracker_that_raises_does_not_break_the_conversation(chat, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(lookups, "track", lambda *_: 1 / 0)
        reply = chat("track TRK123456789")
    assert "can't check that right now" in reply.text and "ZeroDivision" not in reply.text
    assert chat("Can I pay with Visa?").sources


def test_a_function_without_types_is_refused():
    def vague(city):
        """Do something."""

    with pytest.raises(TypeError, match="city needs a type"):
        tool()(vague)
