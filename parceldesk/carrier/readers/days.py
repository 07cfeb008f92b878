"""Days, relative or written, with any time of day beside them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime

from babel.dates import format_time

from graph.language import Language
from graph.values import Mention, Reader, Value
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.readers.clocks import HOUR, Clock, find_clocks, minutes_meant
from parceldesk.carrier.readers.dates import DAY, Dates, NoDay, Parts
from parceldesk.carrier.readers.spans import Taken
from parceldesk.carrier.readers.vocabulary import load_vocabulary

MOST_SHIFTS = 2  # "a week from the day after tomorrow"
LONGEST_SHIFT = 40


@dataclass
class Phrase:
    """A form of words for a day, which grows to take in what moves it and its time."""

    start: int
    end: int
    form: str = ""  # empty for a time with no day
    parts: Parts = field(default_factory=dict)
    shifts: list[Parts] = field(default_factory=list)
    clocks: list[Clock] = field(default_factory=list)


class Days(Reader):
    name = "day"
    stand_in = "Friday"

    def __init__(self, tariff: Callable[[], Tariff], now: Callable[[], datetime], language: Language) -> None:
        self._tariff, self._now, self._language = tariff, now, language
        self._vocabulary = vocabulary = load_vocabulary(language.code)
        edge, end = vocabulary.source("day.edge"), vocabulary.source("day.end")
        self._forms = {}
        for form in vocabulary.tables["day_form"]:
            self._forms[form] = re.compile(f"{edge}(?:{vocabulary.source(f'day_form.{form}')}){end}", re.IGNORECASE)
        self._shift = re.compile(rf"{edge}(?:{vocabulary.source('day_shift.before')})\Z", re.IGNORECASE)

    def find(self, text: str) -> Iterator[Mention]:
        for phrase in self._with_clocks(text, self._phrases(text)):
            yield self._read(phrase, text[phrase.start : phrase.end])

    def show(self, value: Value) -> str:
        return self._language.day(date.fromisoformat(str(value)))

    def _phrases(self, text: str) -> list[Phrase]:
        matches = []
        for form, pattern in self._forms.items():
            for found in pattern.finditer(text):
                matches.append(Phrase(*found.span(), form, _parts(found)))
        matches.sort(key=lambda phrase: phrase.start - phrase.end)
        taken = Taken(text)
        longest = [phrase for phrase in matches if taken.take(phrase.start, phrase.end)]
        # From the right, since "the Monday after" belongs to the day that follows it.
        phrases: list[Phrase] = []
        for phrase in sorted(longest, key=lambda phrase: -phrase.start):
            limit = phrases[-1].start if phrases else len(text)
            if phrase.end <= limit:
                self._add_shifts(phrase, text, limit)
                phrases.append(phrase)
        return phrases[::-1]

    def _add_shifts(self, phrase: Phrase, text: str, limit: int) -> None:
        if after := self._vocabulary.pattern("day_shift.after").match(text, phrase.end, limit):
            phrase.shifts.append(_parts(after))
            phrase.end = after.end()
        for _ in range(MOST_SHIFTS):
            before = self._shift.search(text, max(0, phrase.start - LONGEST_SHIFT), phrase.start)
            if not before:
                break
            phrase.shifts.append(_parts(before))
            phrase.start = before.start()

    def _with_clocks(self, text: str, phrases: list[Phrase]) -> list[Phrase]:
        """Join each time to the day beside it. A time by the clock may also stand alone."""
        pieces = list(phrases)
        for clock in find_clocks(text, self._vocabulary):
            pieces.append(Phrase(clock.start, clock.end, clocks=[clock]))
        pieces.sort(key=lambda piece: (piece.start, not piece.form))
        gap = self._vocabulary.pattern("day.gap")
        joined: list[Phrase] = []
        for piece in pieces:
            last = joined[-1] if joined else None
            if not last or (last.form and piece.form):
                joined.append(piece)
            elif piece.start < last.end or gap.fullmatch(text, last.end, piece.start):
                day = piece if piece.form else last
                end, clocks = max(last.end, piece.end), last.clocks + piece.clocks
                joined[-1] = Phrase(last.start, end, day.form, day.parts, day.shifts, clocks)
            else:
                joined.append(piece)
        return [phrase for phrase in joined if phrase.form or any(clock.is_sure for clock in phrase.clocks)]

    def _read(self, phrase: Phrase, words: str) -> Mention:
        value = None
        try:
            day, note = self._day(phrase)
            value = day.isoformat()
        except NoDay as no_day:
            named = self._language.day(no_day.day) if no_day.day else ""
            note = self._language.plain(f"reading.{no_day.reason}", words=words, day=named)
        tentative = bool(self._vocabulary.pattern("day.doubtful").fullmatch(words))
        return Mention(self.name, phrase.start, phrase.end, value, note, tentative=tentative)

    def _day(self, phrase: Phrase) -> tuple[date, str]:
        now, company = self._now(), self._tariff().company
        dates = Dates(now, company.holidays, self._vocabulary)
        day = dates.read(phrase.form, phrase.parts) if phrase.form else now.date()
        for shift in phrase.shifts:
            day = dates.shifted(day, shift, phrase.form)
        if day < now.date():
            raise NoDay("day_past")
        minutes = minutes_meant(phrase.clocks)
        if "hours" in phrase.parts:
            moment = dates.moment(phrase.parts)
            minutes = moment.hour * HOUR + moment.minute
        if minutes is None:
            return day, ""
        if minutes > company.cutoff.hour * HOUR + company.cutoff.minute:
            cutoff = format_time(company.cutoff, "HH:mm", locale=self._language.code)
            named = self._language.day(day + DAY)
            return day + DAY, self._language.plain("reading.day_after_cutoff", cutoff=cutoff, day=named)
        has_passed = not phrase.form and minutes < now.hour * HOUR + now.minute  # "at 9am", said at noon
        return day + DAY * has_passed, ""


def _parts(found: re.Match[str]) -> Parts:
    return {name: words for name, words in found.groupdict().items() if words}
