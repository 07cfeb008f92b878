"""Filings and postcode tries, on SQLite and on PostgreSQL."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy.exc import IntegrityError

from parceldesk.records import Records, schema
from parceldesk.records.filings import Filing
from parceldesk.records.tickets import Ticket
from parceldesk.records.turns import TurnRecord
from parceldesk.settings import Settings
from parceldesk.staff.printing import print_tickets

GUESSER = """
from parceldesk.records import Records
from parceldesk.settings import Settings
tries = Records(Settings()).tries
print(flush=True), input()
print(sum(tries.take(f"P{n // 5}") for n in range(100)))
"""


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.servers)])
def records(request, tmp_path, monkeypatch):
    monkeypatch.setenv("PARCELDESK_HOME", str(tmp_path))
    if request.param == "postgres":
        monkeypatch.setenv("PARCELDESK_DATABASE", request.getfixturevalue("postgres").new_database())
    with closing(Records(Settings())) as records:
        yield records


def file(records, name, turn=None):
    """Store a turn, a ticket and a filing, all with this name."""
    ticket = Ticket(id=name, thread=name, opened=1, parcels="TRK1,TRK2")
    filing = Filing(id=name, ticket=name, thread=name, at=1, kind="claim", tracking_number="TRK1", words="[b]Wet[/b]")
    records.add(TurnRecord(id=turn or name, thread=name, at=1, reply={"text": "Filed."}), ticket, "", filing)
    return filing


def test_a_filing_is_stored_with_its_turn_and_printed(records, capsys):
    assert [file(records, "a")] == records.filings.of("a")
    with pytest.raises(IntegrityError):
        file(records, "a", turn="again")
    assert not records.turns.get("again")
    print_tickets(records)
    printed = capsys.readouterr().out
    assert "Parcels: TRK1, TRK2" in printed and "Claim · TRK1  [b]Wet[/b]" in printed


def test_a_filing_goes_with_its_conversation(records):
    names = ["open", "closed", "forgotten"]
    for name in names:
        file(records, name)
    records.forget("forgotten")
    records.tickets.update("closed", closed=2)
    assert [name for name in names if records.filings.of(name)] == ["open", "closed"]
    records.expire(10, 10, lambda _: None)
    assert [name for name in names if records.filings.of(name)] == ["open"]


def test_five_wrong_tries_stand_for_a_day(records):
    tries = records.tries
    tries.give_back("P")
    assert all(tries.take("P") for _ in range(5)) and not tries.take("P") and tries.take("Q")
    tries.give_back("P")
    assert tries.take("P") and not tries.take("P")
    with records.engine.begin() as database:
        database.execute(schema.tries.update().where(schema.tries.c.parcel == "P"), {"at": time.time() - 86401})
    assert tries.take("P")
    records.expire(0, 10, lambda _: None)
    with records.engine.connect() as database:
        assert sorted(row.parcel for row in database.execute(schema.tries.select())) == ["P", "Q"]


def test_threads_and_processes_share_the_five(records):
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(records.tries.take, ["T"] * 40)) == 5
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    guessers = [subprocess.Popen([sys.executable, "-c", GUESSER], **pipes) for _ in range(3)]
    for guesser in guessers:
        guesser.stdout.readline()
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(lambda guesser: int(guesser.communicate("\n")[0]), guessers)) == 20 * 5
