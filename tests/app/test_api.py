"""The HTTP API, and the gate before the staff's routes, on a real server."""

import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from browsing import SECRET
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from servers import eventually, stand_in
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

pytestmark = pytest.mark.servers
JSON = {"Content-Type": "application/json"}


def test_a_conversation(serve):
    api = serve()
    first = api.say("price from Lyon to Milan?")
    thread = first["thread"]
    assert first["asks"] == ["weight"] and len(thread) >= 43
    described = api.get("/api/openapi.json").json()
    jsonschema.validate(first, described | {"$ref": "#/components/schemas/Answer"})

    stream = api.post("/api/chat/stream", json={"message": "9 lb", "thread": thread})
    events = [[line.partition(": ")[2] for line in event.splitlines()] for event in stream.text.strip().split("\n\n")]
    *steps, reply = (json.loads(data) for _, data in events)
    assert stream.headers["content-type"].startswith("text/event-stream") and events[-1][0] == "reply"
    assert [step["node"] for step in steps] == ["understand", "plan", "guard", "tools", "respond"]
    assert reply.keys() == first.keys() and "$45.00" in reply["text"]

    other = api.say("how much for 9 lb?")
    assert other["asks"] == ["origin", "destination"] and len(api.history(other["thread"])) == 1
    rating = {"trace": reply["trace"], "rating": "down"}
    assert api.post("/api/feedback", json=rating | {"thread": other["thread"]}).status_code == 404
    assert api.post("/api/feedback", json=rating | {"thread": thread}).status_code == 204
    assert [turn["message"] for turn in api.history(thread)] == ["price from Lyon to Milan?", "9 lb"]
    assert api.post("/api/forget", json={"thread": thread}).status_code == 204
    assert api.post("/api/history", json={"thread": thread}).status_code == 404
    assert api.history(other["thread"]) and api.get("/api/health").json()["status"] == "ok"


def test_bad_requests_get_a_status_and_a_cause(serve):
    api = serve()
    thread = api.say("price from Lyon to Milan?")["thread"]
    for body, status, cause in [
        (b"", 422, "required"),
        (b"{oops", 422, "JSON"),
        (b"\xff\xfe\xfd", 400, "pars"),
        (b"[" * 60_000, 400, "pars"),
        (b'{"message": 5}', 422, "message: Input should be a valid string"),
        (b'{"message": "hi", "thread_id": "x"}', 422, "thread_id"),
        (b'{"message": "hi", "\\ud800": 1}', 422, "can't be read"),
        (b'{"message": "\\ud800"}', 422, "empty"),
        (b'{"message": "hi", "thread": "mine"}', 404, "no such thread"),
        (b'{"message": "hi", "thread": "\\u0000"}', 404, "no such thread"),
        (json.dumps({"message": "a" * 2001, "thread": thread}).encode(), 422, "limit is 2,000"),
    ]:
        for path in ("/api/chat", "/api/chat/stream"):
            response = api.post(path, content=body, headers=JSON)
            assert response.status_code == status and cause in response.json()["error"], body[:50]
    for body in (b" " * 70_000, iter([b" " * 40_000] * 2)):  # with its length declared, and without
        assert api.post("/api/chat", content=body, headers=JSON).status_code == 413
    assert (api.get("/api/absent").status_code, api.get("/api/chat").status_code) == (404, 405)
    assert api.say("9 lb", thread)["calls"]


def test_each_client_has_its_own_allowance(serve):
    api = serve(PARCELDESK_MESSAGE_RATE="4/hour", PARCELDESK_TRACKING_RATE="2/hour")
    assert len(api.say("track TRK000000001 and TRK000000002")["calls"]) == 2
    refused = api.say("track TRK123456789")
    assert not refused["calls"] and refused["declined"] and "more than I may" in refused["text"]
    assert api.say("price of 9 lb from Lyon to Milan")["calls"] and api.say("thanks")
    response = api.post("/api/chat", json={"message": "hello"}, headers={"X-Parceldesk-Client": "someone else"})
    assert response.status_code == 429 and 0 < int(response.headers["Retry-After"]) <= 3600
    api.headers["X-Forwarded-For"] = "192.0.2.7"  # as a proxy on this machine reports another customer
    assert api.say("track TRK123456789")["calls"]


def test_messages_at_once_all_count_and_never_cross(serve):
    api = serve(PARCELDESK_MESSAGE_RATE="off")
    threads = [api.say("price from Lyon to Milan?")["thread"] for _ in range(20)]
    with ThreadPoolExecutor(20) as pool:
        replies = pool.map(lambda n: api.say(f"{n + 1} lb", threads[n]), range(20))
        assert [reply["calls"][0]["arguments"]["weight"] for reply in replies] == [f"{n + 1} lb" for n in range(20)]
        list(pool.map(lambda n: api.say(f"make it {n + 1} lb", threads[0]), range(20)))
    assert len(api.history(threads[0])) == 22


def test_staff_routes_need_the_pass_and_other_sites_need_listing(serve):
    api = serve(PARCELDESK_EMBED_ORIGINS="https://www.post.example")
    places = ["/inbox", "/overview", "/knowledge", "/gaps", "/traces/", "/_stcore/metrics"]
    for cookie in ("", "staff", "staff.abc.def"):
        headers = {"Cookie": f"parceldesk_staff={cookie}"}
        assert {api.get(place, headers=headers).status_code for place in places} == {403}
        assert "Staff sign-in" in api.put("/_stcore/upload_file/a/b", content=b"x", headers=headers).text
    assert api.get("/staff/sign-in", params={"secret": "é wrong"}).status_code == 403
    assert "HttpOnly" in api.get("/staff/sign-in", params={"secret": SECRET}).headers["set-cookie"]
    assert api.get("/traces").status_code == 200
    assert api.get("/traces").headers["content-security-policy"] == "frame-ancestors 'self'"
    assert api.get("/").headers["content-security-policy"] == "frame-ancestors 'self' https://www.post.example"
    api.get("/staff/sign-out")
    assert api.get("/traces").status_code == 403

    for origin, status in (("https://www.post.example", 200), ("https://other.example", 400)):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        assert api.options("/api/chat", headers=asking).status_code == status
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"{api.address.replace('http', 'ws')}/_stcore/stream", origin="http://localhost:1", proxy=None)


def test_traces_go_to_a_collector_without_card_numbers(serve):
    received = []
    with stand_in(lambda request: received.append(request.body) or (200, {}, b"")) as collector:
        api = serve(OTEL_EXPORTER_OTLP_ENDPOINT=collector, OTEL_BSP_SCHEDULE_DELAY="50")
        trace = api.say("track TRK123456789, I paid by card 4111 1111 1111 1111")["trace"]

        def names():
            batches = (
                batch for body in received for batch in ExportTraceServiceRequest.FromString(body).resource_spans
            )
            return {span.name for batch in batches for scope in batch.scope_spans for span in scope.spans}

        eventually(lambda: {"LangGraph", "understand", "guard", "tools", "respond"} <= names())
    assert trace.encode() in b"".join(received) and b"4111 1111" not in b"".join(received)
