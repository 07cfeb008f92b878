"""Situations, advice and a parcel's details, from files and from live sources."""

import sqlite3
from contextlib import closing
from datetime import time
from decimal import Decimal

import pytest
from pydantic import SecretStr

from parceldesk.carrier.domain.tariff import TOPICS
from parceldesk.carrier.files.tariff import read_tariff
from parceldesk.carrier.files.windows import parse_window
from parceldesk.carrier.sources.rows import shipment_from
from parceldesk.carrier.sources.store import Store, is_loaded, load_store
from parceldesk.errors import OperatorError
from parceldesk.ingest.loader import Loader
from parceldesk.ingest.sharing import Sharing
from parceldesk.settings import Settings

LIVE = {"tracking_number": "TRK000000042", "origin_country": "France", "destination_country": "Spain", "status": "held at customs", "last_update": "2027-01-11 10:00"}  # fmt: skip


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


@pytest.fixture
def bare(company, tmp_path):
    """Settings whose home has had no ingest."""
    (tmp_path / "home").mkdir()
    return Settings(company=company, home=tmp_path / "home")


def test_the_demo_has_every_situation_and_its_advice(bare, tariff):
    assert {*tariff.situations.values(), "overdue", "not_received"} == set(tariff.advice) == set(TOPICS)
    assert Loader(bare).ingest_tables().lines == ["Tables: 66 routes, 51 shipments"]
    find = Store(bare.store_path).shipment
    held = find("TRK709352816")
    assert (held.situation, held.amount_due, held.destination_postcode) == ("customs", Decimal("48.60"), "N1 9GU")
    assert find("TRK533820837").delivery_window == (time(12, 10), time(13, 10))
    assert (find("TRK582046173").point, find("TRK635311294").amount_due) == ("Berlin depot", None)


def test_ingest_reports_proposals_and_unused_columns(bare, company):
    edit(company / "statuses.csv", "moving", "")
    edit(company / "statuses.csv", "lost\n", "\n")
    edit(company / "statuses.csv", "not_handed_in", "Not handed-in")
    edit(company / "shipments.csv", "amount_due", "Amount owed")

    def propose(stages):
        assert stages == {"In Transit": "underway", "Lost": "problem"}
        return {"In Transit": "moving", "Delivered": "lost"}

    report = "\n".join(Loader(bare, propose=propose).ingest_tables().lines)
    for words in ("proposed In Transit: moving", "Lost: no situation", "add a situation column", "csv: Amount owed"):
        assert words in report
    store = Store(bare.store_path)
    found = [store.shipment(n).situation for n in ("TRK123456789", "TRK450973268", "TRK578083643", "TRK825504601")]
    assert found == ["moving", None, "delivered", "not_handed_in"]


def test_advice_is_optional_whole_and_by_language(company):
    edit(company / "company.toml", "currency", 'language = "DE"\nscan_words = ["Zustellung"]\ncurrency')
    rows = 'Situation,Text,Language\nNot received,"Tja… ½ Tag, bitte.",\nlost,Beklager.,no\nlost,Sorry.,en-GB\nmoving,,'
    (company / "advice.csv").write_text(rows, "utf-8")
    expected = {"not_received": {"de": "Tja… ½ Tag, bitte."}, "lost": {"no": "Beklager.", "en": "Sorry."}}
    assert read_tariff(company).advice == expected
    (company / "advice.csv").unlink()
    assert read_tariff(company).advice == {}


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("statuses.csv", "moving", "overdue", "row 3: 'overdue' is not a known situation; use one of"),
        ("statuses.csv", "situation", "situation,Situation", "two columns named situation"),
        ("advice.csv", "\nmoving", "\nlost", "lost already has advice in en, in row 3"),
        ("advice.csv", "text\n", "text,language\nlost,Sorry, it is gone\n", "row 2: language is 'it is gone'"),
        ("shipments.csv", "12:10-13:10", "lunchtime", "row 5: delivery_window is 'lunchtime'"),
        ("shipments.csv", "48.60", "£48.60", "currency is USD"),
        ("company.toml", "currency", 'language = "xx"\ncurrency', "language must be a code"),
    ],
)
def test_a_fault_is_named(company, tmp_path, file, old, new, message):
    edit(company / file, old, new)
    with pytest.raises(OperatorError, match=message):
        load_store(company, tmp_path / "store")


def test_a_dotted_window_is_not_taken_for_a_date(company, tmp_path):
    edit(company / "shipments.csv", "12:10-13:10", "13.10-14.10")
    edit(company / "shipments.csv", "2027-01-13", "03/04/2027")
    with pytest.raises(OperatorError, match="nothing shows which is the month"):
        load_store(company, tmp_path / "store")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("12.10 – 13.10", "12:10 13:10"),
        ("9am to 1pm", "09:00 13:00"),
        ("9-1pm", "09:00 13:00"),
        ("1 - 3 P.M.", "13:00 15:00"),
        ("between 10:30 a.m. and noon", "10:30 12:00"),
        ("0900-1300", "09:00 13:00"),
        ("9h-12h30", "09:00 12:30"),
        ("20:00:00-24:00:00", "20:00 00:00"),
        *((typed, "") for typed in ("1-3", "9-5", "13:10", "25:00-26:00", "13:10-12:10", "2027-01-12")),
    ],
)
def test_a_window_as_typed(typed, meant):
    assert " ".join(f"{end:%H:%M}" for end in parse_window(typed) or ()) == meant


def test_a_live_sources_unreadable_detail_is_dropped(tariff):
    def details(**fields):
        found = shipment_from("TRK000000042", LIVE | fields, [], tariff)
        assert found.situation == "customs"
        return found.delivery_window, found.amount_due, found.destination_postcode, found.point

    good = details(delivery_window="9am to 1pm", amount_due=12.5, destination_postcode=28004, point="Kiosk")
    assert good == ((time(9), time(13)), Decimal("12.5"), "28004", "Kiosk")
    bad = details(delivery_window="soon", amount_due=-3, destination_postcode={"a": 1}, point="Kiosk")
    assert bad == (None, None, "", "Kiosk")
    assert details(amount_due="0.00") == (None, None, "", "")


def test_an_older_store_is_loaded_again(bare):
    Loader(bare).ensure_tables()
    with closing(sqlite3.connect(bare.store_path)) as database:
        database.execute("PRAGMA user_version = 1")
    assert not is_loaded(bare.store_path)
    Loader(bare).ensure_tables()
    assert is_loaded(bare.store_path)


@pytest.mark.servers
def test_an_older_shared_store_is_loaded_again_once(bare, postgres, tmp_path):
    url, asked = SecretStr(postgres.new_database()), []
    edit(bare.company / "statuses.csv", "moving", "")

    def propose(stages):
        asked.append(stages)
        return {"In Transit": "moving"}

    for name in ("old", "upgraded", "other"):
        (tmp_path / name).mkdir()
        settings = bare.model_copy(update={"home": tmp_path / name, "database": url})
        with closing(Sharing(settings)) as sharing:
            if name == "old":
                with sharing.ingesting():
                    load_store(settings.company, settings.store_path)
                    with closing(sqlite3.connect(settings.store_path)) as database:
                        database.execute("PRAGMA user_version = 1")
                continue
            Loader(settings, sharing.ingesting, sharing.catch_up, propose).ensure_tables()
        assert (
            is_loaded(settings.store_path) and Store(settings.store_path).tariff().situations["In Transit"] == "moving"
        )
    assert len(asked) == 1
