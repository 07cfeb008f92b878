"""A carrier's own terms, as company.toml gives them."""

from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from typing import ClassVar, Literal


class Section:
    """A mistyped setting is refused: left at its default, it could change a price."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}


@dataclass(frozen=True)
class Surcharge(Section):
    name: str
    percent: Decimal
    of: Literal["shipping", "subtotal"] = "shipping"


@dataclass(frozen=True)
class CardLocation(Section):
    file: str = ""
    sheet: str = ""
    range: str = ""


@dataclass(frozen=True)
class Database(Section):
    url: str
    query: str
    events_query: str = ""
    seconds: float = 5


@dataclass(frozen=True)
class Api(Section):
    url: str
    headers: dict[str, str] | None = None
    seconds: float = 5


@dataclass(frozen=True)
class McpServer(Section):
    url: str = ""
    headers: dict[str, str] | None = None
    command: tuple[str, ...] = ()
    env: dict[str, str] | None = None
    only: tuple[str, ...] = ()
    read_only: tuple[str, ...] = ()
    seconds: float = 10


@dataclass(frozen=True)
class Company(Section):
    name: str
    contact: str
    currency: str
    weight_unit: Literal["lb", "kg"]
    max_weight: Decimal
    volumetric_divisor: Decimal
    timezone: str
    cutoff: time
    tracking_pattern: str
    language: str = "en"
    holidays: frozenset[date] = frozenset()
    minimum_charge: Decimal = Decimal(0)
    surcharges: tuple[Surcharge, ...] = ()
    rate_card: CardLocation = CardLocation()
    scan_words: tuple[str, ...] = ()  # ignored; a folder that sets it must still load
    tracking_database: Database | None = None
    tracking_api: Api | None = None
    price_api: Api | None = None
    mcp: dict[str, McpServer] | None = None
