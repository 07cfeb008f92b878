"""Company files as people save them, and as they get them wrong."""

import csv
import re
from datetime import datetime

import openpyxl
import pytest

from knowledge.formats import grids
from parceldesk.carrier.sources.store import Store, load_store
from parceldesk.errors import OperatorError
from parceldesk.setup.folders import DEMO

TABLES = ("services", "routes", "cities", "shipments", "statuses", "events")


def contents(folder, path):
    load_store(folder, path)
    store = Store(path)
    tariff = store.tariff()
    return tariff.routes, tariff.services, tariff.depots, store.shipment("TRK123456789"), store.shipment("TRK476156329")


def rewrite(folder, change, encoding="utf-8", **dialect):
    for name in TABLES:
        path = folder / f"{name}.csv"
        rows = change(list(csv.reader(path.read_text("utf-8").splitlines())))
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows(rows)


def cells(pattern, replacement):
    return lambda rows: [[re.sub(pattern, replacement, cell) for cell in row] for row in rows]


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (cells(r"^(\d+)\.(\d+)$", r"\1,\2"), {"delimiter": ";", "encoding": "cp1252"}),
        (cells(r"^(\d+\.\d\d)$", r"$\1"), {"encoding": "utf-8-sig"}),
        (cells(r"(\d{4})-(\d\d)-(\d\d)", r"\3 Jan \1"), {"delimiter": "\t", "encoding": "utf-16"}),
        (
            lambda rows: [
                ["Exported list"],
                [],
                [c.upper().replace("_", " ") for c in rows[0]],
                [],
                *rows[1:],
                ["", ""],
            ],
            {},
        ),
    ],
    ids=["continental", "currency signs", "written dates", "title and gaps"],
)
def test_other_spellings_give_the_same_data(company, tmp_path, change, options):
    rewrite(company, change, **options)
    assert contents(company, tmp_path / "other") == contents(DEMO, tmp_path / "clean")


def test_an_unknown_column_is_refused_only_if_it_may_be_a_charge(company, tmp_path):
    header, *rows = (company / "routes.csv").read_text("utf-8").splitlines()

    def load(*names):
        lines = [",".join([header, *names]), *(f"{row},7,Anna" for row in rows)]
        (company / "routes.csv").write_text("\n".join(lines), "utf-8")
        return contents(company, tmp_path / "other")

    assert load("Route ID", "Checked by") == contents(DEMO, tmp_path / "clean")
    with pytest.raises(OperatorError, match="row 2: the column insurance holds an amount"):
        load("Insurance", "Checked by")


def test_a_table_may_be_a_workbook(company, tmp_path):
    book = openpyxl.Workbook()
    for row in csv.reader((company / "routes.csv").read_text("utf-8").splitlines()):
        book.active.append([float(cell) if re.fullmatch(r"[\d.]+", cell) else cell for cell in row])
    book.save(company / "routes.xlsx")
    (company / "routes.csv").unlink()
    assert contents(company, tmp_path / "other") == contents(DEMO, tmp_path / "clean")


@pytest.mark.parametrize(("limit", "cause"), [("MAX_WORKBOOK_MEGABYTES", "unpacks to"), ("MAX_CELLS", "stray cell")])
def test_an_oversized_workbook_is_refused(company, tmp_path, monkeypatch, limit, cause):
    book = openpyxl.Workbook()
    book.active["C3"] = "far"
    book.save(company / "routes.xlsx")
    (company / "routes.csv").unlink()
    monkeypatch.setattr(grids, limit, 0)
    with pytest.raises(OperatorError, match=f"routes.xlsx can't be read: .*{cause}"):
        load_store(company, tmp_path / "store")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("routes.csv", "8.50", "-8.50", r"routes.csv, row 2: rate is '-8.50'"),
        ("routes.csv", "8.50", "8,50", r"routes.csv, row 2: it has more cells than the header"),
        ("routes.csv", "United States,Mexico", "united states,canada", "row 3: .* is already in row 2"),
        ("routes.csv", "Monday,4", "Moonday,4", "row 2: 'Moonday' is not a known day"),
        ("routes.csv", "transit_days", "days", "has no column named transit_days"),
        ("shipments.csv", "Pick from home; Express", "Teleport", "row 2: 'Teleport' is not a known service"),
        ("shipments.csv", "2027-01-13", "03/04/2027", "row 2: .* nothing shows which is the month"),
        ("shipments.csv", "2027-01-13", "January", "row 2: estimated_delivery is 'January'"),
        ("shipments.csv", "TRK123456789", "123", "row 2: '123' doesn't match tracking_pattern"),
        ("company.toml", 'name = "', "name = ", "company.toml is not valid TOML.*line 1"),
        ("company.toml", "max_weight = 150", "", "max_weight: field required"),
        ("company.toml", "holidays", "holiday", "unknown setting, holiday"),
        ("routes.csv", "States,Mexico", "States,Mexcio", "both Mexcio and Mexico"),
        ("routes.csv", "United States,Mexico", "USA,Mexico", "both United States and USA"),
        ("routes.csv", "8.50", '"1,250"', "reads two ways"),
        ("routes.csv", "8.50", "€8.50", "company's currency is USD"),
        ("shipments.csv", "15.5", "15.5 kg", "weights are in lb"),
        ("events.csv", "TRK123456789", "TRK123456780", "TRK123456780, which is not among the shipments"),
        ("company.toml", "America/New_York", "Eastern", "timezone must be a name such as"),
        ("company.toml", "[0-9]{9}", "[0-9", "tracking_pattern must be a regular expression"),
    ],
)
def test_a_fault_is_named_and_the_last_data_keeps_serving(company, tmp_path, file, old, new, message):
    path = tmp_path / "store"
    before = contents(company, path)
    (company / file).write_text((company / file).read_text("utf-8").replace(old, new, 1), "utf-8")
    with pytest.raises(OperatorError, match=message):
        load_store(company, path)
    assert Store(path).tariff().routes == before[0]


@pytest.mark.parametrize("file", ["company.toml", "events.csv"])
def test_a_missing_file_is_named(company, tmp_path, file):
    (company / file).unlink()
    with pytest.raises(OperatorError, match=f"{file} is missing"):
        load_store(company, tmp_path / "store")


def test_the_demos_parcels_look_current_unless_the_clock_is_fixed(tmp_path):
    load_store(DEMO, tmp_path / "store")
    live = Store(tmp_path / "store", keep_current=True)
    parcel = live.shipment("TRK123456789")
    assert (parcel.estimated_delivery - live.now().date()).days == 1
    assert 0 <= (live.now() - parcel.last_update).total_seconds() < 24 * 3600
    assert parcel.events[-1].time == parcel.last_update

    fixed = Store(tmp_path / "store", datetime(2031, 5, 5), keep_current=True)
    assert fixed.shipment("TRK123456789").last_update == datetime(2027, 1, 11, 14, 30)
