"""Real processes that stop, hang, die or can't write. Nothing answered is lost, and nothing needs a restart."""

import json
import random
import resource
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from threading import Event
from uuid import uuid4

import httpx
import pytest
from servers import Daemon, eventually

from parceldesk.setup.ollama.server import install

pytestmark = pytest.mark.servers
QUOTE = "price of 9 lb from Lyon to Milan"


@pytest.fixture
def ollama(cache, embedder, chat_model):
    """A second Ollama on the same models, not yet started."""
    variables = {"OLLAMA_HOST": "127.0.0.1:{port}", "OLLAMA_MODELS": cache / "models", "OLLAMA_NO_CLOUD": 1}
    with Daemon([shutil.which("ollama") or install(cache), "serve"], "/", OLLAMA_NOPRUNE=1, **variables) as daemon:
        yield daemon


def assert_gets_by(api):
    unseen = uuid4().hex[:6].translate(str.maketrans("0123456789", "ghijklmnop"))  # or its embedding is remembered
    assert "In Transit" in api.say(f"where is TRK123456789 {unseen}")["text"]
    assert api.say(f"I need a human {unseen}")["handoff"]
    assert "$45.00" in api.say(QUOTE)["text"]
    reply = api.say(f"Can I pay with a Visa card from {unseen} bank?")
    assert reply["declined"] and "part of my system is down" in reply["text"]
    assert api.say("yes please", reply["thread"])["handoff"]
    eventually(lambda: api.get("/api/health").json()["status"] == "degraded")


def assert_recovers(api):
    eventually(lambda: api.get("/api/health").json()["status"] == "ok")
    assert "$45.00" in api.say(QUOTE)["text"] and api.say("Can I pay with Visa?")["sources"]


def test_ollama_away_from_the_start_then_stopped_then_hung(ollama, serve):
    api = serve(OLLAMA_HOST=ollama.address)
    assert_gets_by(api)
    ollama.start()
    assert_recovers(api)
    waiting = api.say("price from Lyon to Milan?")["thread"]
    ollama.kill()
    assert_gets_by(api)
    assert "$15.00" in api.say("it weighs all of 3 lb", waiting)["text"]
    ollama.start()
    assert_recovers(api)
    ollama.signal(signal.SIGSTOP)
    assert_gets_by(api)
    ollama.signal(signal.SIGCONT)
    assert_recovers(api)


def test_ollama_cut_off_mid_reply(ollama, serve, run):
    ollama.start()
    api = serve(OLLAMA_HOST=ollama.address, PARCELDESK_ANSWER_STYLE="written")
    question = {"message": "How long do I have to claim for a damaged parcel?"}
    with api.stream("POST", "/api/chat/stream", json=question) as stream:
        for line in stream.iter_lines():
            if line == 'data: {"node": "respond"}':
                eventually(lambda: len(httpx.get(f"{ollama.address}/api/ps").json()["models"]) == 2)
                ollama.kill()
            if line.startswith("data: "):
                reply = json.loads(line[6:])
    assert "14 days" in reply["text"] and reply["sources"][0]["file"] == "claims.md"
    assert "the chat model failed" in run("trace", reply["trace"]).stdout
    ollama.start()
    assert_recovers(api)


def test_a_server_killed_mid_turn_loses_no_answered_turn(serve, run):
    api, answered, tickets = serve(PARCELDESK_MESSAGE_RATE="off"), {}, []

    def customer(_):
        with suppress(httpx.TransportError):
            tickets.append((first := api.say("I need a human"))["handoff"])
            traces = answered[first["thread"]] = [first["trace"]]
            for pounds in count(1):
                traces.append(api.say(f"price of {pounds} lb from Lyon to Milan", first["thread"])["trace"])

    with ThreadPoolExecutor(6) as pool:
        customers = pool.map(customer, range(6))
        eventually(lambda: len(answered) == 6 and min(map(len, answered.values())) > 5)
        api.process.kill()
        list(customers)
    again, listed = serve(), run("tickets").stdout
    assert all(ticket in listed for ticket in tickets)
    for thread, traces in answered.items():
        assert [turn["trace"] for turn in again.history(thread)][: len(traces)] == traces
        assert "$20.00" in again.say("make it 4 lb", thread)["text"]


def test_ingest_killed_at_random_moments_while_customers_chat(serve, settings, program, environment, run):
    api, done, written = serve(PARCELDESK_MESSAGE_RATE="off"), Event(), []

    def write(days):
        written.append(f"{days} days")
        filler = "\n\n".join(f"Clause {n} of edition {days} is reserved." for n in range(60))
        (settings.company / "docs" / "annex.md").write_text(f"# Annex\n\n{filler}")
        (settings.company / "docs" / "pianos.md").write_text(f"# Piano storage\n\nWe store a piano for {days} days.")

    def customer():
        while not done.wait(0.1):
            text = api.say("How long do you store a piano?")["text"]
            assert any(days in text for days in written) and "$45.00" in api.say(QUOTE)["text"]

    write(100)
    started = time.monotonic()
    assert run("ingest").returncode == 0
    whole, draw = time.monotonic() - started, random.Random(7)
    with ThreadPoolExecutor() as pool:
        chatting = pool.submit(customer)
        try:
            for days in range(101, 107):
                write(days)
                with subprocess.Popen([program, "ingest"], env=environment) as ingest:
                    time.sleep(draw.uniform(0.3, 1.2) * whole)
                    ingest.kill()
            assert run("ingest").returncode == 0
        finally:
            done.set()
        chatting.result()
    assert "106 days" in api.say("How long do you store a piano?")["text"]


def test_a_full_disk(serve, settings, program, environment, run):
    """A limit on the size of files fails each write as a full disk does, and needs no right to mount one."""
    api = serve()
    thread = api.say("price from Lyon to Milan?")["thread"]
    resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    for body in ({"message": "I need a human", "thread": thread}, {"message": "hello"}):
        response = api.post("/api/chat", json=body)
        assert response.status_code == 503 and "try again" in response.json()["error"]
    resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert "$45.00" in api.say("9 lb", thread)["text"] and len(api.history(thread)) == 2

    (settings.company / "docs" / "pianos.md").write_text("# Piano storage\n\nWe store a piano for 100 days.")
    for blocks in (8, 300):
        command = ["sh", "-c", f'ulimit -f {blocks}; exec "$0" ingest', program]
        failed = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert failed.returncode == 1 and "disk has room" in failed.stderr and "Traceback" not in failed.stderr
        assert api.say("Can I pay with Visa?")["sources"] and "$45.00" in api.say(QUOTE)["text"]
    assert run("ingest").returncode == 0 and "100 days" in api.say("How long do you store a piano?")["text"]
