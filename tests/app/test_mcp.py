"""`parceldesk mcp` and /api/mcp, with the official client."""

import anyio
import pytest
from mcp import Client, StdioServerParameters

pytestmark = pytest.mark.servers
QUOTE = {"origin": "Paris", "destination": "germany", "weight": "10 lb", "services": ["express"]}
FAULTS = [
    ("track_package", {}, "needs tracking_number"),
    ("track_package", {"tracking_number": "unknown"}, "tracking_number can't be read"),
    ("track_package", {"tracking_number": ["TRK123456789"]}, "tracking_number can't be read"),
    ("get_route", {}, "needs origin"),
    ("drop_tables", {}, "There is no tool"),
    ("search_documents", {"question": " "}, "empty"),
    ("search_documents", {"query": "claims"}, "one argument"),
    ("estimate_delivery", {"origin": "France", "destination": "Italy", "send_date": "2027-02-30"}, "send_date"),
    ("quote_shipping", QUOTE | {"colour": "red"}, "no argument 'colour'"),
    *(("quote_shipping", QUOTE | {"weight": weight}, "weight") for weight in ("", "0 kg", "-5 kg", "1 kg or 2 kg", 5)),
    *(("quote_shipping", QUOTE | {"services": names}, "services") for names in (["Teleport"], "Express", [None])),
    *(("quote_shipping", QUOTE | {"origin": place}, "origin") for place in ("Xyzzy", "France or Spain", "a" * 500)),
]


async def use(server):
    async with Client(server) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert len(tools) == 6 and tools["quote_shipping"].input_schema["required"] == [
            "origin",
            "destination",
            "weight",
        ]
        quote = await client.call_tool("quote_shipping", QUOTE)
        assert not quote.is_error and "$106.00" in quote.content[0].text
        assert quote.structured_content["results"][0]["total"] == "106.00"
        for name, arguments, words in [
            ("track_package", {"tracking_number": "trk 123456789"}, "In Transit"),
            ("estimate_delivery", {"origin": "US", "destination": "UK", "send_date": "2027-01-13"}, "January"),
            ("get_route", {"origin": "Japan", "destination": None}, "Japan"),
            ("list_services", {}, "Express"),
            ("search_documents", {"question": "Can I pay with Visa?"}, "Source:"),
            ("search_documents", {"question": "Do you sponsor football clubs?"}, "I don't know"),
        ]:
            result = await client.call_tool(name, arguments)
            assert not result.is_error and words in result.content[0].text, name
        for name, arguments, cause in FAULTS:
            result = await client.call_tool(name, arguments)
            assert result.is_error and cause in result.content[0].text, arguments
    return quote.structured_content["trace"]


def test_on_standard_input_and_output(program, environment, run):
    trace = anyio.run(use, StdioServerParameters(command=program, args=["mcp"], env=environment))
    assert "quote_shipping accepted" in run("trace", trace).stdout


def test_on_the_chats_own_port(serve):
    api = serve(PARCELDESK_TRACKING_RATE="1/hour")
    anyio.run(use, f"{api.address}/api/mcp")
    assert not api.say("track TRK123456789")["calls"]
