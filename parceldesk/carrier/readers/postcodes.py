"""Postcodes, by the shapes that the usual countries give them."""

import re
from collections.abc import Iterator

from graph.values import Mention, Reader
from parceldesk.carrier.readers.numbers import without_measures
from parceldesk.carrier.readers.vocabulary import Vocabulary

SHAPES = {
    "GB": r"[A-Z]{1,2}\d[A-Z\d]?[ -]?\d[ABD-HJLNP-UW-Z]{2}",
    "CA": r"[A-Z]\d[A-Z][ -]?\d[A-Z]\d",
    "IE": r"(?:[AC-FHKNPRTV-Y]\d\d|D6W)[ -]?[AC-FHKNPRTV-Y\d]{4}",
    "NL": r"[1-9]\d{3} ?[A-Z]{2}",
    "US, BR": r"\d{5}[ -]?\d{3,4}",
    "PT": r"\d{4}[ -]\d{3}",
    "JP": r"\d{3}[ -]?\d{4}",
    "PL": r"\d\d-\d{3}",
    "SE, CZ, GR": r"\d{3} \d\d",
    "others": r"\d{4,6}",
}
POSTCODE = re.compile(
    rf"(?<![\w$€£+/@])(?<!\d[.,:-])(?:{'|'.join(SHAPES.values())})(?![\w@]|[.,:/-]\d)", re.IGNORECASE | re.ASCII
)
DUTCH = re.compile(r"(?P<digits>\d{4})(?P<space> ?)(?P<letters>[A-Za-z]{2})")


class Postcodes(Reader):
    name = "destination_postcode"
    stand_in = "LS1 4AP"

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def find(self, text: str) -> Iterator[Mention]:
        for found in POSTCODE.finditer(without_measures(text, self._vocabulary)):
            written, dutch = found[0], DUTCH.fullmatch(found[0])
            is_word = bool(dutch and self._vocabulary.pattern("postcode.word").fullmatch(dutch["letters"]))
            if dutch and is_word and not dutch["letters"].isupper():
                if not dutch["space"]:
                    continue
                written = dutch["digits"]
            value = re.sub("[ -]", "", written).upper()
            yield Mention(
                self.name, found.start(), found.start() + len(written), value, tentative=value.isdigit() or is_word
            )
