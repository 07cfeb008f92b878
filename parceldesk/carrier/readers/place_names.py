"""Find the words in a text that could name a place, and say how much reason there is to doubt each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.readers.gazetteer import COUNTRY, LARGE_CITY, Gazetteer, fold

WORD = re.compile(r"(?:[^\W\d_]\.){2,}|[^\W\d_]\.[^\W\d_]\b|[^\W\d_]+(?:['’](?!s\b)[^\W\d_]+)?")
JOINER = re.compile(r"[ -]|\. ?| ?& ?")
LONGEST_NAME = 5
DEPOT = COUNTRY // 2
FAMILIAR_COUNT = 300  # a small town spelled like a word this frequent is more often a person's name
_fold = lru_cache(maxsize=4096)(fold)


class Doubt(IntEnum):
    """How many signs the words around a name must give before it counts as a place."""

    NONE = 0
    UNFAMILIAR = 1  # a small town, another language's spelling, a typo or a code
    OWN_WORD = 2  # an ordinary word that is a country or one of the company's places: "turkey", "nice"
    WORD = 3  # an ordinary word that is a large city: "reading"
    RARELY = 4  # an ordinary word or a first name that is a small town


@dataclass(frozen=True)
class Candidate:
    start: int
    end: int
    countries: dict[str, int]
    doubt: Doubt = Doubt.NONE
    is_demonym: bool = False

    @property
    def weight(self) -> int:
        return max(self.countries.values())


class PlaceNames:
    """The world's names for places, under the company's own."""

    def __init__(self, tariff: Tariff, world: Gazetteer) -> None:
        self._world = world
        self._own: dict[str, dict[str, int]] = {}
        codes: dict[str, str] = {}
        for country in dict.fromkeys([*tariff.countries, *tariff.depots]):
            name = fold(country).removeprefix("the ")
            known = [code for code, weight in world.lookup(name).items() if weight == COUNTRY]
            code = known[0] if known else world.codes.get(name.upper(), country)
            # A tariff may keep apart what ISO joins, such as England and Northern Ireland.
            codes[country] = country if code in codes.values() else code
            if len(name) > 2:
                self._own[name] = {codes[country]: COUNTRY + 1}
        for country, cities in tariff.depots.items():
            for city in cities:
                self._own.setdefault(fold(city), {}).setdefault(codes[country], DEPOT)
        initials = [
            ("".join(w[0] for w in name.split() if w not in ("and", "of")), name) for name in self._own if " " in name
        ]
        self._initials = dict(reversed(initials))  # a country's, before a city's
        self.spellings = {code: country for country, code in codes.items()}

    def candidates(self, text: str) -> Iterator[Candidate]:
        words = [w for w in WORD.finditer(text) if not re.search(r"[\d@_]", text[max(0, w.start() - 1) : w.end() + 1])]
        taken = 0
        for at, first in enumerate(words):
            if first.start() < taken:
                continue
            names = {first.end(): _fold(first[0])}
            for last in range(at + 1, min(at + LONGEST_NAME, len(words))):
                if not JOINER.fullmatch(text, words[last - 1].end(), words[last].start()):
                    break
                names[words[last].end()] = _fold(text[first.start() : words[last].end()])
            readings = (self._reading(text, first.start(), end, name) for end, name in reversed(names.items()))
            if candidate := next(filter(None, readings), None):
                taken = candidate.end
                yield candidate

    def _countries(self, name: str) -> dict[str, int]:
        return self._world.lookup(name) | self._own.get(name, {})

    def _reading(self, text: str, start: int, end: int, name: str) -> Candidate | None:
        countries, written = self._countries(name), text[start:end]
        short = name.replace(" and ", "")
        is_short = written.isupper() and not text.isupper() and self._world.codes.get(written) not in self.spellings
        if (
            short in self._initials
            and not countries.keys() & self.spellings
            and (is_short or text[:start].lower().endswith("the "))
        ):
            return Candidate(
                start, end, self._own[self._initials[short]], Doubt.UNFAMILIAR if is_short else Doubt.OWN_WORD
            )
        if code := self._code(written, name, text):
            sure = code in self.spellings and written.isupper() and not text.isupper() and code == "US"
            ordinary = self._world.is_ordinary(name) and (written.islower() or text.isupper())
            doubt = (
                Doubt.NONE if sure else Doubt.OWN_WORD if ordinary or code not in self.spellings else Doubt.UNFAMILIAR
            )
            return Candidate(start, end, {code: COUNTRY}, doubt)
        if countries and max(countries.values()) < 10 * LARGE_CITY and (country := self._nearly_a_country(name)):
            return Candidate(start, end, country, Doubt.UNFAMILIAR)
        if countries and max(countries.values()) >= LARGE_CITY // 4:
            return Candidate(start, end, countries, self._doubt(name, max(countries.values())))
        if demonym := self._world.demonyms.get(name):
            return Candidate(start, end, {demonym: COUNTRY}, is_demonym=True)
        if meant := self._misspelled(name) or (not countries and self._shortened(written.lower())):
            near_own = (
                meant in self._own
                and abs(len(meant) - len(name)) < 2
                and len(name) > 5
                and not self._world.is_ordinary(meant)
            )
            return Candidate(start, end, self._countries(meant), Doubt.NONE if near_own else Doubt.UNFAMILIAR)
        return Candidate(start, end, countries, self._doubt(name, 0)) if countries else None

    def _code(self, written: str, name: str, text: str) -> str | None:
        """ISO codes count in capitals; in lower case, only a served country's that is no word, and "us"."""
        code = self._world.codes.get(name.upper())
        if not code or name == "us":
            return code
        if max(self._countries(name).values(), default=0) >= 10 * LARGE_CITY and code not in self.spellings:
            return None
        if self._countries(name).get(code, 0) >= COUNTRY:
            return None
        if code in self.spellings and not self._world.is_ordinary(name):
            return code
        capitals = written.isupper() and not text.isupper()
        return code if capitals and (code in self.spellings or not self._world.words.get(name)) else None

    def _doubt(self, name: str, weight: int) -> Doubt:
        if self._world.is_ordinary(name) and " " not in name:
            if weight >= DEPOT:
                return Doubt.OWN_WORD
            return Doubt.OWN_WORD if weight >= 10 * LARGE_CITY else Doubt.WORD if weight >= LARGE_CITY else Doubt.RARELY
        if weight >= LARGE_CITY:
            return Doubt.NONE if len(name) > 2 or weight >= COUNTRY else Doubt.UNFAMILIAR
        familiar = all(self._world.words.get(word, 0) > FAMILIAR_COUNT for word in name.split())
        return Doubt.RARELY if familiar else Doubt.UNFAMILIAR

    def _nearly_a_country(self, name: str) -> dict[str, int] | None:
        """A town one letter from a served country is that country, misspelled: Columbia."""
        near = (
            own for other, own in self._own.items() if DamerauLevenshtein.distance(name, other, score_cutoff=1) == 1
        )
        return next((own for own in near if max(own.values()) > COUNTRY), None) if len(name) > 6 else None

    def _shortened(self, written: str) -> str | None:
        """Read "Manch", "B'ham" and "Brissie" as the one place of the company's own that they could be."""
        if len(written) < 3 or written in self._world.words or not re.fullmatch(r"[a-z]+(?:['’][a-z]{3,})?", written):
            return None
        shape = (
            re.sub("['’]", ".+", written)
            if not written.isalpha()
            else re.sub(r"(?<=\w{4})s?(?:ie|y|o)$", "", written) + ".+"
        )
        matches = [name for name in self._own if re.fullmatch(shape, name)]
        return matches[0] if len(matches) == 1 else None

    def _misspelled(self, name: str) -> str | None:
        words = name.split()
        if len(name) < 4 or len(words) > 3 or all(word in self._world.words for word in words):
            return None
        allowed = 1 if len(name) < 8 or min(map(len, words)) < 3 else 2
        for choices in (list(self._own), self._world.well_known if len(name) > 4 else []):
            for match, _, _ in process.extract(name, choices, scorer=DamerauLevenshtein.distance, score_cutoff=allowed):
                # A typo keeps the first letter, and doesn't swallow a neighbouring word.
                if match[0] == name[0] and (len(match.split()) >= len(words) or match == "".join(words)):
                    return match
        return None
