"""The real command line."""

import io
import json
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from graph.replies.reply import Reply
from parceldesk.cli.terminal import chat_with_person
from parceldesk.errors import MessageError
from parceldesk.messages import MAX_MESSAGE

ROOT = Path(__file__).parents[2]
FIELDS = {"text", "calls", "rejected", "asks", "sources", "declined", "handoff", "model_calls", "trace"}
FIELDS |= {"needs", "language", "choices", "filed"}


@pytest.mark.parametrize(
    ("message", "cause"), [("", "empty"), (" \n\u200b", "empty"), ("a" * (MAX_MESSAGE + 1), "limit is 2,000")]
)
def test_a_bad_message_is_refused_and_the_request_survives(chat, message, cause):
    chat("price from Lyon to Milan?")
    with pytest.raises(MessageError, match=cause):
        chat(message)
    assert chat("9 lb").calls


def test_a_failure_reaches_the_trace_and_not_the_customer(chat, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(chat.desk.context().local, "interpret", lambda *_: 1 / 0)
        reply = chat.desk.take_turn(chat.thread, "hello")
    assert reply.declined and "ZeroDivision" not in reply.text
    assert "ZeroDivision" in chat.desk.records.turns.get(reply.trace).error
    assert not chat("hello").declined


def test_trace_prints_a_turn_node_by_node(open_chat, run):
    assert "No turns are recorded" in run("trace").stdout
    chat = open_chat()
    first, _ = chat("price of 9 lb from lyon to milan [/b]"), chat("Can I pay with Visa?")
    printed = run("trace", first.trace).stdout
    assert all(words in printed for words in ("understand", "origin 'France' from 'lyon'", "tools", "$45.00", "[/b]"))
    assert all(words in run("trace").stdout for words in (first.trace, "retrieve", "payment.md"))
    steps = json.loads(run("trace", first.trace, "--json").stdout)["steps"]
    assert [step["node"] for step in steps] == ["understand", "plan", "guard", "tools", "respond"]
    assert "There is no trace 'nope'" in run("trace", "nope").stderr


def test_ingest_reports_and_fails_on_a_refused_file(settings, run, environment):
    (settings.company / "docs" / "new.md").write_text("# Tips\n\nDrivers accept no tips.")
    done = subprocess.run([sys.executable, "ingest.py"], cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and "added    new.md" in done.stdout and "1 passages embedded" in done.stdout
    (settings.company / "docs" / "bad.pdf").write_text("not a PDF")
    (settings.company / "routes.csv").write_text("")
    done = run("ingest")
    assert done.returncode == 1 and "refused  bad.pdf" in done.stdout and "routes.csv has no column" in done.stdout


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("serve", "--port", str(taken.getsockname()[1]))
    assert done.returncode == 1 and "can't be used" in done.stderr and "serve --port" in done.stderr


def test_bad_settings_are_named(run, tmp_path):
    assert "PARCELDESK_NOW='soon'" in run("chat", PARCELDESK_NOW="soon").stderr
    assert "is not a folder" in run("chat", PARCELDESK_COMPANY=str(tmp_path / "absent")).stderr
    empty = {"PARCELDESK_COMPANY": str(tmp_path), "PARCELDESK_HOME": str(tmp_path / "new")}
    assert "company.toml is missing" in run("chat", **empty).stderr


def test_inherited_variables_do_not_turn_tracing_on(environment):
    code = "import parceldesk, langsmith.utils; assert not langsmith.utils.tracing_is_enabled()"
    inherited = environment | {"LANGSMITH_TRACING": "true", "LANGCHAIN_TRACING_V2": "true"}
    assert subprocess.run([sys.executable, "-c", code], env=inherited).returncode == 0


@pytest.mark.model
def test_every_json_line_gets_one_line(run):
    def line(message):
        return json.dumps({"thread": "t", "message": message}).encode()

    broken = [
        b"{oops",
        b"",
        b"[]",
        b'{"thread": "t"}',
        b"\xff\xfe",
        line(""),
        line("a" * 3000),
        line("a" * 200_000),
        b"[" * 9000,
    ]
    done = run("chat", "--json", stdin=b"\n".join([line("price from Lyon to Milan?"), *broken, line("9 lb")]))
    first, *refusals, last = map(json.loads, done.stdout.splitlines())
    assert first.keys() == FIELDS and first["asks"] == ["weight"] and "$45.00" in last["text"]
    assert len(refusals) == len(broken) and all(reply.keys() == FIELDS | {"error"} for reply in refusals)
    assert "message: Field required" in refusals[3]["error"]


def test_the_terminal_prints_the_choices(capsys, monkeypatch):
    choices = [{"id": "yes", "label": "Yes"}, {"id": "no", "label": "[no] thanks"}]
    desk = SimpleNamespace(context=lambda: SimpleNamespace(name="Post"), take_turn=lambda *_: Reply(choices=choices))
    monkeypatch.setattr(sys, "stdin", io.StringIO("hello\n"))
    chat_with_person(desk)
    assert '"Yes"  "[no] thanks"\n' in capsys.readouterr().out


@pytest.mark.model
def test_a_person_can_chat_in_the_terminal(run):
    assert "In Transit" in run("chat", stdin=b"\ntrack TRK123456789\n").stdout


@pytest.mark.model
def test_the_basics_are_all_right(program, environment):
    scorer = [
        sys.executable,
        "benchmarks/score.py",
        "parceldesk/demo",
        "benchmarks/cases/demo.jsonl",
        "--kinds",
        "basics",
    ]
    scored = subprocess.check_output([*scorer, "--", program, "chat", "--json"], cwd=ROOT, env=environment)
    assert json.loads(scored.splitlines()[-1])["right"] == 100
