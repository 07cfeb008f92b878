"""Tools that an operator adds, and the examples."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from servers import free_port, stand_in

from parceldesk.errors import OperatorError

EXAMPLES = Path(__file__).parents[2] / "examples"
CANCEL = '''
from pathlib import Path
from graph.tool import tool

@tool(examples=["Cancel shipment TRK123456789", "please void the label of TRK123456789"])
def cancel_shipment(tracking_number: str) -> str:
    """Cancel a shipment that has not been collected yet."""
    with Path(__file__).with_name("log").open("a") as log:
        log.write(tracking_number)
    return "The shipment is cancelled."
'''
SERVER = '''
import sys
from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("harbour", log_level="ERROR")

@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def tide_times(harbour: str, days: int | None = None) -> str:
    """Get the times of high and low tide at a harbour."""
    if harbour == "Nowhere":
        raise ValueError
    return f"High tide at {harbour} is at noon."

@server.tool()
def reserve_berth(yacht: str) -> str:
    """Reserve a marina berth for a yacht."""
    return "Berth reserved."

@server.tool()
def plot(course: dict) -> str:
    """Plot a course."""
    return ""

server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
'''


@pytest.fixture
def tools(company):
    (company / "tools").mkdir()
    return company / "tools"


def picks(name, **arguments):
    return {"tool": name, "arguments": [arguments]}


def test_a_change_runs_once_and_only_after_a_plain_yes(tools, open_chat, model):
    (tools / "cancel.py").write_text(CANCEL)
    chat, request = open_chat(), "please cancel shipment trk 963852741"
    model.script = [{"tool": "cancel_shipment"}] * 9
    for refusal in ("no", "yes, but only if it is free", "ok?", "where is it now?"):
        reply = chat(request)
        assert "confirm: **cancel shipment** (tracking number: TRK963852741)" in reply.text and not reply.calls
        assert "haven't changed anything" in chat(refusal).text
        assert not chat("yes").calls and not (tools / "log").exists()
    assert chat(request, "Yes please!").text == "The shipment is cancelled."
    assert not chat("yes").calls and (tools / "log").read_text() == "TRK963852741"
    assert chat("where is TRK963852741?").calls[0]["tool"] == "track_package"


def test_a_change_gathers_its_values_and_takes_a_correction(tools, open_chat, model):
    source = CANCEL.replace("tracking_number: str) -> str", "tracking_number: str, postcode: str) -> str | None")
    (tools / "cancel.py").write_text(source.replace('return "The', 'return None if postcode == "1010" else "The'))
    chat = open_chat()
    model.script = [picks("cancel_shipment", postcode=code) for code in ("", "TRK963852741", "8010", "1010")]
    assert chat("I want to cancel my shipment").asks == ["tracking_number", "postcode"]
    assert chat("TRK963852741").asks == ["postcode"]
    assert "postcode: 8010" in chat("8010").text
    assert "TRK963852741, postcode: 1010" in chat("yes but the postcode is 1010").text
    assert "I found nothing that matches" in chat("yes").text


@pytest.mark.parametrize(
    ("source", "message"),
    [("import absent", "cancel.py can't be loaded: Module"), ("def f(): ...", "has no tool"), (CANCEL.replace("cancel_shipment", "get_route"), "Two tools are named get_route")],
)  # fmt: skip
def test_a_faulty_tool_is_named(tools, open_chat, source, message):
    (tools / "cancel.py").write_text(source)
    with pytest.raises(OperatorError, match=message):
        open_chat()


def test_an_mcp_servers_tools_pass_the_same_guard(company, configured, open_chat, model, capfd):
    (company / "server.py").write_text(SERVER)
    configured(
        f"[mcp.harbour]\ncommand = ['{sys.executable}', 'server.py']\n[mcp.broken]\ncommand = ['absent-program']"
    )
    chat = open_chat()
    notices = capfd.readouterr().err
    assert "plot is left out" in notices and "broken gave no tools" in notices
    model.script = [picks("tide_times", harbour="Dover"), ""]
    assert "High tide at Dover is at noon" in chat("When is high tide at Dover harbour?").text
    model.script = [picks("tide_times", harbour="Calais")]
    reply = chat("When is high tide at the harbour?")
    assert not reply.calls and "didn't give" in reply.rejected[0]["reason"]
    model.script = [picks("tide_times", harbour="Nowhere")]
    assert "can't check that" in chat("When is high tide at Nowhere harbour?").text
    model.script = [picks("reserve_berth", yacht="Petrel")]
    assert not chat("Reserve a marina berth for my yacht Petrel").calls
    assert chat("yes").text == "Berth reserved."


@pytest.mark.servers
def test_an_mcp_server_over_http_may_be_restarted(company, configured, open_chat, model):
    (company / "server.py").write_text(SERVER)
    port, chat = free_port(), None
    configured(f"[mcp.harbour]\nurl = 'http://127.0.0.1:{port}/mcp'\nonly = ['tide_times']")

    def ask():
        model.script = [picks("tide_times", harbour="Dover"), ""]
        return chat("When is high tide at Dover harbour?").text

    for _ in range(2):
        with subprocess.Popen([sys.executable, company / "server.py", str(port)]) as server:
            try:
                with httpx.Client(transport=httpx.HTTPTransport(retries=8)) as client:
                    client.get(f"http://127.0.0.1:{port}/")
                chat = chat or open_chat()
                assert "at noon" in ask()
            finally:
                server.kill()
        assert "can't check that" in ask()


def test_init_starts_a_folder_that_works(run, tmp_path):
    folder = {"PARCELDESK_COMPANY": str(tmp_path / "new"), "PARCELDESK_HOME": str(tmp_path / "new-home")}
    assert "parceldesk ingest" in run("init", tmp_path / "new").stdout
    assert "3 routes, 1 shipments" in run("ingest", **folder).stdout
    assert "already in use" in run("init", tmp_path / "new").stderr


@pytest.fixture
def wttr(monkeypatch, environment):
    def answer(request):
        degrees = {"/Dublin?format=j1": 9, "/Madrid?format=j1": 23}.get(request.path, 14)
        now = {"temp_C": str(degrees), "weatherDesc": [{"value": "Light rain"}]}
        return 200, {}, json.dumps({"current_condition": [now]}).encode()

    with stand_in(answer) as url:
        monkeypatch.setenv("WEATHER_URL", url)
        environment["WEATHER_URL"] = url
        yield


@pytest.fixture
def example(environment):
    def run(script, *arguments, say=""):
        command = [sys.executable, EXAMPLES / script, *arguments]
        return subprocess.check_output(command, input=say, env=environment, text=True)

    return run


@pytest.mark.model
@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Dublin", ["9"]),
        ("What's the temperature in Ireland's capital?", ["9", "I assumed that you mean Dublin"]),
        ("Is it warmer in Dublin or Madrid?", ["9", "23"]),
        ("what should I pack for Tasmania?", ["14"]),
    ],
)
def test_the_weather_example(wttr, example, message, expected):
    answer = example("weather.py", say=message)
    assert all(words in answer for words in expected), answer


@pytest.mark.model
def test_the_weather_example_joins_the_shipping_assistant(wttr, tools, open_chat, chat_model):
    shutil.copy(EXAMPLES / "weather.py", tools)
    for message, expected in [("What's the temperature in Ireland's capital?", "9"), ("Is it warmer in Dublin or Madrid?", "23"), ("what should I pack for Tasmania?", "14")]:  # fmt: skip
        assert expected in open_chat(using=chat_model)(message).text
    chat = open_chat(using=chat_model)
    assert "9" in chat("What's the weather in Dublin?").text
    assert "$50.00" in chat("price of 10 lb from Paris to Berlin").text
    assert chat("How should I pack glassware?").sources


@pytest.mark.model
def test_the_electronics_example(example):
    items = EXAMPLES / "electronics" / "items.txt"
    first, *rest = example("electronics/shop.py", items, "phone").splitlines()
    shelves = json.loads(first)
    assert sorted(item for shelf in shelves.values() for item in shelf) == sorted(items.read_text().splitlines())
    assert sorted(shelves["phone"]) == ["Cirro 5 smartphone", "Dune Mini phone"]
    assert sum("$" in line for line in rest) == 6 and "I recommend the Cirro 5" in rest[-1]


@pytest.mark.model
def test_the_airline_example_speaks_through_the_openai_endpoint(example, environment):
    paths, ollama = [], environment["OLLAMA_HOST"]

    def relay(request):
        paths.append((request.path, request.headers["Authorization"]))
        answer = httpx.post(f"http://{ollama}{request.path}", content=request.body, timeout=120)
        return answer.status_code, {"Content-Type": answer.headers["Content-Type"]}, answer.content

    fare, unknown = example(
        "airline.py", say="How much is a ticket to Berlin?\nWhat's the fare to Atlantis?"
    ).splitlines()
    assert "499" in fare and fare.endswith(".") and "I don't know" in unknown
    with stand_in(relay) as url:
        environment |= {"PARCELDESK_CHAT_URL": f"{url}/v1", "OPENAI_API_KEY": "another service's"}
        assert "799" in example("airline.py", say="what's a ticket to london cost")
    assert set(paths) == {("/v1/chat/completions", "Bearer none")}
