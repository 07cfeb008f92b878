"""Turn rows into shipments and scans, whether they come from a file, a database or an API."""

from datetime import time
from decimal import Decimal
from zoneinfo import ZoneInfo

from parceldesk.carrier.domain.company import Company
from parceldesk.carrier.domain.shipments import Event, Shipment
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.files.tables import Row
from parceldesk.carrier.files.windows import parse_window
from parceldesk.carrier.readers.tracking import own_form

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
DETAIL_COLUMNS = ("delivery_window", "amount_due", "destination_postcode", "point")  # a source may lack any
EVENT_COLUMNS = ("tracking_number", "time", "place", "event")


def read_shipment(row: Row, tariff: Tariff) -> Shipment:
    company = tariff.company
    status, zone = row.choice(row.text("status"), tariff.stages, "status"), ZoneInfo(company.timezone)
    return Shipment(
        tracking_number(row, company),
        row.text("origin_country"),
        row.optional("origin_city"),
        row.text("destination_country"),
        row.optional("destination_city"),
        None if row.is_blank("weight") else row.weight("weight", company.weight_unit),
        tuple(row.choice(service, tariff.services, "service") for service in row.items("services")),
        status,
        tariff.stages[status],
        row.moment("last_update", zone),
        None if row.is_blank("estimated_delivery") else row.moment("estimated_delivery", zone).date(),
        situation=tariff.situations.get(status),
        delivery_window=read_window(row),
        amount_due=read_amount_due(row, company),
        destination_postcode="" if row.is_blank("destination_postcode") else row.text("destination_postcode"),
        point="" if row.is_blank("point") else row.text("point"),
    )


def read_window(row: Row) -> tuple[time, time] | None:
    if row.is_blank("delivery_window"):
        return None
    if not (window := parse_window(cell := row.text("delivery_window"))):
        raise row.fault(
            f"delivery_window is {cell!r}; write a start and a later end, such as 09:00-13:00", "delivery_window"
        )
    return window


def read_amount_due(row: Row, company: Company) -> Decimal | None:
    return None if row.is_blank("amount_due") else row.money("amount_due", company.currency) or None


def read_event(row: Row, company: Company) -> Event:
    return Event(row.moment("time", ZoneInfo(company.timezone)), row.optional("place"), row.text("event"))


def tracking_number(row: Row, company: Company) -> str:
    cell = row.text("tracking_number")
    if not (number := own_form(cell, company.tracking_pattern)):
        raise row.fault(
            f"{cell!r} doesn't match tracking_pattern in company.toml; mend one or the other "
            "(a spreadsheet drops leading zeros unless the column is formatted as text)",
            "tracking_number",
        )
    return number
