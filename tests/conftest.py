"""Tests use real Ollama, Chroma and embedder. The chat model is scripted unless a test is marked `model`."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from uuid import uuid4

import hypothesis
import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from servers import Postgres

from parceldesk.carrier.files.tariff import read_tariff
from parceldesk.carrier.readers.gazetteer import load_gazetteer
from parceldesk.carrier.sources.store import load_store
from parceldesk.ingest.loader import Loader
from parceldesk.settings import Settings
from parceldesk.setup.folders import DEMO
from parceldesk.setup.ollama import server
from parceldesk.setup.ollama.models import CHAT, EMBED, Models
from parceldesk.setup.startup import assemble

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
hypothesis.settings.load_profile("seeded")


class ScriptedModel(BaseChatModel):
    """Says what it was told to, in order. An exception in the script is raised."""

    script: list = []  # noqa: RUF012 - pydantic copies defaults
    prompts: list = []  # noqa: RUF012

    @property
    def _llm_type(self):
        return "scripted"

    def _generate(self, messages, stop=None, run_manager=None, **options):
        self.prompts.append(messages[-1].content)
        line = self.script.pop(0) if self.script else ""
        if isinstance(line, Exception):
            raise line
        text = line if isinstance(line, str) else json.dumps(line)
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage(text, response_metadata={"done_reason": "stop"}))]
        )


class Chat:
    def __init__(self, desk):
        self.desk, self.thread = desk, uuid4().hex

    def __call__(self, *messages):
        """Say each message in turn, and return the last reply."""
        for message in messages:
            reply = self.desk.take_turn(self.thread, message)
            assert "Traceback" not in self.desk.records.turns.get(reply.trace).error
        return reply

    def arguments(self, *messages):
        (call,) = self(*messages).calls
        return call["arguments"]


@pytest.fixture(scope="session")
def cache():
    return Settings().cache


@pytest.fixture(scope="session")
def ollama_host(cache):
    named = os.environ.get("OLLAMA_HOST")
    with (
        nullcontext(named) if named else server.started(shutil.which("ollama") or server.install(cache), cache) as host
    ):
        yield host


@pytest.fixture(scope="session")
def embedder(ollama_host, cache):
    return Models(ollama_host, cache).embedder(EMBED.substitute)


@pytest.fixture(scope="session")
def chat_model(ollama_host, cache):
    return Models(ollama_host, cache).chat(CHAT.substitute)


@pytest.fixture(scope="session")
def gazetteer(cache):
    return load_gazetteer(cache / "fitted")


@pytest.fixture(scope="session")
def tariff():
    return read_tariff(DEMO)


@pytest.fixture
def with_company(tariff):
    """The demo's tariff with other terms, as the readers take it."""

    def change(**terms):
        changed = replace(tariff, company=replace(tariff.company, **terms))
        return lambda: changed

    return change


@pytest.fixture(scope="session")
def ingested(tmp_path_factory, embedder):
    settings = Settings(company=DEMO, home=tmp_path_factory.mktemp("home"), now=datetime(2027, 1, 12, 10))
    assert not (Loader(settings).ingest_tables().refused or Loader(settings).ingest_documents(embedder).refused)
    return settings


@pytest.fixture
def company(tmp_path):
    return Path(shutil.copytree(DEMO, tmp_path / "company"))


@pytest.fixture
def settings(ingested, company, tmp_path):
    """A company and a home of the test's own, already ingested."""
    home = shutil.copytree(
        ingested.home, tmp_path / "home", ignore=shutil.ignore_patterns("records.*", "checkpoints.*")
    )
    return ingested.model_copy(update={"company": company, "home": home})


@pytest.fixture(scope="session")
def _model():
    return ScriptedModel()


@pytest.fixture
def model(_model):
    _model.script, _model.prompts = [], []
    return _model


@pytest.fixture(scope="session")
def desk(ingested, embedder, _model):
    with assemble(Loader(ingested), lambda: (embedder, _model)) as desk:
        yield desk


@pytest.fixture
def chat(desk, model):
    return Chat(desk)


@pytest.fixture
def open_chat(settings, embedder, model):
    """Open a chat on the test's own company, with any extra tools."""
    with ExitStack() as stack:
        yield lambda *tools, using=model: Chat(
            stack.enter_context(assemble(Loader(settings), lambda: (embedder, using), tools))
        )


@pytest.fixture
def configured(settings):
    """Add to company.toml, replace any tables, and load them."""

    def configure(toml="", **tables):
        with (settings.company / "company.toml").open("a", encoding="utf-8") as file:
            file.write(f"\n{toml}\n")
        for name, text in tables.items():
            (settings.company / f"{name}.csv").write_text(text, "utf-8")
        load_store(settings.company, settings.store_path)

    return configure


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def environment(settings, ollama_host):
    return os.environ | {
        "OLLAMA_HOST": ollama_host,
        "PARCELDESK_COMPANY": str(settings.company),
        "PARCELDESK_HOME": str(settings.home),
        "PARCELDESK_NOW": "2027-01-12T10:00",
        "PARCELDESK_CHAT_MODEL": CHAT.substitute,
        "PARCELDESK_EMBED_MODEL": EMBED.substitute,
        "COLUMNS": "200",
    }


@pytest.fixture
def program():
    return str(Path(sys.executable).with_name("parceldesk"))


@pytest.fixture
def run(program, environment):
    def run(*arguments, stdin=b"", **variables):
        done = subprocess.run(
            [program, *arguments], input=stdin, env=environment | variables, capture_output=True, timeout=600
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr
        return done

    return run
