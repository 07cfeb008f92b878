"""What the shipping tools return. Replies are made from these."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from parceldesk.carrier.domain.calendar import Schedule
from parceldesk.carrier.domain.shipments import Shipment
from parceldesk.carrier.domain.tariff import Route, Service


@dataclass(frozen=True)
class Tracking:
    tracking_number: str
    shipment: Shipment | None
    overdue: bool
    weight_unit: str
    has_postcode: bool = False  # so a customer can prove that it is theirs


@dataclass(frozen=True)
class Delivery:
    outcome: Literal["proved", "wrong", "locked", "impossible", "undelivered"]
    left: str = ""
    taker: str = ""


@dataclass(frozen=True)
class Journey:
    """A route as asked for, and why it can't be had where it can't."""

    origin: str
    destination: str
    services: list[str]
    route: Route | None
    not_offered: list[str]
    other_destinations: list[str]


@dataclass(frozen=True)
class Line:
    label: str
    amount: Decimal


@dataclass(frozen=True)
class Quote:
    journey: Journey
    weight: str
    size: str | None
    currency: str
    over_limit: str | None = None
    billed_by_volume: str | None = None
    lines: list[Line] = field(default_factory=list)
    total: Decimal | None = None
    extras: list[Line] = field(default_factory=list)


@dataclass(frozen=True)
class Estimate:
    journey: Journey
    schedule: Schedule | None
    cutoff: str = ""


@dataclass(frozen=True)
class Routes:
    origin: str | None
    destination: str | None
    journey: Journey | None
    routes: list[Route]
    depots: dict[str, list[str]]
    currency: str
    weight_unit: str
    surcharges: list[str]


@dataclass(frozen=True)
class Offer:
    services: list[Service]
