"""The shipping tools: each lookup with its argument types, example requests and reply template."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Annotated

from graph.tool import Argument, Tool, tool
from parceldesk.carrier import asides, lookups
from parceldesk.carrier.domain.results import Estimate, Offer, Quote, Routes, Tracking
from parceldesk.carrier.domain.units import Size, Weight
from parceldesk.carrier.privacy import Redactor
from parceldesk.carrier.readers.days import Days
from parceldesk.carrier.readers.extras import Extras
from parceldesk.carrier.readers.gazetteer import Gazetteer
from parceldesk.carrier.readers.measures import Sizes, Weights
from parceldesk.carrier.readers.places import Places
from parceldesk.carrier.readers.services import Services
from parceldesk.carrier.readers.tracking import TrackingNumbers
from parceldesk.carrier.replies import template
from parceldesk.carrier.sources.store import Store

EXAMPLES = Path(__file__).with_name("examples")
PHRASINGS = Path(__file__).with_name("phrasings.tsv")
ABILITIES = "track a parcel, work out a price or an arrival date, check a route and answer questions about our policies"


def tracking_tool(store: Store, gazetteer: Gazetteer) -> Tool:
    """Apart from the others, as it needs no model."""
    number, redactor = Argument(TrackingNumbers(store.tariff), "the tracking number", key=True), Redactor(gazetteer)

    @tool(
        read_only=True,
        works_alone=True,
        purpose="track your parcel",
        render=template("track_package"),
        aside=asides.next_step,
    )
    def track_package(tracking_number: Annotated[str, number]) -> Tracking:
        """Find where a parcel that was already sent is now, and when it is due."""
        return lookups.track(store, redactor, tracking_number)

    return track_package


def shipping_tools(store: Store, gazetteer: Gazetteer, described: Extras) -> list[Tool]:
    places = Places(store.tariff, gazetteer)
    start = Argument(places, "the country or city it's sent from", "from {}", key=True)
    end = Argument(places, "the country or city it's going to", "to {}", key=True)
    heft = Argument(Weights(store.tariff), "its weight")
    sides = Argument(Sizes(store.tariff))
    day = Argument(Days(lambda: store.now().date()), echo="handed in on {}")
    extras = Argument(Services(store.tariff, gazetteer.words, described), echo="with {}")

    @tool(read_only=True, purpose="work out the price", render=template("quote_shipping"), aside=asides.restriction)
    def quote_shipping(
        origin: Annotated[str, start],
        destination: Annotated[str, end],
        weight: Annotated[str, heft],
        size: Annotated[str | None, sides] = None,
        services: Annotated[Sequence[str], extras] = (),
    ) -> Quote:
        """Work out the price of sending a parcel."""
        return lookups.quote(
            store, origin, destination, Weight.parse(weight), Size.parse(size) if size else None, services
        )

    @tool(read_only=True, purpose="work out the arrival date", render=template("estimate_delivery"))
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

    @tool(read_only=True, purpose="check our routes", render=template("get_route"), one_of=("origin", "destination"))
    def get_route(
        origin: Annotated[str | None, start] = None,
        destination: Annotated[str | None, end] = None,
        services: Annotated[Sequence[str], extras] = (),
    ) -> Routes:
        """Check whether we ship between two countries, or list the routes from or to one."""
        return lookups.routes(store, origin, destination, services)

    @tool(read_only=True, purpose="list our services", render=template("list_services"))
    def list_services() -> Offer:
        """List the optional extra services that we offer."""
        return lookups.offer(store)

    return [quote_shipping, estimate_delivery, get_route, list_services]
