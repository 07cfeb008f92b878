"""Places in a message, each read as its country, spelled as in the tariff."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

from graph.values import Mention, Reader
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.readers.gazetteer import COUNTRY, LARGE_CITY, REGION, Gazetteer
from parceldesk.carrier.readers.place_names import DEPOT, Candidate, Doubt, PlaceNames
from parceldesk.carrier.readers.vocabulary import Vocabulary

SERVED_WEIGHT = 4  # a served country's town is likelier meant than a somewhat bigger namesake elsewhere


class Places(Reader):
    name = "place"
    stand_in = "London"

    def __init__(self, tariff: Callable[[], Tariff], world: Gazetteer, vocabulary: Vocabulary) -> None:
        self._tariff, self._world, self._vocabulary = tariff, world, vocabulary
        self._names = lru_cache(maxsize=1)(lambda current: PlaceNames(current, world, vocabulary))

    def find(self, text: str) -> Iterator[Mention]:
        names = self._names(self._tariff())
        places: list[Candidate] = []
        for candidate in names.candidates(text):
            if places and (joined := self._joined(text, places[-1], candidate)):
                places[-1] = joined
            else:
                places.append(candidate)
        for place in places:
            code = _likeliest(place.countries, names.spellings)
            country = names.spellings.get(code) or self._world.countries.get(code, code)
            yield Mention(self.name, place.start, place.end, country, tentative=bool(place.doubt) or place.is_demonym)

    def _joined(self, text: str, first: Candidate, second: Candidate) -> Candidate | None:
        """Join "London, Ontario" into one place, and read "Sofia in Madrid" as Madrid."""
        if first.weight >= COUNTRY or second.is_demonym or second.doubt >= Doubt.WORD:  # "London in March"
            return None
        between = text[first.end : second.start].strip()
        inside = self._vocabulary.pattern("place.inside").fullmatch(between)
        if not inside and between not in ("", ",", "("):
            return None
        shared = {code: weight for code, weight in second.countries.items() if code in first.countries}
        # In "paris usa" the city is the company's own, in another country: the two are a journey.
        journey = not between and first.weight >= DEPOT and all(first.countries[code] < DEPOT for code in shared)
        if shared and not journey and (inside or second.weight >= COUNTRY or REGION in shared.values()):
            return Candidate(first.start, second.end, shared, min(first.doubt, second.doubt))
        # "Smallville, Kenya" is in Kenya, whatever namesake the gazetteer knows.
        addressed = between and second.weight >= COUNTRY and first.weight < DEPOT and first.doubt
        if (inside or addressed) and second.doubt <= Doubt.UNFAMILIAR and first.doubt < Doubt.WORD:
            return Candidate(first.start, second.end, second.countries, second.doubt)
        return None


def _likeliest(weights: dict[str, int], served: Collection[str]) -> str:
    def weight(code: str) -> int:
        if code not in served or weights[code] >= DEPOT:
            return weights[code]
        # Georgia is the state, to a carrier that serves the one and not the other.
        is_state = code == "US" and weights[code] == REGION and max(weights.values()) == COUNTRY
        is_namesake = code == "US" and weights[code] < LARGE_CITY  # most such towns are named after a better-known one
        return COUNTRY + 1 if is_state else weights[code] * (1 if is_namesake else SERVED_WEIGHT)

    return max(weights, key=weight)
