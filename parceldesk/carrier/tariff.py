"""What a carrier offers: its terms, services, routes and depots."""

from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from functools import cached_property
from typing import Literal

Stage = Literal["underway", "waiting", "problem", "finished"]
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Company:
    name: str
    contact: str
    currency: str
    weight_unit: Literal["lb", "kg"]
    max_weight: Decimal
    volumetric_divisor: Decimal
    timezone: str
    cutoff: time
    tracking_pattern: str
    holidays: frozenset[date] = frozenset()


@dataclass(frozen=True)
class Service:
    name: str
    description: str
    aliases: tuple[str, ...]
    days_saved: int


@dataclass(frozen=True)
class Route:
    origin: str
    destination: str
    rate: Decimal
    departs: tuple[str, ...]
    transit_days: int
    fees: dict[str, Decimal]  # only the services that the route offers


@dataclass(frozen=True, eq=False)
class Tariff:
    company: Company
    services: dict[str, Service]
    routes: tuple[Route, ...]
    depots: dict[str, list[str]]
    stages: dict[str, Stage]

    @cached_property
    def countries(self) -> list[str]:
        return sorted({end for route in self.routes for end in (route.origin, route.destination)})

    def routes_between(self, origin: str | None, destination: str | None) -> list[Route]:
        """Return the routes with these ends; None stands for anywhere."""
        return [r for r in self.routes if origin in (None, r.origin) and destination in (None, r.destination)]
