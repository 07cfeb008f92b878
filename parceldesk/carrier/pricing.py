"""The price of a parcel. Arithmetic is exact, and rounds once, at the end."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import floor

from parceldesk.carrier.tariff import Company, Route
from parceldesk.carrier.units import LENGTH_UNIT, Size, Weight


@dataclass(frozen=True)
class Price:
    billable_weight: Fraction
    by_volume: bool
    carriage: Decimal
    fees: dict[str, Decimal]
    total: Decimal


def is_too_heavy(company: Company, weight: Weight) -> bool:
    return weight.to(company.weight_unit) > Fraction(company.max_weight)


def price(
    company: Company, route: Route, weight: Weight, size: Size | None, services: Sequence[str], places: int
) -> Price:
    """Price a parcel that the route accepts, in a currency with so many decimal places."""
    actual = weight.to(company.weight_unit)
    volume = size.volume(LENGTH_UNIT[company.weight_unit]) if size else 0
    billable = max(actual, volume / Fraction(company.volumetric_divisor))
    fees = {service: route.fees[service] for service in services}
    extras = sum(fees.values(), Decimal(0))
    total = _round_half_up(billable * Fraction(route.rate) + Fraction(extras), places)
    # Carriage is what the fees leave, so that the lines always add up to the total.
    return Price(billable, billable > actual, total - extras, fees, total)


def _round_half_up(amount: Fraction, places: int) -> Decimal:
    return Decimal(floor(amount * 10**places + Fraction(1, 2))).scaleb(-places)
