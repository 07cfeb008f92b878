"""A parcel and its journey."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Self

from parceldesk.carrier.domain.tariff import Situation, Stage


@dataclass(frozen=True)
class Event:
    time: datetime
    place: str
    event: str


@dataclass(frozen=True)
class Shipment:
    tracking_number: str
    origin_country: str
    origin_city: str
    destination_country: str
    destination_city: str
    weight: Decimal | None
    services: tuple[str, ...]
    status: str
    stage: Stage
    last_update: datetime
    estimated_delivery: date | None
    events: tuple[Event, ...] = ()
    situation: Situation | None = None
    delivery_window: tuple[time, time] | None = None  # on the estimated day
    amount_due: Decimal | None = None
    destination_postcode: str = ""  # a customer's proof, so never to be shown
    point: str = ""

    @property
    def is_coming(self) -> bool:
        """Whether a delivery is still to be expected."""
        ended = ("ready_to_collect", "damaged", "lost", "returning", "delivered", "cancelled")
        return self.stage != "finished" and self.situation not in ended

    def has_postcode(self, postcode: str) -> bool:
        """Spreadsheets drop leading zeros."""
        own, given = (re.sub(r"[\W_]", "", each).upper().lstrip("0") for each in (self.destination_postcode, postcode))
        return bool(own) and own == given

    def is_overdue(self, today: date) -> bool:
        return self.is_coming and self.estimated_delivery is not None and self.estimated_delivery < today

    def moved(self, then: datetime, now: datetime) -> Self:
        """Retell the journey as if `then` were now: no scan lies ahead, and estimates keep their distance."""
        hours = timedelta(hours=(now - then) // timedelta(hours=1))
        estimate = self.estimated_delivery
        return replace(
            self,
            last_update=self.last_update + hours,
            estimated_delivery=estimate and estimate + (now.date() - then.date()),
            events=tuple(replace(event, time=event.time + hours) for event in self.events),
        )
