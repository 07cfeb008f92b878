"""Several processes, with homes of their own, on PostgreSQL and a Chroma server."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
from servers import Daemon, eventually

pytestmark = pytest.mark.servers
PIANO = "How long do you store a piano?"


@pytest.fixture
def chroma(tmp_path):
    command = [Path(sys.executable).with_name("chroma"), "run", "--path", tmp_path / "chroma", "--port", "{port}"]
    with Daemon([*command, "--host", "127.0.0.1"], "/api/v2/heartbeat") as daemon:
        daemon.start()
        yield daemon


def test_two_processes_share_conversations_and_ingests(serve, run, postgres, chroma, company, tmp_path):
    def machine(name):
        return shared | {"PARCELDESK_HOME": str(tmp_path / name)}

    shared = {"PARCELDESK_DATABASE": postgres.new_database(), "PARCELDESK_CHROMA": chroma.address}
    with ThreadPoolExecutor() as pool:  # both find nothing set up
        one, two = pool.map(lambda name: serve(**machine(name)), "ab")
        thread = one.say("I need a quote")["thread"]
        assert two.say("from Lyon", thread)["asks"] == ["destination", "weight"]
        assert one.say("to Milan", thread)["asks"] == ["weight"]
        assert "$45.00" in two.say("9 lb", thread)["text"]
        list(pool.map(lambda api, change: api.say(change, thread), [one, two], ["add express", "make it 2 lb"]))
    arguments = one.say("how about Seville?", thread)["calls"][0]["arguments"]
    assert (arguments["weight"], arguments["services"]) == ("2 lb", ["Express"])

    for days in (100, 101, 102):
        (company / "docs" / "pianos.md").write_text(f"# Piano storage\n\nWe store a piano for {days} days.")
        (company / "routes.csv").write_text(
            (company / "routes.csv").read_text().replace("France,Italy,5", "France,Italy,6")
        )
        assert "1 passages embedded" in run("ingest", **machine(f"editor-{days}")).stdout
        assert all(f"{days} days" in api.say(PIANO)["text"] for api in (one, two))
    assert all("$54.00" in api.say("price of 9 lb from Lyon to Milan")["text"] for api in (one, two))

    ticket = one.say("I need a human", thread)["handoff"]
    one.process.kill()
    assert len(two.history(thread)) == 8 and two.say("make it 3 lb", thread)["calls"]
    assert ticket in run("tickets", **machine("c")).stdout
    assert "piano" in run("trace", "--search", "PIANO", **machine("c")).stdout
    assert not [*tmp_path.glob("[ab]/records.*"), *tmp_path.glob("[ab]/index/*/chroma")]

    chroma.kill()
    assert "is down" in two.say(PIANO)["text"] and "In Transit" in two.say("track TRK123456789")["text"]
    chroma.start()
    assert "102 days" in two.say(PIANO)["text"]
    chroma.kill()
    shutil.rmtree(tmp_path / "chroma")
    chroma.start()
    eventually(lambda: two.get("/api/health").json()["status"] == "degraded")
    assert run("ingest", **machine("c")).returncode == 0 and "102 days" in two.say(PIANO)["text"]
    postgres.stop()
    assert two.post("/api/chat", json={"message": "hello", "thread": thread}).status_code == 503
    assert two.get("/api/health").status_code == 503
    postgres.start()
    eventually(lambda: two.get("/api/health").is_success)
    assert two.say("make it 4 lb", thread)["calls"]
    assert two.post("/api/forget", json={"thread": thread}).is_success

    with psycopg.connect(shared["PARCELDESK_DATABASE"]) as database:
        assert not database.execute("SELECT 1 FROM checkpoint_blobs WHERE position('Seville' IN blob) > 0").rowcount
        database.execute("UPDATE alembic_version SET version_num = '99'")
    assert "newer Parceldesk" in run("trace", **machine("c")).stderr
