"""The day that a parcel is handed in: relative or written."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from text_to_num import alpha2digit

from graph.values import Mention, Reader, Value
from parceldesk.carrier.readers.measures import IN_WORDS, read_number

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mo", "tu", "we", "th", "fr", "sa", "su")
MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
WEEKDAY = (
    r"(?:(?:mon|tue?u?s|wed\w{1,4}|wen\w{1,3}|thu\w{1,3}|fri|sat[ue]r|sun)days?|mon|tues?|weds?|thu(?:rs?)?|fri|"
    r"(?<=on )sat|(?<=this )sat|(?<=next )sat)\b"
)
ORDINAL = (
    r"(?:(?:twenty|thirty)[ -])?(?:first|second|third|"
    r"(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w{3,5}teen|twentie|thirtie)th)"
)
DAY = rf"(?P<day>\d\d?(?:st|nd|rd|th|\.(?= ))?|{ORDINAL})"
ON_WEEKDAY = rf"(?:(?:this |next )?{WEEKDAY},? )?"
YEAR = r"(?:,? (?P<year>20\d\d))?"
COUNT = rf"(?P<count>\d\d?|an?|{IN_WORDS})"
TOMORROW = r"(?:tomm?orr?ow?|tmrw?|tmw|tomoz|2morr?ow?)"
# "By Friday" and "her birthday is on the 20th" say when it should arrive, not when it is sent.
DEADLINE = re.compile(
    r"(?i)\b(?:by|before|(?:arrive|there|needs? it|birthday|wedding|deadline|due)(?: is)?(?: on| for)?"
    r"|in time for \D{0,25}) (?:this |the )?$"
)
HANDING_IN = re.compile(
    r"(?i)\b(?:sen[dt]|ship|post|drop|hand|mail)\w*(?: (?:it|this|off|in|over|out))* by (?:the )?$"
    r"|(?:\bcannot|\bcan['’]?t|\bwon['’]?t|\bnot)\b[^.?!]* before (?:the )?$"
)

SENDING = r"sen[dt]|ship|post|drop|hand|mail|leav|go|bring|dispatch|collect|pick"
OCCASION = re.compile(r"(?i)\b(?:in time|on time|make it)\b")

Found = re.Match[str]


def _upcoming(today: date, *candidates: tuple[int, int, int]) -> date | None:
    """Of the readings that are real dates, the nearest one that has not long passed."""
    days = []
    for year, month, day in candidates:
        with suppress(ValueError):
            days.append(date(year, month, day))
    return min(days, key=lambda day: (day < today - timedelta(7), abs(day - today)), default=None)


def _years(found: Found, today: date) -> list[int]:
    return [2000 + int(found["year"]) % 100] if found["year"] else [today.year, today.year + 1]


def _day_number(written: str) -> int:
    return int(re.sub(r"\D", "", alpha2digit(written.lower(), "en", 0)) or 0)


def _written(found: Found, today: date) -> date | None:
    month = MONTHS.index(found["month"][:3].lower()) + 1
    return _upcoming(today, *((year, month, _day_number(found["day"])) for year in _years(found, today)))


def _numeric(found: Found, today: date) -> date | None:
    a, b = int(found["a"]), int(found["b"])
    return _upcoming(today, *((year, *order) for year in _years(found, today) for order in ((a, b), (b, a))))


def _of_the_month(found: Found, today: date) -> date | None:
    day = _day_number(found["day"])
    month = today + relativedelta(months=day < today.day or "next month" in found[0].lower())
    return _upcoming(today, (month.year, month.month, day))


def _first_of_month(found: Found, today: date) -> date:
    month = MONTHS.index(found["month"][:3].lower()) + 1 if found["month"] else today.month + 1
    return max(today, today + relativedelta(months=(month - today.month) % 12, day=1))


def _weekday(found: Found, today: date) -> date:
    words = found[0].lower()
    ahead = WEEKDAYS.index(found["weekday"][:2].lower()) - today.weekday()
    if "last" in words:
        return today - timedelta(-ahead % 7 or 7)
    if "next" in words:
        return today + timedelta(ahead + (14 if "after" in words else 7))
    return today + timedelta(ahead % 7 + (7 if words.startswith(("a week", "one week")) else 0))


def _ahead(found: Found, today: date) -> date:
    count = 1 if found["count"].lower() in ("a", "an") else int(read_number(found["count"]) or 0)
    return today + timedelta(min(count, 365) * {"d": 1, "w": 7, "f": 14}[found["unit"][0].lower()])


def _after(days: int) -> Callable[[Found, date], date]:
    return lambda _, today: today + timedelta(days)


FORMS: dict[str, Callable[[Found, date], date | None]] = {
    r"(20\d\d)[-/.](\d\d?)[-/.](\d\d?)": lambda f, today: _upcoming(today, (int(f[1]), int(f[2]), int(f[3]))),
    rf"{ON_WEEKDAY}(?:the )?{DAY}[ -]?(?:of )?{MONTH}{YEAR}": _written,
    rf"{ON_WEEKDAY}{MONTH}\.? ?(?:the )?{DAY}{YEAR}(?! ?(?:kg|lb|kilo|pound))": _written,
    r"(?P<a>\d\d?)([/.-])(?P<b>\d\d?)\2(?P<year>(?:20)?\d\d)": _numeric,
    r"(?:(?<=on )|(?<=the )|(?<=day )|(?=\d\d/|\d/\d\d))(?P<a>\d\d?)[/.](?P<b>\d\d?)(?P<year>)"
    r"(?! ?(?:kg|lb|kilo|pound|oz|[x/]))(?<!24/7)": _numeric,
    rf"(?:{WEEKDAY},? (?:the )?|the )(?P<day>\d\d?(?:st|nd|rd|th))(?: of (?:this|next) month)?"
    rf"(?! (?:floor|time|parcel|box|one|attempt))": _of_the_month,
    rf"(?<=on )the (?P<day>{ORDINAL})(?! (?:floor|time|parcel|box|one|attempt|try|day))": _of_the_month,
    rf"(?:(?:a|one) week (?:on|from) |next week,? (?:on )?|(?:this )?coming |this |next |last )?"
    rf"(?P<weekday>{WEEKDAY})(?: (?:of )?next week| after next)?": _weekday,
    rf"in {COUNT} (?P<unit>day|week|fortnight)s?(?:'? time)?": _ahead,
    rf"{COUNT} (?P<unit>day|week)s? from (?:now|today)": _ahead,
    rf"(?:the )?day after {TOMORROW}": _after(2),
    TOMORROW: _after(1),
    r"today|tonight|this (?:morning|afternoon|evening)": _after(0),
    r"yesterday": _after(-1),
    rf"(?:in|early) {MONTH}(?! ?\d)|next month": _first_of_month,
    r"next week": lambda _, today: today + timedelta(7 - today.weekday()),
    r"(?:this|the) weekend": lambda _, today: today + timedelta(max(0, 5 - today.weekday())),
}
PATTERNS = {re.compile(rf"(?<![\w/.-])(?:{form})(?!\w)", re.IGNORECASE): read for form, read in FORMS.items()}


def spell_day(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def _is_deadline(text: str, before: str) -> bool:
    if DEADLINE.search(before):
        return not HANDING_IN.search(before)
    clause = re.split(r"[,.;?!]| and | but ", before)[-1]
    return bool(OCCASION.search(text)) and bool(clause.strip()) and not re.search(rf"(?i)\b(?:{SENDING})", clause)


class Days(Reader):
    name = "day"
    stand_in = "Friday"

    def __init__(self, today: Callable[[], date]) -> None:
        self._today = today

    def find(self, text: str) -> Iterator[Mention]:
        for pattern, read in PATTERNS.items():
            for found in pattern.finditer(text):
                before = text[: found.start()]
                if _is_deadline(text, before):
                    yield Mention(self.name, *found.span(), None)
                elif day := read(found, self._today()):
                    yield Mention(self.name, *found.span(), day.isoformat())
                else:
                    yield Mention(
                        self.name, *found.span(), None, f"{found[0]} is not a day that I can find in the calendar."
                    )

    def show(self, value: Value) -> str:
        return spell_day(date.fromisoformat(str(value)))
