"""Prices and dates, against the worked examples of docs/company.md and as properties."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parceldesk.carrier.domain.calendar import schedule
from parceldesk.carrier.domain.company import Surcharge
from parceldesk.carrier.domain.pricing import billable_weight, is_too_heavy, price
from parceldesk.carrier.domain.tariff import WEEKDAYS
from parceldesk.carrier.domain.units import Size, Weight

NOW = datetime(2027, 1, 12, 10)


def cost(company, route, weight, size=None, services=(), places=2):
    return price(company, route, (), billable_weight(company, weight, size), services, places)


@given(
    grams=st.integers(1, 60_000), percents=st.lists(st.decimals(0, 40, places=2), max_size=3), floor=st.integers(0, 90)
)
def test_surcharges_add_up_to_a_total_that_is_rounded_once(tariff, grams, percents, floor):
    company = replace(tariff.company, surcharges=tuple(Surcharge("Fuel", percent) for percent in percents))
    route, weight = replace(tariff.routes[0], minimum_charge=Decimal(floor)), Weight(Fraction(grams), "g")
    priced = cost(company, route, weight)
    exact = max(weight.to("lb") * Fraction(route.rate), floor) * (1 + Fraction(sum(percents)) / 100)
    assert priced.total == priced.carriage + sum(amount for _, amount in priced.additions)
    assert abs(Fraction(priced.total) - exact) <= Fraction(1, 200)


@pytest.mark.parametrize(
    ("weight", "size", "services", "total"),
    [
        ("10 lb", None, ["Express"], "106.00"),
        ("1 kg", None, [], "11.02"),
        ("0.001 lb", None, [], "0.01"),  # exactly half a cent
        ("4 lb", "24x18x12 in", [], "186.47"),
        ("40 lb", "10x10x10 cm", ["Express", "Drop in home"], "284.00"),
    ],
)
def test_price(tariff, weight, size, services, total):
    (route,) = tariff.routes_between("France", "Germany")
    assert cost(tariff.company, route, Weight.parse(weight), size and Size.parse(size), services).total == Decimal(
        total
    )


def test_a_currency_without_cents_rounds_to_whole_units(tariff):
    (route,) = tariff.routes_between("France", "Germany")
    assert cost(tariff.company, route, Weight.parse("0.5 lb"), places=0).total == 3


def test_the_limit_is_exact_in_any_unit(tariff):
    assert not is_too_heavy(tariff.company, Weight.parse("68.0388555 kg"))
    assert is_too_heavy(tariff.company, Weight.parse("68.0388556 kg"))


@given(grams=st.integers(1, 60_000), number=st.integers(0, 65))
def test_lines_add_up_and_the_unit_does_not_matter(tariff, grams, number):
    route = tariff.routes[number]
    in_grams, in_kilos = (
        cost(tariff.company, route, weight, None, list(route.fees))
        for weight in (Weight(Fraction(grams), "g"), Weight(Fraction(grams, 1000), "kg"))
    )
    assert in_grams.total == in_kilos.total == in_grams.carriage + sum(route.fees.values())
    assert abs(Fraction(in_grams.carriage) - Weight(Fraction(grams), "g").to("lb") * Fraction(route.rate)) <= Fraction(
        1, 200
    )


@pytest.mark.parametrize(("saved", "arrives"), [(0, 29), (2, 27), (9, 26)])
def test_a_holiday_delays_the_departure(tariff, saved, arrives):
    (route,) = tariff.routes_between("United States", "Canada")
    planned = schedule(tariff.company, route, saved, date(2027, 1, 13), NOW)
    assert (planned.leaves, planned.arrives) == (date(2027, 1, 25), date(2027, 1, arrives))


@pytest.mark.parametrize(("minute", "day", "leaves"), [(0, None, 12), (1, None, 19), (1, date(2027, 1, 12), 19)])
def test_the_cutoff(tariff, minute, day, leaves):
    (route,) = tariff.routes_between("France", "Italy")
    assert schedule(tariff.company, route, 0, day, NOW.replace(hour=15, minute=minute)).leaves.day == leaves


@given(
    day=st.dates(date(2027, 1, 13), date(2028, 1, 1)),
    departs=st.sets(st.sampled_from(WEEKDAYS), min_size=1),
    transit=st.integers(1, 15),
)
def test_a_parcel_travels_for_its_business_days(tariff, day, departs, transit):
    holidays = tariff.company.holidays
    planned = schedule(
        tariff.company, replace(tariff.routes[0], departs=tuple(departs), transit_days=transit), 0, day, NOW
    )
    travelled = [planned.leaves + timedelta(n + 1) for n in range((planned.arrives - planned.leaves).days)]
    business = [each for each in travelled if each.weekday() < 5 and each not in holidays]
    assert planned.leaves >= day and f"{planned.leaves:%A}" in departs and planned.leaves not in holidays
    assert len(business) == transit and business[-1] == planned.arrives
