"""The shipping tools: each lookup, with its argument types and how its result is shown."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Annotated

from graph.language import Language
from graph.tool import Argument, Tool, tool
from graph.values import Reader
from parceldesk.carrier import asides, lookups
from parceldesk.carrier.domain.results import Delivery, Estimate, Offer, Quote, Routes, Tracking
from parceldesk.carrier.domain.units import Size, Weight
from parceldesk.carrier.replies.cases import Cases
from parceldesk.carrier.replies.journeys import Journeys
from parceldesk.carrier.scans import Scans
from parceldesk.carrier.sources.store import Store
from parceldesk.records.tries import Tries


def parcel_tools(
    store: Store, readers: Mapping[str, Reader], language: Language, scans: Scans, tries: Tries
) -> list[Tool]:
    cases = Cases(language, store.tariff)
    number = _argument("tracking_number", readers["tracking_number"], language, key=True)
    postcode = _argument("destination_postcode", readers["destination_postcode"], language)

    @tool(read_only=True, purpose=language.plain("purpose.track"), present=cases.tracking)
    def track_package(tracking_number: Annotated[str, number]) -> Tracking:
        """Find where a parcel that was already sent is now, and when it is due."""
        return lookups.track(store, scans, tracking_number)

    @tool(read_only=True, purpose=language.plain("purpose.proof"), present=cases.delivery)
    def delivery_details(
        tracking_number: Annotated[str, number], destination_postcode: Annotated[str, postcode]
    ) -> Delivery:
        """Find where a delivered parcel was left, and who took it."""
        return lookups.delivery(store, scans, tries, tracking_number, destination_postcode)

    return [track_package, delivery_details]


def journey_tools(store: Store, readers: Mapping[str, Reader], language: Language) -> list[Tool]:
    journeys, restriction = Journeys(language), partial(asides.restriction, lead=language.say("price.restricted"))
    start = _argument("origin", readers["place"], language, key=True)
    end = _argument("destination", readers["place"], language, key=True)
    heft, sides, day, extras = (
        _argument(kind, readers[kind], language) for kind in ("weight", "size", "day", "service")
    )

    @tool(read_only=True, purpose=language.plain("purpose.price"), present=journeys.quote, aside=restriction)
    def quote_shipping(
        origin: Annotated[str, start],
        destination: Annotated[str, end],
        weight: Annotated[str, heft],
        size: Annotated[str | None, sides] = None,
        services: Annotated[Sequence[str], extras] = (),
    ) -> Quote:
        """Work out the price of sending a parcel."""
        measures = Weight.parse(weight), Size.parse(size) if size else None
        return lookups.quote(store, language, origin, destination, *measures, services)

    @tool(read_only=True, purpose=language.plain("purpose.arrival"), present=journeys.estimate)
    def estimate_delivery(
        origin: Annotated[str, start],
        destination: Annotated[str, end],
        send_date: Annotated[str | None, day] = None,
        services: Annotated[Sequence[str], extras] = (),
    ) -> Estimate:
        """Work out how long a parcel that is not yet sent would take to arrive."""
        return lookups.estimate(
            store, origin, destination, date.fromisoformat(send_date) if send_date else None, services
        )

    @tool(
        read_only=True,
        purpose=language.plain("purpose.route"),
        present=journeys.routes,
        one_of=("origin", "destination"),
    )
    def get_route(
        origin: Annotated[str | None, start] = None,
        destination: Annotated[str | None, end] = None,
        services: Annotated[Sequence[str], extras] = (),
    ) -> Routes:
        """Check whether we ship between two countries, or list the routes from or to one."""
        return lookups.routes(store, origin, destination, services)

    @tool(read_only=True, present=journeys.services)
    def list_services() -> Offer:
        """List the optional extra services that we offer."""
        return lookups.offer(store)

    return [quote_shipping, estimate_delivery, get_route, list_services]


def _argument(slot: str, reader: Reader, language: Language, *, key: bool = False) -> Argument:
    return Argument(reader, language.plain(f"slot.{slot}"), language.catalogue.get(f"echo.{slot}", "{}"), key=key)
