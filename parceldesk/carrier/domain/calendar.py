"""When a parcel leaves and when it arrives."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from parceldesk.carrier.domain.company import Company
from parceldesk.carrier.domain.tariff import WEEKDAYS, Route

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Schedule:
    handed_in: date
    after_cutoff: bool
    leaves: date
    arrives: date
    business_days: int


def schedule(company: Company, route: Route, days_saved: int, day: date | None, now: datetime) -> Schedule:
    handed_in = day or now.date()
    after_cutoff = handed_in == now.date() and now.time() > company.cutoff
    if after_cutoff:
        handed_in += DAY
    leaves = handed_in
    while WEEKDAYS[leaves.weekday()] not in route.departs or leaves in company.holidays:
        leaves += DAY
    business_days = max(1, route.transit_days - days_saved)
    arrives = leaves
    for _ in range(business_days):
        arrives += DAY
        while WEEKDAYS[arrives.weekday()] in ("Saturday", "Sunday") or arrives in company.holidays:
            arrives += DAY
    return Schedule(handed_in, after_cutoff, leaves, arrives, business_days)
