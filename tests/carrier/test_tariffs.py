"""Rate cards, minimum charges and surcharges."""

import csv
import os
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from graph.language import Language
from parceldesk.carrier import LOCALES, lookups
from parceldesk.carrier.domain.units import Size, Weight
from parceldesk.carrier.sources.store import Store
from parceldesk.errors import OperatorError

ENGLISH = Language.load("en", LOCALES)
HEADER = "origin,destination,zone,departs,transit_days,Pick from home,Drop in home,Express\n"
ROUTES = HEADER + "France,Germany,1,Monday,3,,,20\nFrance,Spain,Zone 2,Monday,4,,,\n"
CARD = "Weight,Zone 1,Zone 2\n1,10.00,12.50\n5,20.00,25.50\n10,30.00,\n"


@pytest.fixture
def quote(settings):
    def quote(weight, destination="Germany", size=None, services=()):
        store = Store(settings.store_path)
        return lookups.quote(
            store, ENGLISH, "France", destination, Weight.parse(weight), size and Size.parse(size), services
        )

    return quote


@pytest.mark.parametrize(
    "card",
    [
        CARD,
        "Weight,Zone 1,Zone 2,Remarks\n1,10.00,12.50,checked\n5,20.00,25.50,\n10,30.00,,new\n",
        f"Weights are rounded up to the next 500 g\n{CARD}",
        "Prices 2027;;\nSmall box;4,50\n\nWeight not over (lbs);Zones\n;1;2\n1;$10,00;$12,50\n\n5;20;25,5\n10;30;-\nNotes apply.\n",
        ",,ZONE 01,zones 2 & 3\n,up to 16 oz,10,12.5\n,1.01-5 lb,20,25.5\n,≤ 10 lbs,30,n/a\n",
    ],
)
def test_a_parcel_pays_for_the_step_that_it_is_not_over(configured, quote, card):
    configured(routes=ROUTES, rates=card)
    totals = [quote(weight).total for weight in ("1 oz", "1 lb", "453.59238 g", "5 lb", "10 lb", "10.01 lb")]
    assert totals == [10, 10, 20, 20, 30, None]
    assert quote("1 lb", size="10x10x10 in").total == 30
    assert (quote("2 lb", "Spain").total, quote("6 lb", "Spain").over_limit) == (Decimal("25.50"), "5 lb")


def test_routes_as_a_data_frame_exports_them(configured, quote):
    routes = HEADER.replace("zone", "rate,zone") + "France,Germany,n/a,1.0,Monday,3,,,\nFrance,Spain,2,-,Monday,4,,,\n"
    configured(routes=routes, rates=CARD)
    assert (quote("3 lb").total, quote("3 lb", "Spain").total) == (20, 6)


def test_a_broken_formula_is_not_an_empty_cell(configured, company):
    book = openpyxl.Workbook()
    for line in CARD.replace("30.00", "#REF!").splitlines():
        book.active.append(line.split(","))
    book.save(company / "rates.xlsx")
    with pytest.raises(OperatorError, match="row 4: zone 1 is '#REF!'"):
        configured(routes=ROUTES)


def test_a_card_may_be_in_another_unit(configured, quote):
    configured(routes=ROUTES, rates=CARD.replace("Weight", "kg"))
    assert (quote("2.2 lb").total, quote("2.3 lb").total) == (10, 20)


def test_a_range_picks_one_grid_of_a_workbook(configured, quote, company):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Retail")
    for row in [["Economy", 1, 2], [1, 5, 6], [], ["Priority", 1, 2], [1, 7, 8]]:
        sheet.append(row)
    book.save(company / "prices.xlsx")
    with pytest.raises(OperatorError, match=r"row 4: .* name the grid"):
        configured('[rate_card]\nfile = "prices.xlsx"\nsheet = "retail"', routes=ROUTES)
    configured('range = "A4:C5"')
    assert quote("1 lb").total == 7


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("5,20.00", "5,-20.00", "row 3: zone 1 is '-20.00'"),
        ("5,20.00", "5,2.00", "row 3: zone 1 is 2.00, under half"),
        ("5,20.00", "0.5,20.00", "row 3: 0.5 lb is no heavier"),
        ("5,20.00", "five,20.00", "row 3: 'five' is not a weight"),
        ("5,20.00", "5,", "row 4: zone 1 has no price for 5 lb"),
        ("5,20.00", "5,20,00", "row 3: it has a cell under no zone"),
        ("Weight", "Price per kg\nWeight", "row 1: it gives prices for each unit of weight"),
        ("Weight", "All prices in CHF\nWeight", "row 1: its prices are in CHF"),
        ("Weight", "Weight from (lb)", "give each step's upper limit"),
        ("1,10.00", "under 1 lb,10.00", "row 2: 'under 1 lb' is not a weight"),
        ("Zone 2", "Zone 1", "row 1: zone 1 has two columns"),
        ("Zone 2", "Zone 3", "routes.csv, row 3: zone 'Zone 2' is not on the rate card"),
    ],
)
def test_a_faulty_card_is_named(configured, old, new, message):
    with pytest.raises(OperatorError, match=message):
        configured(routes=ROUTES, rates=CARD.replace(old, new))


def test_the_minimum_and_each_surcharge_are_lines_of_the_quote(configured, open_chat):
    configured(
        'minimum_charge = 15\n[[surcharges]]\nname = "Fuel"\npercent = 12.5\n'
        '[[surcharges]]\nname = "Tax"\npercent = 20\nof = "subtotal"',
        routes=ROUTES,
        rates=CARD,
    )
    text = open_chat()("price of 1 lb from Paris to Berlin with express").text
    lines = ["**$44.25**", "minimum charge: $15.00", "Express: $20.00", "Fuel, 12.5%: $1.88", "Tax, 20%: $7.37"]
    assert all(line in text for line in lines)
    text = open_chat()("price of 4 lb from Paris to Berlin").text
    assert all(line in text for line in ["**$27.00**", "zone 1, up to 5 lb: $20.00", "Express +$24.00"])
    assert "Added to these prices: Fuel and Tax" in open_chat()("do you ship from France to Germany?").text


def test_a_setting_under_the_wrong_section_is_named(configured):
    with pytest.raises(OperatorError, match="minimum_charge must stand above"):
        configured('[[surcharges]]\nname = "Fuel"\npercent = 5\nminimum_charge = 3')


@pytest.mark.skipif("RATE_CARDS" not in os.environ, reason="RATE_CARDS names a folder with the two published grids")
@pytest.mark.parametrize(("name", "cells"), [("PM_Retail.csv", 630), ("usps_rate.xlsx", 1350)])
def test_published_grids_reproduce_their_cells(configured, quote, name, cells):
    path = Path(os.environ["RATE_CARDS"], name).resolve()
    routes = HEADER + "".join(f"France,Place {zone},{zone},Monday,3,,,\n" for zone in range(1, 10))
    configured(f"[rate_card]\nfile = '{path}'", routes=routes)
    is_text = path.suffix == ".csv"
    rows = (
        csv.reader(path.read_text().splitlines())
        if is_text
        else openpyxl.load_workbook(path, data_only=True).active.values
    )
    grid = {(row[0], zone): Decimal(str(row[zone])) for row in rows if str(row[0]).isdigit() for zone in range(1, 10)}
    assert len(grid) == cells
    assert {(pounds, zone): quote(f"{pounds} lb", f"Place {zone}").total for pounds, zone in grid} == grid
