"""Numbers in digits, words, fractions and decimal commas."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from text_to_num import alpha2digit

from parceldesk.carrier.readers.vocabulary import Vocabulary

LONGEST = 15
GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
SPACING = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")


@lru_cache(maxsize=2048)
def read_number(written: str, vocabulary: Vocabulary) -> Fraction | None:
    """Return a number's value, or None where it is malformed."""
    written = written.lower()
    if dozen := vocabulary.pattern("number.dozen").fullmatch(written):
        return Fraction(6 if dozen["half"] else 12)
    part = Fraction(0)
    if found := vocabulary.pattern("number.last_fraction").search(written):
        written, part = written[: found.start()], _fraction(found["fraction"], vocabulary)
    if any(map(str.isalpha, written)):
        written = in_digits(written, vocabulary)
    else:
        written = SPACING.sub("", written)
        if GROUPED.fullmatch(written):
            written = written.replace(",", "")
    try:
        return Fraction(written.replace(",", ".") or 0) + part if len(written) <= LONGEST else None
    except ValueError:
        return None


def without_measures(text: str, vocabulary: Vocabulary) -> str:
    """Blank the 20 of "10115 20 kg", so that no code or phone number runs on into it. Positions are kept."""
    return vocabulary.pattern("number.measured").sub(lambda found: "\n" * len(found[0]), text)


def in_digits(written: str, vocabulary: Vocabulary) -> str:
    for spelling in vocabulary.tables["respelling"]:
        written = vocabulary.pattern(f"respelling.{spelling}").sub(spelling, written)
    return str(alpha2digit(written.lower(), vocabulary.code, 0))


def _fraction(written: str, vocabulary: Vocabulary) -> Fraction:
    if len(written) == 1:
        return Fraction(unicodedata.numeric(written)).limit_denominator(10)
    if "/" in written:
        return Fraction(written)
    *count, part = re.split("[ -]", written)
    times = in_digits(count[0], vocabulary) if count else ""
    return Fraction(int(times) if times.isdecimal() else 1, int(vocabulary.meaning("part", part)))
