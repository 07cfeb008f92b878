"""What a carrier offers: its terms, services, routes and depots."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Literal, get_args

from parceldesk.carrier.domain.company import Company
from parceldesk.carrier.domain.units import Weight

Stage = Literal["underway", "waiting", "problem", "finished"]
Situation = Literal[
    "not_handed_in",
    "moving",
    "out_for_delivery",
    "missed_delivery",
    "ready_to_collect",
    "customs",
    "delayed",
    "address_problem",
    "damaged",
    "lost",
    "returning",
    "delivered",
    "cancelled",
]
TOPICS: tuple[str, ...] = (*get_args(Situation), "overdue", "not_received")  # what advice can be about
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Service:
    name: str
    description: str
    aliases: tuple[str, ...]
    days_saved: int


@dataclass(frozen=True)
class WeightStep:
    not_over: Weight
    price: Decimal


@dataclass(frozen=True)
class Route:
    origin: str
    destination: str
    rate: Decimal | None  # none where a zone or the price API gives the price
    departs: tuple[str, ...]
    transit_days: int
    fees: dict[str, Decimal | None]  # only the services that the route offers
    zone: str = ""
    zone_name: str = ""
    minimum_charge: Decimal = Decimal(0)


@dataclass(frozen=True, eq=False)
class Tariff:
    company: Company
    services: dict[str, Service]
    routes: tuple[Route, ...]
    depots: dict[str, list[str]]
    stages: dict[str, Stage]
    zones: dict[str, tuple[WeightStep, ...]] = field(default_factory=dict)
    situations: dict[str, Situation] = field(default_factory=dict)  # by status; absent where unknown
    advice: dict[str, dict[str, str]] = field(default_factory=dict)  # by topic, then by language

    @cached_property
    def countries(self) -> list[str]:
        return sorted({end for route in self.routes for end in (route.origin, route.destination)})

    def routes_between(self, origin: str | None, destination: str | None) -> list[Route]:
        """Return the routes with these ends; None stands for anywhere."""
        return [r for r in self.routes if origin in (None, r.origin) and destination in (None, r.destination)]
