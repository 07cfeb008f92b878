"""The price of a parcel. Arithmetic is exact, and the total is rounded once, at the end."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, pairwise
from math import floor

from parceldesk.carrier.domain.company import Company
from parceldesk.carrier.domain.tariff import Route, WeightStep
from parceldesk.carrier.domain.units import LENGTH_UNIT, Size, Weight


@dataclass(frozen=True)
class Price:
    carriage: Decimal
    step: WeightStep | None
    is_minimum: bool
    additions: list[tuple[str, Decimal]]  # fees, then surcharges
    total: Decimal


def is_too_heavy(company: Company, weight: Weight) -> bool:
    return weight.to(company.weight_unit) > Fraction(company.max_weight)


def billable_weight(company: Company, weight: Weight, size: Size | None) -> Fraction:
    volume = size.volume(LENGTH_UNIT[company.weight_unit]) if size else 0
    return max(weight.to(company.weight_unit), volume / Fraction(company.volumetric_divisor))


def price(
    company: Company,
    route: Route,
    steps: Sequence[WeightStep],
    billable: Fraction,
    services: Sequence[str],
    places: int,
) -> Price | None:
    """Price a parcel in a currency with so many decimal places. There is no price past a rate card's last step."""
    step = next((step for step in steps if billable <= step.not_over.to(company.weight_unit)), None)
    if step:
        by_weight = Fraction(step.price)
    elif route.rate is not None:
        by_weight = billable * Fraction(route.rate)
    else:
        return None
    carriage = max(by_weight, Fraction(route.minimum_charge))
    labels, amounts = list(services), [carriage, *(Fraction(route.fees[service] or 0) for service in services)]
    for surcharge in company.surcharges:
        labels.append(f"{surcharge.name}, {surcharge.percent.normalize():f}%")
        amounts.append((carriage if surcharge.of == "shipping" else sum(amounts)) * Fraction(surcharge.percent) / 100)
    # Each line is what it adds to the rounded running total, so that the lines always add up.
    totals = [_round_half_up(total, places) for total in accumulate(amounts)]
    additions = [(label, after - before) for label, (before, after) in zip(labels, pairwise(totals), strict=True)]
    return Price(totals[0], step, carriage > by_weight, additions, totals[-1])


def _round_half_up(amount: Fraction, places: int) -> Decimal:
    return Decimal(floor(amount * 10**places + Fraction(1, 2))).scaleb(-places)
