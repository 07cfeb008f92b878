"""Keep people out of a parcel's story: anyone who has its number can read it.

Scans are free text, and carriers write "Signed by J. Smith" in them. No rule can tell every name, so this works
the other way round: a scan is shown up to its first word that is not known to be harmless.
"""

import re
from collections.abc import Set
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from knowledge.terms import stem
from parceldesk.carrier.domain.shipments import Event, Shipment
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.readers.gazetteer import LARGE_CITY, Gazetteer, fold

SCAN_WORDS = frozenset(map(stem, Path(__file__).with_name("scan_words.txt").read_text("utf-8").split()))
HARMLESS_FIGURE = (
    r"\d\d?[:.]\d\d(?: ?[ap]m)?|\d\d? ?[ap]m|\d+(?:[.,]\d+)? ?(?:kg|lbs?|°[CF]|(?:working |business )?(?:day|hour)s?)"
    r"|\d of \d|(?<=attempt )\d|\d(?:st|nd|rd|th)(?= (?:\w+ )?attempt)|\d{4}-\d\d-\d\d"
    r"|\d\d? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?(?! ?\w)"
)
TOKEN = re.compile(rf"(?i)(?P<figure>(?:{HARMLESS_FIGURE})\b)|[\w@]+(?:['’]\w+)?")
# After these, even an everyday word may be a name or a street.
PERSON_FOLLOWS = re.compile(
    r"(?i)\b(?:(?:signed(?: for)?|received|collected|accepted|picked up|taken|refused) by|c/o|care of|attn|neighbou?r"
    r"|(?:left|delivered|handed(?: over)?|given) (?:to|with|at)|signature|signed|signer|name|recipient:|address:)\W*$"
)
ALSO_NAMES = set("will bill post page law long good mile miles gates house day flood snow storm".split())  # noqa: SIM905
STREET = re.compile(r"(?i)\d|\b(?:street|road|rd|avenue|ave|lane|drive|flat|apt|c/o)\b")
PLACE_FOLLOWS = re.compile(r"(?i)(?:^|\b(?:at|in|from|departed|left|arrived|via|through) (?:the )?)$")


class Redactor:
    def __init__(self, world: Gazetteer) -> None:
        self._world = world
        self._own_words = lru_cache(maxsize=1)(_own_words)

    def redacted(self, shipment: Shipment, tariff: Tariff) -> Shipment:
        depots = {fold(city) for cities in tariff.depots.values() for city in cities}
        start, end = (self._city(city, depots) for city in (shipment.origin_city, shipment.destination_city))
        towns = depots | {fold(start), fold(end)}
        events = []
        for event in shipment.events:
            place = self._place(event.place, towns, self._own_words(tariff))
            named = {*fold(f"{place} {start} {end}").split()}
            events.append(Event(event.time, place, self._scan(event.event, self._own_words(tariff), named)))
        return replace(
            shipment,
            origin_country=self._city(shipment.origin_country, depots),
            origin_city=start,
            destination_country=self._city(shipment.destination_country, depots),
            destination_city=end,
            events=tuple(events),
        )

    def _city(self, text: str, towns: Set[str]) -> str:
        """A column of cities or countries is trusted with villages, unless it holds a whole address."""
        return self._place(text, towns, set()) if STREET.search(text) or "," in text else text

    def _place(self, text: str, towns: Set[str], own: Set[str]) -> str:
        def is_public(part: str) -> bool:
            name = " ".join(
                word for word in fold(part).split() if stem(word) not in SCAN_WORDS and stem(word) not in own
            )
            is_town = any(each in towns or each in self._world.places for each in (name, fold(part)))
            return (is_town or not name or part in self._world.codes) and not STREET.search(part)

        parts = [part.strip() for part in text.split(",") if part.strip()]
        if (
            STREET.search(text) and len(parts) > 1
        ):  # before the street stands the addressee, who may share a town's name
            parts = parts[next(n for n, part in enumerate(parts) if STREET.search(part)) :]
        return ", ".join(filter(is_public, parts))

    def _scan(self, text: str, own: Set[str], places: Set[str]) -> str:
        wary = text.islower()
        for token in TOKEN.finditer(text):
            word, before = fold(token[0]), text[: token.start()]
            wary = wary or bool(PERSON_FOLLOWS.search(before))
            if (wary and word in ALSO_NAMES) or not (
                token["figure"]
                or stem(word) in SCAN_WORDS
                or re.fullmatch(r"(?:we|you|it|is|was|could|did|has)(?:ve|re|ll|s|nt)", word)
                or stem(word) in own
                or (word in places and not PERSON_FOLLOWS.search(before))
                or (not wary and self._is_everyday(token[0], before))
                or (not wary and before and PLACE_FOLLOWS.search(before) and self._is_city(word, text[token.end() :]))
            ):
                return f"{before.rstrip(' (')} …" if before else "Scanned"
        return text

    def _is_everyday(self, word: str, before: str) -> bool:
        """Lower case shows that a word is no name. So does being a verb, where a sentence opens."""
        is_verb = bool(re.fullmatch(r"[A-Za-z][a-z]{4,}(?:ed|ing)", word))
        if word.islower():
            return is_verb or self._world.is_ordinary(fold(word))
        return is_verb and not before and self._world.is_ordinary(fold(word))

    def _is_city(self, word: str, after: str) -> bool:
        is_large = max(self._world.lookup(word).values(), default=0) >= LARGE_CITY
        return is_large and all(stem(other) in SCAN_WORDS for other in fold(after).split()[:1])


def _own_words(tariff: Tariff) -> set[str]:
    written = [tariff.company.name, *tariff.company.scan_words, *tariff.stages, *tariff.services]
    return {stem(word) for word in fold(" ".join(written)).split()}
