"""Check what a live system says of a parcel. Only the known columns are taken, and an error quotes no value."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from parceldesk.carrier.domain.company import Company
from parceldesk.carrier.domain.shipments import Shipment
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.files.parcels import (
    DETAIL_COLUMNS,
    EVENT_COLUMNS,
    SHIPMENT_COLUMNS,
    read_amount_due,
    read_event,
    read_shipment,
    read_window,
)
from parceldesk.carrier.files.tables import Row, RowError, key
from parceldesk.errors import SourceError

MAX_EVENTS = 500
MAX_CELL = 1000
CAUSES = {"status": "is missing, or not in statuses.csv", "service": "is not in services.csv"}
Fields = Mapping[str, object]
log = logging.getLogger(__name__)


def shipment_from(number: str, fields: Fields, scans: Sequence[Fields], tariff: Tariff) -> Shipment:
    if len(scans) > MAX_EVENTS:
        raise SourceError(f"the source gave more than {MAX_EVENTS} events for one parcel")
    parcel = _row(fields, SHIPMENT_COLUMNS)
    # A column of numbers drops leading zeros.
    if key(parcel.optional("tracking_number")).lstrip("0") != key(number).lstrip("0"):
        raise SourceError("the source's tracking_number is missing, or is another parcel's")
    parcel.cells[key("tracking_number")] = number
    for column in DETAIL_COLUMNS:
        parcel.cells |= _detail(fields, column, tariff.company)
    try:
        shipment = read_shipment(parcel, tariff)
        events = [read_event(_row(scan, EVENT_COLUMNS), tariff.company) for scan in scans]
    except RowError as error:
        raise SourceError(
            f"the source's {error.column} {CAUSES.get(error.column, 'is missing or malformed')}"
        ) from None
    return replace(shipment, events=tuple(sorted(events, key=lambda event: event.time)))


def _detail(fields: Fields, column: str, company: Company) -> dict[str, str]:
    """Return an optional cell, or none where it can't be read: the rest of the parcel is still worth telling."""
    try:
        row = _row(fields, [column])
        read_window(row)
        read_amount_due(row, company)
    except (RowError, SourceError):
        log.warning("The source's %s is malformed, and is left out.", column)
        return {}
    return row.cells


def _row(fields: Fields, columns: Sequence[str]) -> Row:
    given = {key(name): value for name, value in fields.items()}
    return Row(None, 0, {key(column): _cell(column, given.get(key(column))) for column in columns})


def _cell(column: str, value: object) -> str:
    items = value if isinstance(value, list) and column == "services" else [] if value is None else [value]
    text = " ".join(";".join(map(str, items)).split())
    if len(text) > MAX_CELL or any(isinstance(item, dict | list | bool) for item in items):
        raise SourceError(f"the source's {column} is not a short text, number or time")
    return text
