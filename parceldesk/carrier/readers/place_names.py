"""Find the words in a text that could name a place, and say how much reason there is to doubt each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA, DamerauLevenshtein

from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.readers.gazetteer import COUNTRY, LARGE_CITY, Gazetteer, fold
from parceldesk.carrier.readers.vocabulary import Vocabulary

WORD = re.compile(r"(?:[^\W\d_]\.){2,}|[^\W\d_]\.[^\W\d_]\b|[^\W\d_]+(?:['’](?!s\b)[^\W\d_]+)?")
JOINER = re.compile(r"[ -]|\. ?| ?& ?")
LONGEST_NAME = 5
LONGEST_INITIALS = 7  # as in "b and h"
IN_CODE = re.compile(r"[\d@_]")
DEPOT = COUNTRY // 2
FAMILIAR_COUNT = 300  # a small town spelled like a word this frequent is more often a person's name
_fold = lru_cache(maxsize=4096)(fold)


class Doubt(IntEnum):
    """How likely a name is to mean something other than a place."""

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

    def __init__(self, tariff: Tariff, world: Gazetteer, vocabulary: Vocabulary) -> None:
        self._world, self._vocabulary = world, vocabulary
        self._own: dict[str, dict[str, int]] = {}
        codes: dict[str, str] = {}
        for country in dict.fromkeys([*tariff.countries, *tariff.depots]):
            name = fold(country).removeprefix(vocabulary.source("place.article"))
            known = [code for code, weight in world.lookup(name).items() if weight == COUNTRY]
            code = known[0] if known else world.codes.get(name.upper(), country)
            # A tariff may keep apart what ISO joins, such as England and Northern Ireland.
            codes[country] = country if code in codes.values() else code
            if len(name) > 2:
                self._own[name] = {codes[country]: COUNTRY + 1}
        for country, cities in tariff.depots.items():
            for city in cities:
                self._own.setdefault(fold(city), {}).setdefault(codes[country], DEPOT)
        self._initials: dict[str, str] = {}
        for name in self._own:  # a country's, before a city's
            if " " in name:
                self._initials.setdefault("".join(word[0] for word in self._main_words(name)), name)
        self.spellings = {code: country for country, code in codes.items()}
        self._own_by_initial, self._known_by_initial = _by_initial(self._own), _by_initial(world.well_known)
        self._reading = lru_cache(maxsize=8192)(self._read)

    def candidates(self, text: str) -> Iterator[Candidate]:
        words = [word for word in WORD.finditer(text) if not _is_in_code(word)]
        shouted, article = text.isupper(), self._vocabulary.source("place.article")
        taken = 0
        for at, first in enumerate(words):
            start = first.start()
            if start < taken:
                continue
            after_article = text[max(0, start - len(article)) : start].lower() == article
            for end, name in reversed(_phrases(words[at : at + LONGEST_NAME])):
                if reading := self._reading(text[start:end], name, shouted, after_article):
                    taken = end
                    yield replace(reading, start=start, end=end)
                    break

    def _main_words(self, name: str) -> list[str]:
        is_minor = self._vocabulary.pattern("place.minor_word").fullmatch
        return [word for word in name.split() if not is_minor(word)]

    def _countries(self, name: str) -> dict[str, int]:
        return self._world.lookup(name) | self._own.get(name, {})

    def _read(self, written: str, name: str, shouted: bool, after_article: bool) -> Candidate | None:
        """Read a phrase by itself, so that the answer can be cached."""
        start, end = 0, len(written)
        countries = self._countries(name)
        capitals = written.isupper() and not shouted
        if len(name) <= LONGEST_INITIALS and not countries.keys() & self.spellings:
            own = self._initials.get("".join(self._main_words(name)))
            is_short = capitals and self._world.codes.get(written) not in self.spellings
            if own and (is_short or after_article):
                return Candidate(start, end, self._own[own], Doubt.UNFAMILIAR if is_short else Doubt.OWN_WORD)
        if code := self._code(name, capitals):
            is_word = self._world.is_ordinary(name) and (written.islower() or shouted)
            doubt = Doubt.OWN_WORD if is_word or code not in self.spellings else Doubt.UNFAMILIAR
            sure = code in self.spellings and capitals and code == "US"
            return Candidate(start, end, {code: COUNTRY}, Doubt.NONE if sure else doubt)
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

    def _code(self, name: str, capitals: bool) -> str | None:
        """ISO codes count in capitals; in lower case, only a served country's that is no word, and "us"."""
        code = self._world.codes.get(name.upper())
        if not code or self._vocabulary.pattern("place.word_code").fullmatch(name):
            return code
        if max(self._countries(name).values(), default=0) >= 10 * LARGE_CITY and code not in self.spellings:
            return None
        if self._countries(name).get(code, 0) >= COUNTRY:
            return None
        if code in self.spellings and not self._world.is_ordinary(name):
            return code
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
        head, _, tail = written.replace("’", "'").partition("'")
        if not tail:
            head = self._vocabulary.pattern("place.pet_ending").sub("", head)
        matches = []
        for name in self._own_by_initial.get(head[0], ()):
            if name.startswith(head) and name.endswith(tail) and len(name) > len(head + tail):
                matches.append(name)
        return matches[0] if len(matches) == 1 else None

    def _misspelled(self, name: str) -> str | None:
        words = name.split()
        if len(name) < 4 or len(words) > 3 or all(word in self._world.words for word in words):
            return None
        allowed = 1 if len(name) < 8 or min(map(len, words)) < 3 else 2
        # A typo keeps the first letter, and doesn't swallow a neighbouring word.
        for index in (self._own_by_initial, self._known_by_initial if len(name) > 4 else {}):
            choices = index.get(name[0], ())
            for match, _, _ in process.extract(name, choices, scorer=OSA.distance, score_cutoff=allowed):
                if len(match.split()) >= len(words) or match == "".join(words):
                    return match
        return None


def _by_initial(names: Iterable[str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for name in names:
        index[name[:1]].append(name)
    return dict(index)


def _is_in_code(word: re.Match[str]) -> bool:
    return bool(IN_CODE.search(word.string, max(0, word.start() - 1), word.end() + 1))


def _phrases(words: list[re.Match[str]]) -> list[tuple[int, str]]:
    """Return the end and the folded name of each phrase that starts with the first word."""
    phrases = [(words[0].end(), _fold(words[0][0]))]
    for word in words[1:]:
        end, name = phrases[-1]
        if not JOINER.fullmatch(word.string, end, word.start()):
            break
        gap = word.string[end : word.start()]
        space = "" if gap == "." else " "
        phrases.append((word.end(), name + space + _fold(gap + word[0])))
    return phrases
