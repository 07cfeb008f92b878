"""Times of day, by the clock or in words such as "evening"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from parceldesk.carrier.readers.numbers import read_number
from parceldesk.carrier.readers.vocabulary import Vocabulary

HOUR = 60
NOON = 12 * HOUR
EARLIEST = 8 * HOUR  # "at 6" is in the evening, and "at 9" in the morning


@dataclass(frozen=True)
class Clock:
    start: int
    end: int
    minutes: int  # since midnight
    is_part: bool = False  # a part of the day, which gives way to a time by the clock
    is_either: bool = False  # could be twelve hours later
    is_sure: bool = False  # only a time is written so, where "at 9" may be a weight
    is_limit: bool = False  # "before 6pm" leaves the whole day open


def find_clocks(text: str, vocabulary: Vocabulary) -> Iterator[Clock]:
    for found in vocabulary.pattern("clock.time").finditer(text):
        if clock := _clock(found, vocabulary):
            yield clock
    for found in vocabulary.pattern("clock.part").finditer(text):
        hour = int(vocabulary.meaning("part_of_day", found["part"]))
        yield Clock(*found.span(), hour * HOUR, is_part=True, is_limit=bool(found["before"]))


def minutes_meant(clocks: list[Clock]) -> int | None:
    """Read "evening" and "at 8" together."""
    if not clocks or any(clock.is_limit for clock in clocks):
        return None
    part = next((clock for clock in clocks if clock.is_part), None)
    exact = next((clock for clock in clocks if not clock.is_part), clocks[0])
    if not exact.is_either:
        return exact.minutes
    is_later = part.minutes >= NOON if part else exact.minutes < EARLIEST
    return exact.minutes + NOON * is_later


def _clock(found: re.Match[str], vocabulary: Vocabulary) -> Clock | None:
    is_marked = found["pm"] or found["am"] or found["sharp"] or found["colon"]
    if not is_marked and not found["at"]:
        return None
    hour = int(read_number(found["hour"], vocabulary) or 0)
    if hour > 23:
        return None
    is_either = 0 < hour < 12 and not (found["pm"] or found["am"] or found["hour"].startswith("0"))
    if found["pm"] or found["am"]:
        hour = hour % 12 + (12 if found["pm"] else 0)
    minutes = hour * HOUR + int(found["minute"] or 0)
    for group, more in (("half", 30), ("past", 15), ("to", -15), ("after", 1)):
        if found[group]:
            minutes += more
    return Clock(*found.span(), minutes, is_either=is_either, is_sure=bool(is_marked), is_limit=bool(found["before"]))
