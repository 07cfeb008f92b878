"""Load a company folder, and check that its files agree with each other."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import cast, get_args
from zoneinfo import ZoneInfo, available_timezones

import regex
from babel import Locale
from babel.numbers import is_currency
from pydantic import TypeAdapter, ValidationError
from rapidfuzz.distance import DamerauLevenshtein

from knowledge.grids import read_text
from parceldesk.carrier.shipments import Event, Shipment
from parceldesk.carrier.tariff import WEEKDAYS, Company, Route, Service, Stage, Tariff
from parceldesk.carrier.values.tracking import own_form
from parceldesk.errors import OperatorError
from parceldesk.tables import Row, Table, key

HINTS = {"cutoff": 'write a time such as "15:00"', "holidays": "write a list such as [2027-01-01, 2027-05-01]"}
PLACE_COLUMNS = ("origin_country", "origin_city", "destination_country", "destination_city")
SHIPMENT_COLUMNS = (
    "tracking_number",
    *PLACE_COLUMNS,
    "weight",
    "services",
    "status",
    "last_update",
    "estimated_delivery",
)


def read_company(folder: Path) -> Company:
    path = folder / "company.toml"
    if not path.is_file():
        raise OperatorError(f"{path} is missing. Set PARCELDESK_COMPANY to the folder that holds company.toml.")
    try:
        written = tomllib.loads(read_text(path))
        for name, case in (("currency", str.upper), ("weight_unit", str.lower)):
            if name in written:
                written[name] = case(str(written[name]))
        if unknown := sorted(written.keys() - Company.__annotations__.keys()):
            known = ", ".join(Company.__annotations__)
            raise OperatorError(f"{path} has an unknown setting, {unknown[0]}. The settings are {known}.")
        company = TypeAdapter(Company).validate_python(written)
        regex.compile(company.tracking_pattern)
    except ValidationError as error:
        faults = "; ".join(
            f"{fault['loc'][0]}: {HINTS.get(str(fault['loc'][0])) or fault['msg'].lower()}" for fault in error.errors()
        )
        raise OperatorError(f"{path} needs mending: {faults}.") from None
    except regex.error as error:
        raise OperatorError(f"{path}: tracking_pattern must be a regular expression: {error}.") from None
    except (OSError, ValueError) as error:
        raise OperatorError(
            f"{path} is not valid TOML: {error}. Mend that line; text with a backslash needs single quotes."
        ) from None
    rules = {
        "name and contact must not be empty": bool(company.name.strip() and company.contact.strip()),
        "currency must be a code such as EUR": is_currency(company.currency),
        "timezone must be a name such as Europe/Paris": company.timezone in available_timezones(),
        "max_weight and volumetric_divisor must be above zero": min(company.max_weight, company.volumetric_divisor) > 0,
        "cutoff must be a local time such as 15:00": company.cutoff.tzinfo is None,
    }
    if broken := [rule for rule, kept in rules.items() if not kept]:
        raise OperatorError(f"{path} needs mending: {'; '.join(broken)}.")
    return company


def read_tariff(folder: Path) -> Tariff:
    company = read_company(folder)
    services = {}
    for row in _unique(Table.named(folder, "services", ["service", "description", "aliases", "days_saved"]), "service"):
        saved = row.count("days_saved") if row.optional("days_saved") else 0
        name = row.text("service")
        services[name] = Service(name, row.optional("description"), row.items("aliases"), saved)
    spellings: dict[str, str] = {}

    def country(row: Row, column: str) -> str:
        return spellings.setdefault(key(row.text(column)), row.text(column))

    table = Table.named(folder, "routes", ["origin", "destination", "rate", "departs", "transit_days", *services])
    routes = tuple(
        Route(
            country(row, "origin"),
            country(row, "destination"),
            row.money("rate", company.currency),
            _departure_days(row),
            row.count("transit_days"),
            {service: row.money(service, company.currency) for service in services if row.optional(service)},
        )
        for row in _unique(table, "origin", "destination")
    )
    if not routes:
        raise OperatorError(f"{table.path} has no routes. Add one under the header.")
    _check_spelling(table.path, list(spellings.values()))
    depots = defaultdict(list)
    for row in Table.named(folder, "cities", ["country", "city"]):
        depots[country(row, "country")].append(row.text("city"))
    stages = {
        row.text("status"): cast(Stage, row.choice(row.text("stage"), get_args(Stage), "stage"))
        for row in _unique(Table.named(folder, "statuses", ["status", "stage"]), "status")
    }
    return Tariff(company, services, routes, dict(depots), stages)


def read_shipments(folder: Path, tariff: Tariff) -> Iterator[Shipment]:
    zone = ZoneInfo(tariff.company.timezone)
    for row in _unique(Table.named(folder, "shipments", SHIPMENT_COLUMNS), "tracking_number"):
        status = row.choice(row.text("status"), tariff.stages, "status")
        yield Shipment(
            _tracking_number(row, tariff.company),
            row.text("origin_country"),
            row.optional("origin_city"),
            row.text("destination_country"),
            row.optional("destination_city"),
            row.weight("weight", tariff.company.weight_unit),
            tuple(row.choice(service, tariff.services, "service") for service in row.items("services")),
            status,
            tariff.stages[status],
            row.moment("last_update", zone),
            row.moment("estimated_delivery", zone).date() if row.optional("estimated_delivery") else None,
        )


def read_events(folder: Path, company: Company) -> Iterator[tuple[str, Event]]:
    zone = ZoneInfo(company.timezone)
    for row in Table.named(folder, "events", ["tracking_number", "time", "place", "event"]):
        yield _tracking_number(row, company), Event(row.moment("time", zone), row.optional("place"), row.text("event"))


def _unique(table: Table, *columns: str) -> Iterator[Row]:
    seen: dict[str, int] = {}
    for row in table:
        names = [row.text(column) for column in columns]
        if (first := seen.setdefault(" ".join(map(key, names)), row.line)) != row.line:
            raise row.fault(f"{' to '.join(names)} is already in row {first}; keep one of them")
        yield row


def _check_spelling(path: Path, countries: list[str]) -> None:
    """One mistyped row would have customers told that its route isn't served."""
    real = {key(name) for name in Locale("en").territories.values()}
    for name, other in permutations(countries, 2):
        if (
            key(name) not in real
            and key(other) in real
            and len(name) > 4
            and DamerauLevenshtein.distance(key(name), key(other)) == 1
        ):
            raise OperatorError(f"{path} has both {name} and {other}. Spell the country one way.")


def _departure_days(row: Row) -> tuple[str, ...]:
    short = {day[:3].lower(): day for day in WEEKDAYS}
    days = set[str]()
    for span in filter(None, re.split(r"[;,/\s]+", re.sub(r" *(?:[-–]|\bto\b) *", "-", row.text("departs")))):
        ends = [WEEKDAYS.index(short.get(day.lower()) or row.choice(day, WEEKDAYS, "day")) for day in span.split("-")]
        days |= {WEEKDAYS[(ends[0] + n) % 7] for n in range((ends[-1] - ends[0]) % 7 + 1)}
    if not days:
        raise row.fault("departs names no day; write one such as Monday")
    return tuple(day for day in WEEKDAYS if day in days)


def _tracking_number(row: Row, company: Company) -> str:
    cell = row.text("tracking_number")
    if not (number := own_form(cell, company.tracking_pattern)):
        raise row.fault(
            f"{cell!r} doesn't match tracking_pattern in company.toml; mend one or the other "
            "(a spreadsheet drops leading zeros unless the column is formatted as text)"
        )
    return number
