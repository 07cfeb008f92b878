"""The shipping lookups. Each queries the store when it is called."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from fractions import Fraction

from babel.numbers import get_currency_precision

from graph.language import Language
from parceldesk.carrier.domain.calendar import schedule
from parceldesk.carrier.domain.company import Api, Company
from parceldesk.carrier.domain.pricing import Price, billable_weight, is_too_heavy, price
from parceldesk.carrier.domain.results import Delivery, Estimate, Journey, Line, Offer, Quote, Routes, Tracking
from parceldesk.carrier.domain.shipments import Shipment
from parceldesk.carrier.domain.tariff import Route, Tariff
from parceldesk.carrier.domain.units import CENTIMETRES, LENGTH_UNIT, Size, Weight, spell
from parceldesk.carrier.scans import Scans
from parceldesk.carrier.sources import api, database
from parceldesk.carrier.sources.store import Store
from parceldesk.records.tries import Tries


def track(store: Store, scans: Scans, number: str) -> Tracking:
    tariff = store.tariff()
    unit = tariff.company.weight_unit
    if not (found := _shipment(store, tariff, number)):
        return Tracking(number, None, False, unit)
    is_overdue = found.is_overdue(store.now().date())
    return Tracking(number, scans.public(found, tariff), is_overdue, unit, bool(found.destination_postcode))


def delivery(store: Store, scans: Scans, tries: Tries, number: str, postcode: str) -> Delivery:
    found = _shipment(store, store.tariff(), number)
    if not found or found.stage != "finished":
        return Delivery("undelivered")
    if not found.destination_postcode:
        return Delivery("impossible")
    if not tries.take(number):
        return Delivery("locked")
    if not found.has_postcode(postcode):
        return Delivery("wrong")
    tries.give_back(number)
    return Delivery("proved", *scans.delivery(found))


def _shipment(store: Store, tariff: Tariff, number: str) -> Shipment | None:
    if tariff.company.tracking_database:
        return database.find_shipment(tariff.company.tracking_database, number, tariff)
    if tariff.company.tracking_api:
        return api.find_shipment(tariff.company.tracking_api, number, tariff)
    return store.shipment(number)


def quote(
    store: Store,
    language: Language,
    origin: str,
    destination: str,
    weight: Weight,
    size: Size | None,
    services: Sequence[str],
) -> Quote:
    tariff = store.tariff()
    company, journey = tariff.company, _journey(tariff, origin, destination, services)
    asked = Quote(journey, str(weight), str(size) if size else None, company.currency)
    unit, route = company.weight_unit, journey.route
    if is_too_heavy(company, weight):
        return replace(asked, over_limit=f"{company.max_weight.normalize():f} {unit}")
    if not route or journey.not_offered:
        return asked
    if company.price_api:
        return _live_quote(asked, company.price_api, company, weight, size)
    billable, steps = billable_weight(company, weight, size), tariff.zones.get(route.zone, ())
    if billable > weight.to(unit):
        asked = replace(asked, billed_by_volume=f"{spell(billable, 3)} {unit}")
    places = get_currency_precision(company.currency)
    if not (cost := price(company, route, steps, billable, services, places)):
        return replace(asked, over_limit=str(steps[-1].not_over))
    # An extra adds its fee, and any surcharge on that.
    dearer = (
        {} if services else {extra: price(company, route, steps, billable, [extra], places) for extra in route.fees}
    )
    return replace(
        asked,
        lines=[
            Line(_carriage(cost, route, billable, company, language), cost.carriage),
            *(Line(*a) for a in cost.additions),
        ],
        total=cost.total,
        extras=[Line(extra, other.total - cost.total) for extra, other in dearer.items() if other],
    )


def _carriage(cost: Price, route: Route, billable: Fraction, company: Company, language: Language) -> str:
    if cost.is_minimum:
        return language.plain("price.minimum")
    if cost.step:
        return language.plain("price.by_zone", zone=route.zone_name, weight=cost.step.not_over)
    rate = language.money(route.rate or Decimal(0), company.currency)
    return language.plain("price.by_rate", weight=spell(billable, 3), unit=company.weight_unit, rate=rate)


def _live_quote(asked: Quote, source: Api, company: Company, weight: Weight, size: Size | None) -> Quote:
    journey, length_unit = asked.journey, LENGTH_UNIT[company.weight_unit]
    parcel: dict[str, object] = {
        "origin": journey.origin,
        "destination": journey.destination,
        "weight": float(weight.to(company.weight_unit)),
        "weight_unit": company.weight_unit,
        "services": journey.services,
    }
    if size:
        scale = CENTIMETRES[size.unit] / CENTIMETRES[length_unit]
        parcel |= {"size": [float(side * scale) for side in size.sides], "size_unit": length_unit}
    if not (found := api.find_price(source, parcel, company.currency)):
        return asked
    return replace(asked, lines=[Line(line.label, line.amount) for line in found.lines], total=found.total)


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
    company = tariff.company
    surcharges = [surcharge.name for surcharge in company.surcharges]
    return Routes(origin, destination, journey, found, depots, company.currency, company.weight_unit, surcharges)


def offer(store: Store) -> Offer:
    return Offer(list(store.tariff().services.values()))


def _journey(tariff: Tariff, origin: str, destination: str, services: Sequence[str]) -> Journey:
    route = next(iter(tariff.routes_between(origin, destination)), None)
    not_offered = [service for service in services if route and service not in route.fees]
    others = [] if route else [other.destination for other in tariff.routes_between(origin, None)]
    return Journey(origin, destination, list(services), route, not_offered, others)
