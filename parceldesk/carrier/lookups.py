"""The five shipping lookups. Each queries the store when it is called."""

from collections.abc import Sequence
from datetime import date

from babel.numbers import get_currency_precision

from parceldesk.carrier.calendar import schedule
from parceldesk.carrier.pricing import is_too_heavy, price
from parceldesk.carrier.replies import money
from parceldesk.carrier.results import Estimate, Journey, Line, Offer, Quote, Routes, Tracking
from parceldesk.carrier.store import Store
from parceldesk.carrier.tariff import Tariff
from parceldesk.carrier.units import Size, Weight, spell


def track(store: Store, number: str) -> Tracking:
    shipment = store.shipment(number)
    overdue = shipment is not None and shipment.is_overdue(store.now().date())
    return Tracking(number, shipment, overdue, store.tariff().company.weight_unit)


def quote(
    store: Store, origin: str, destination: str, weight: Weight, size: Size | None, services: Sequence[str]
) -> Quote:
    tariff = store.tariff()
    company, journey = tariff.company, _journey(tariff, origin, destination, services)
    asked = (journey, str(weight), str(size) if size else None, company.currency)
    unit = company.weight_unit
    if is_too_heavy(company, weight):
        return Quote(*asked, over_limit=f"{company.max_weight.normalize():f} {unit}")
    if not journey.route or journey.not_offered:
        return Quote(*asked)
    cost = price(company, journey.route, weight, size, services, get_currency_precision(company.currency))
    billed = f"{spell(cost.billable_weight, 3)} {unit}"
    carriage = Line(f"Shipping, {billed} at {money(journey.route.rate, company.currency)} per {unit}", cost.carriage)
    return Quote(
        *asked,
        billed_by_volume=billed if cost.by_volume else None,
        lines=[carriage, *(Line(*fee) for fee in cost.fees.items())],
        total=cost.total,
        extras=[] if services else [Line(*fee) for fee in journey.route.fees.items()],
    )


def estimate(store: Store, origin: str, destination: str, day: date | None, services: Sequence[str]) -> Estimate:
    tariff = store.tariff()
    journey = _journey(tariff, origin, destination, services)
    if not journey.route or journey.not_offered:
        return Estimate(journey, None)
    saved = sum(tariff.services[service].days_saved for service in services)
    return Estimate(
        journey, schedule(tariff.company, journey.route, saved, day, store.now()), f"{tariff.company.cutoff:%H:%M}"
    )


def routes(store: Store, origin: str | None, destination: str | None, services: Sequence[str]) -> Routes:
    tariff = store.tariff()
    journey = _journey(tariff, origin, destination, services) if origin and destination else None
    depots = {end: tariff.depots[end] for end in (origin, destination) if end in tariff.depots}
    found = tariff.routes_between(origin, destination)
    return Routes(origin, destination, journey, found, depots, tariff.company.currency, tariff.company.weight_unit)


def offer(store: Store) -> Offer:
    return Offer(list(store.tariff().services.values()))


def _journey(tariff: Tariff, origin: str, destination: str, services: Sequence[str]) -> Journey:
    route = next(iter(tariff.routes_between(origin, destination)), None)
    not_offered = [service for service in services if route and service not in route.fees]
    others = [] if route else [other.destination for other in tariff.routes_between(origin, None)]
    return Journey(origin, destination, list(services), route, not_offered, others)
