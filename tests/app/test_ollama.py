"""Setting Ollama up. Its library and Hugging Face are stand-ins on loopback."""

import json
import subprocess
import sys

import psutil
import pytest
from servers import stand_in

from parceldesk.errors import OperatorError
from parceldesk.setup.ollama import huggingface, server
from parceldesk.setup.ollama.models import EMBED, Models, ollama_name


class Library:
    """An Ollama whose library can be reached, or can't."""

    def __init__(self, reachable):
        self.reachable, self.models, self.pulls = reachable, [], 0

    def __call__(self, request):
        if request.path != "/api/pull":
            return 200, {}, json.dumps({"models": [{"model": name, "digest": "0"} for name in self.models]}).encode()
        self.pulls += 1
        if not self.reachable:
            return 200, {}, b'{"error": "no such host"}\n'
        self.models.append(json.loads(request.body)["model"])
        return 200, {}, b'{"digest": "a", "total": 9, "completed": 4}\n{"status": "success"}\n'


def test_the_default_model_is_pulled_once(tmp_path):
    library = Library(reachable=True)
    with stand_in(library) as host:
        assert [Models(host, tmp_path).provide(None, EMBED) for _ in range(2)] == ["all-minilm:latest"] * 2
    assert library.pulls == 1


def test_without_the_library_it_says_so_and_imports_the_substitute_once(tmp_path, monkeypatch, capsys):
    library = Library(reachable=False)
    monkeypatch.setattr(huggingface, "import_model", lambda _, repository, name, cache: library.models.append(name))
    with stand_in(library) as host:
        assert {Models(host, tmp_path).provide(None, EMBED) for _ in range(2)} == {ollama_name(EMBED.substitute)}
    assert library.pulls == 1 and "library can't be reached" in capsys.readouterr().err


def test_a_named_model_is_never_substituted(tmp_path):
    with (
        stand_in(Library(reachable=False)) as host,
        pytest.raises(OperatorError, match=r"(?s)no such host.*EMBED_MODEL"),
    ):
        Models(host, tmp_path).provide("other", EMBED)


def test_an_embedder_is_refused_as_the_chat_model(ollama_host, cache, embedder):
    with pytest.raises(OperatorError, match="can't do completion"):
        Models(ollama_host, cache).chat(EMBED.substitute)


def test_a_download_carries_on_where_it_stopped(tmp_path):
    weights, starts = bytes(range(256)) * 100, []

    def hub(request):
        start = int(request.headers.get("Range", "bytes=0-")[6:-1])
        headers = {"ETag": '"1"', "X-Repo-Commit": "0" * 40}
        starts.extend([start] * (request.command == "GET"))
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(weights) - 1}/{len(weights)}"
        return 206 if start else 200, headers, weights[start:]

    with stand_in(hub) as host:
        path = huggingface.download(f"{host}/model", "model", tmp_path)
        path.write_bytes(weights[:10_000])
        for _ in range(2):
            assert huggingface.download(f"{host}/model", "model", tmp_path).read_bytes() == weights
    assert starts == [0, 10_000]


def test_a_running_ollama_is_used_and_left_running(tmp_path, monkeypatch):
    with stand_in(Library(reachable=True)) as usual:
        monkeypatch.setattr(server, "USUAL_HOST", usual)
        with server.running_ollama(None, tmp_path) as host:
            assert host == usual
        assert server.answers(usual)


@pytest.fixture
def closed_host(monkeypatch):
    with stand_in(Library(reachable=True)) as host:
        monkeypatch.setattr(server, "USUAL_HOST", host)
    return host


def test_no_other_is_started_when_one_is_named(tmp_path, closed_host):
    with (
        pytest.raises(OperatorError, match="No Ollama answers at OLLAMA_HOST"),
        server.running_ollama(closed_host, tmp_path),
    ):
        pass


def test_the_one_on_the_path_comes_next_and_its_failure_is_named(tmp_path, closed_host, monkeypatch):
    (tmp_path / "ollama").write_text("#!/bin/sh\necho 'Error: no space left' >&2\nexit 1\n")
    (tmp_path / "ollama").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with (
        pytest.raises(OperatorError, match="would not start: Error: no space left"),
        server.running_ollama(None, tmp_path),
    ):
        pass


def test_what_it_starts_it_stops(tmp_path, cache):
    with server.started(server.install(cache), tmp_path) as host:
        assert server.answers(host)
        assert "cloud disabled: true" in (tmp_path / "ollama.log").read_text()
    assert not server.answers(host)


def test_ollama_stops_even_when_its_owner_is_killed(tmp_path, cache):
    code = (
        "import pathlib, sys; from parceldesk.setup.ollama.server import started\n"
        "with started(sys.argv[1], pathlib.Path(sys.argv[2])) as host: print(host, flush=True); input()"
    )
    command = [sys.executable, "-c", code, server.install(cache), tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as owner:
        host = owner.stdout.readline().strip()
        children = psutil.Process(owner.pid).children(recursive=True)
        assert server.answers(host)
        owner.kill()
    psutil.wait_procs(children, 15)
    assert not server.answers(host)
