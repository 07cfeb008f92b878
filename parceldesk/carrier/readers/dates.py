"""The date that each form of words in [day_form] of readers.toml stands for."""

import re
from calendar import FRIDAY, SATURDAY
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from parceldesk.carrier.readers.numbers import in_digits, read_number
from parceldesk.carrier.readers.vocabulary import Vocabulary

DAY, WEEK = timedelta(days=1), timedelta(days=7)
DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
MONTHS_IN = {"month": 1, "year": 12}
MOST = 366  # of any period

Parts = Mapping[str, str]  # the named groups that matched


class NoDay(Exception):
    """The words give no one day. `reason` is the key of the sentence that says why."""

    def __init__(self, reason: str, day: date | None = None) -> None:
        self.reason, self.day = reason, day


@dataclass(frozen=True)
class Dates:
    now: datetime
    holidays: Collection[date]
    vocabulary: Vocabulary

    @property
    def today(self) -> date:
        return self.now.date()

    def read(self, form: str, parts: Parts) -> date:
        day: date = getattr(self, form)(parts)
        return day

    def iso(self, parts: Parts) -> date:
        return self._nearest([(int(parts["year"]), int(parts["first"]), int(parts["second"]))], parts)

    def day_month(self, parts: Parts) -> date:
        month, day = self._number("month", parts["month"]), self._ordinal(parts["day"])
        return self._nearest([(year, month, day) for year in self._years(parts)], parts)

    month_day = day_month

    def numeric(self, parts: Parts) -> date:
        first, second = int(parts["first"]), int(parts["second"])
        readings = []
        for year in self._years(parts):
            readings += [(year, first, second), (year, second, first)]
        return self._nearest(readings, parts)

    short_numeric = numeric

    def of_month(self, parts: Parts) -> date:
        day = self._ordinal(parts["day"])
        ahead = self._step(parts) if "step" in parts else int(day < self.today.day)
        month = self.today + relativedelta(months=ahead)
        return self._nearest([(month.year, month.month, day)], parts)

    month_first = of_month

    def nth_weekday(self, parts: Parts) -> date:
        first = self._month(parts)
        days = [first + DAY * n for n in range((first + relativedelta(day=31)).day)]
        if "weekday" in parts:
            weekday = self._number("weekday", parts["weekday"])
            days = [day for day in days if day.weekday() == weekday]
        elif "working" in parts:
            days = list(filter(self._is_working, days))
        nth = len(days) if "last" in parts else self._ordinal(parts["nth"])
        if not 0 < nth <= len(days):
            raise NoDay("day_unknown")
        return days[nth - 1]

    def weekday(self, parts: Parts) -> date:
        ahead = self._number("weekday", parts["weekday"]) - self.today.weekday()
        step = self._step(parts)
        if step < 0:
            return self.today - DAY * (-ahead % 7 or 7)
        return self.today + DAY * (ahead + 7 * step if step else ahead % 7)

    def weekday_of_week(self, parts: Parts) -> date:
        return _in_week(self.today + WEEK * self._step(parts), self._number("weekday", parts["weekday"]))

    week_first = weekday_of_week

    def weekday_ahead(self, parts: Parts) -> date:
        return _in_week(self.ahead(parts), self._number("weekday", parts["weekday"]))

    ahead_weekday = weekday_ahead

    def ahead(self, parts: Parts) -> date:
        return self._moved(self.today, parts, 1)

    from_now = ahead

    def hours_ahead(self, parts: Parts) -> date:
        return self.moment(parts).date()

    def moment(self, parts: Parts) -> datetime:
        return self.now + timedelta(hours=self._count(parts["hours"]))

    def ago(self, parts: Parts) -> date:
        return self._moved(self.today, parts, -1)

    def named(self, parts: Parts) -> date:
        return self.today + DAY * self._number("named_day", parts["name"])

    def end_of_month(self, parts: Parts) -> date:
        last: date = self._month(parts) + relativedelta(day=31)
        return last

    def end_of_week(self, parts: Parts) -> date:
        step = self._step(parts)
        friday = _in_week(self.today + WEEK * step, FRIDAY)
        return friday if step else max(friday, self.today)

    def weekend(self, parts: Parts) -> date:
        step = self._step(parts)
        saturday = _in_week(self.today + WEEK * step, SATURDAY)
        return saturday if step else max(saturday, self.today)

    def vague(self, parts: Parts) -> date:
        raise NoDay("day_vague")

    def shifted(self, day: date, parts: Parts, form: str) -> date:
        """Move a day by the words around it: "two weeks on", "the Monday after", or "after" alone."""
        if "weekday" in parts:
            sign = -1 if "weekday_back" in parts else 1
            apart = sign * (self._number("weekday", parts["weekday"]) - day.weekday())
            return day + DAY * sign * (apart % 7 or 7)
        if "period" in parts:
            return self._moved(day, parts, -1 if "back" in parts else 1)
        return _in_week(day, 0) + WEEK if form == "weekend" else day + DAY

    def _moved(self, day: date, parts: Parts, sign: int) -> date:
        count = self._count(parts["count"]) if "count" in parts else 1
        period = self.vocabulary.meaning("period", parts["period"])
        if period in DAYS_IN:
            day += DAY * sign * count * DAYS_IN[period]
        elif period in MONTHS_IN:
            day += relativedelta(months=sign * count * MONTHS_IN[period])
        else:
            step = DAY * sign
            while count:
                day += step
                count -= self._is_working(day)
        return day + DAY * sign * self._count(parts.get("days", "0"))

    def _is_working(self, day: date) -> bool:
        return day.weekday() < SATURDAY and day not in self.holidays

    def _count(self, written: str) -> int:
        if self.vocabulary.pattern("day.one").fullmatch(written):
            return 1
        if self.vocabulary.pattern("day.pair").fullmatch(written):
            return 2
        count = read_number(written, self.vocabulary)
        if count is None or count.denominator > 1 or count > MOST:
            raise NoDay("day_vague")
        return int(count)

    def _number(self, table: str, written: str) -> int:
        return int(self.vocabulary.meaning(table, written))

    def _ordinal(self, written: str) -> int:
        digits = written if written[0].isdigit() else in_digits(written, self.vocabulary)
        return int(re.sub(r"\D", "", digits) or 0)

    def _step(self, parts: Parts) -> int:
        if "after_next" in parts:
            return 2
        return self._number("step", parts["step"]) if "step" in parts else 0

    def _years(self, parts: Parts) -> list[int]:
        if year := parts.get("year"):
            return [int(year) if len(year) == 4 else 2000 + int(year)]
        if "year_step" in parts:
            return [self.today.year + self._number("step", parts["year_step"])]
        return [self.today.year - 1, self.today.year, self.today.year + 1]

    def _month(self, parts: Parts) -> date:
        """Return the first day of the month that is meant."""
        this_month = self.today.replace(day=1)
        if "month" not in parts:
            stepped: date = this_month + relativedelta(months=self._step(parts))
            return stepped
        firsts = [date(year, self._number("month", parts["month"]), 1) for year in self._years(parts)]
        return next((first for first in firsts if first >= this_month), firsts[-1])

    def _nearest(self, readings: Iterable[tuple[int, int, int]], parts: Parts) -> date:
        """Of the readings that are real dates, take the nearest one that has not long passed."""
        days = []
        for reading in readings:
            with suppress(ValueError):
                days.append(date(*reading))
        if not days:
            raise NoDay("day_unknown")
        day = min(days, key=lambda day: (day < self.today - WEEK, abs(day - self.today)))
        if "weekday" in parts and day >= self.today and day.weekday() != self._number("weekday", parts["weekday"]):
            raise NoDay("day_mismatch", day)
        return day


def _in_week(day: date, weekday: int) -> date:
    return day + DAY * (weekday - day.weekday())
