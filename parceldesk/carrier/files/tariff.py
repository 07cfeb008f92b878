"""Load a company folder's tariff, and check that its files agree with each other."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import cast, get_args

from babel import Locale
from rapidfuzz.distance import DamerauLevenshtein

from parceldesk.carrier.domain.company import Company
from parceldesk.carrier.domain.tariff import WEEKDAYS, Route, Service, Stage, Tariff
from parceldesk.carrier.files.company import read_company
from parceldesk.carrier.files.rate_card import read_rate_card, zone_key
from parceldesk.carrier.files.situations import read_advice, read_situation, status_table
from parceldesk.carrier.files.tables import Row, Table, key
from parceldesk.carrier.readers.gazetteer import NAMES
from parceldesk.errors import OperatorError

ROUTE_COLUMNS = ["origin", "destination", "departs", "transit_days"]
PRICE_COLUMNS = ["rate", "zone", "minimum_charge"]
NO_PRICE = re.compile(r"^(?:no|nr|)$|id$|note|remark|comment|number|ref|code|distance|km$|miles|unnamed|updated|valid")


def read_tariff(folder: Path) -> Tariff:
    company = read_company(folder)
    services = {}
    for row in _unique(Table.named(folder, "services", ["service", "description", "aliases", "days_saved"]), "service"):
        saved = 0 if row.is_blank("days_saved") else row.count("days_saved")
        name = row.text("service")
        services[name] = Service(name, row.optional("description"), row.items("aliases"), saved)
    spellings: dict[str, str] = {}

    def country(row: Row, column: str) -> str:
        return spellings.setdefault(key(row.text(column)), row.text(column))

    table = Table.named(folder, "routes", [*ROUTE_COLUMNS, *services])
    rows = list(_unique(table, "origin", "destination"))
    if not rows:
        raise OperatorError(f"{table.path} has no routes. Add one under the header.")
    _check_columns(rows, services)
    is_zoned = not company.price_api and not all(row.is_blank("zone") for row in rows)
    zones = read_rate_card(folder, company) if is_zoned else {}
    routes = []
    for row in rows:
        ends, days = (country(row, "origin"), country(row, "destination")), _departure_days(row)
        offered = [service for service in services if not row.is_blank(service)]
        route = Route(*ends, None, days, row.count("transit_days"), dict.fromkeys(offered))
        # With a price API, no figure in the table may reach a customer: it would be an old price.
        routes.append(route if company.price_api else _priced(route, row, company, zones))
    _check_spelling(table.path, list(spellings.values()))
    depots = defaultdict(list)
    for row in Table.named(folder, "cities", ["country", "city"]):
        depots[country(row, "country")].append(row.text("city"))
    statuses = list(_unique(status_table(folder), "status"))
    stages = {
        row.text("status"): cast(Stage, row.choice(row.text("stage"), get_args(Stage), "stage")) for row in statuses
    }
    situations = {row.text("status"): read_situation(row) for row in statuses if not row.is_blank("situation")}
    advice = read_advice(folder, company.language)
    return Tariff(company, services, tuple(routes), dict(depots), stages, zones, situations, advice)


def _priced(route: Route, row: Row, company: Company, zones: Collection[str]) -> Route:
    zone = "" if row.is_blank("zone") else zone_key(row.text("zone"))
    if bool(zone) != row.is_blank("rate"):
        raise row.fault("a route needs either a rate or a zone; fill in just one of those columns")
    if zone and zone not in zones:
        raise row.fault(f"zone {row.text('zone')!r} is not on the rate card, which has {', '.join(zones)}")
    own_minimum = not row.is_blank("minimum_charge")
    return replace(
        route,
        rate=None if zone else row.money("rate", company.currency),
        fees={service: row.money(service, company.currency) for service in route.fees},
        zone=zone,
        zone_name=re.sub(r"(?i)^zones? ?|\.0$", "", row.text("zone")) if zone else "",
        minimum_charge=row.money("minimum_charge", company.currency) if own_minimum else company.minimum_charge,
    )


def _unique(table: Table, *columns: str) -> Iterator[Row]:
    seen: dict[str, int] = {}
    for row in table:
        names = [row.text(column) for column in columns]
        if (first := seen.setdefault(" ".join(map(key, names)), row.line)) != row.line:
            raise row.fault(f"{' to '.join(names)} is already in row {first}; keep one of them")
        yield row


def _check_columns(rows: list[Row], services: Collection[str]) -> None:
    """A column of amounts that nothing reads is a charge that customers would not be quoted."""
    known = set(map(key, [*ROUTE_COLUMNS, *PRICE_COLUMNS, *services]))
    for row in rows:
        for column, cell in row.cells.items():
            if column not in known and not NO_PRICE.search(column) and re.fullmatch(r"\W?[\d., ]+\W?", cell):
                raise row.fault(
                    f"the column {column} holds an amount, but is not a service of services.csv, nor one of "
                    f'{", ".join(PRICE_COLUMNS)}; rename it, add the service, or put "note" in its heading'
                )


def _check_spelling(path: Path, countries: list[str]) -> None:
    """One mistyped row would have customers told that its route isn't served."""
    territories = Locale("en").territories
    real = {key(name) for name in territories.values()}
    codes = {key(name): code for code in territories for name in (code, territories[code])}
    everyday = tomllib.loads(NAMES.read_text("utf-8"))["countries"]
    codes |= {key(name): code for code, names in everyday.items() for name in names}
    for name, other in permutations(countries, 2):
        if codes.get(key(name), name) == codes.get(key(other)) or (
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
