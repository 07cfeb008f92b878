"""A home that was written in any earlier format opens whole, and a newer one is left alone."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from knowledge.retrieval.library import Library
from parceldesk.carrier.sources.store import is_loaded
from parceldesk.ingest.loader import Loader
from parceldesk.records import Records, schema


def unpack(version, settings):
    shutil.rmtree(settings.home)
    shutil.unpack_archive(Path(__file__).with_name(f"format-{version}.zip"), settings.home)


@pytest.mark.parametrize("version", range(1, schema.VERSION + 1))
def test_an_earlier_home_opens_whole(version, settings, open_chat, embedder):
    unpack(version, settings)
    with settings.index.current() as index, closing(Library(settings.index, index.fact("embedder"))) as library:
        (passage,) = library.candidates(embedder.embed(["piano"])[0], set()).passages
    assert passage.text == "We store a piano for 100 days."
    Loader(settings).ensure_tables()
    assert is_loaded(settings.store_path)
    chat = open_chat()
    records = chat.desk.records
    (ticket,), (gap,) = records.tickets.listed(), records.gaps.latest(5)
    assert [turn.outcome for turn in records.turns.conversation(ticket.thread)] == ["answered", "handoff", "handoff"]
    assert "pat@customer.example" in records.turns.conversation(ticket.thread)[-1].message
    assert records.turns.search(only="declined")[0].message == gap.question == "Do you sponsor football clubs?"
    assert len(records.turns.search()) == 5 and all(turn.steps for turn in records.turns.search())
    filed = [filing.words for filing in records.filings.of(ticket.id)]
    assert (ticket.parcels, filed) == (("TRK123456789", ["It is wet."]) if version >= 3 else ("", []))
    assert records.tries.take("TRK123456789")
    chat.thread = "quote"
    assert "$45.00" in chat("9 lb").text and "In Transit" in chat("track TRK123456789").text


def test_the_migrations_lead_to_todays_columns(settings):
    with closing(Records(settings)) as records, records.engine.connect() as database:
        differences = compare_metadata(MigrationContext.configure(database), schema.metadata)
    assert not [d for d in differences if d[0] in ("add_table", "remove_table", "add_column", "remove_column")]


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("records.sqlite", "UPDATE alembic_version SET version_num = '99'"),
        ("records.sqlite", "DROP TABLE alembic_version; PRAGMA user_version = 99"),
        ("carrier.sqlite", "PRAGMA user_version = 99"),
        ("index/*/passages.sqlite", "PRAGMA user_version = 99"),
    ],
)
def test_a_newer_store_is_refused_untouched(settings, run, file, change):
    unpack(schema.VERSION, settings)
    (path,) = settings.home.glob(file)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(change)
    before = {path: path.read_bytes() for path in settings.home.rglob("*.sqlite")}
    for command in ("chat", "ingest"):
        done = run(command)
        assert done.returncode == 1 and "written by a newer Parceldesk" in done.stderr
        assert before == {path: path.read_bytes() for path in settings.home.rglob("*.sqlite")}
