"""Places in a message, each read as its country, spelled as in the tariff."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from graph.values import Mention, Reader
from parceldesk.carrier.tariff import Tariff
from parceldesk.carrier.values.gazetteer import COUNTRY, LARGE_CITY, Gazetteer, fold

WORD = re.compile(r"(?:[^\W\d_]\.){2,}|[^\W\d_]\.[^\W\d_]\b|[^\W\d_]+(?:['’](?!s\b)[^\W\d_]+)?")
JOINER = re.compile(r"[ -]|\. | & | *")
LONGEST_NAME = 5
DEPOT = COUNTRY // 2
SERVED_WEIGHT = 30  # a served country's town is likelier meant than a bigger namesake elsewhere
COMMON_COUNT = 150_000  # words this common are places only where the company or a capital letter says so

ARROW = r"(?:\bto\b|\b2\b|-+>?|–|=?>|→)"
LEADS_IN = re.compile(
    rf"(?i)(?:\b(?:from|frm|form|fr|in|into|for|near|ex|via|between|reach|out of|leaving|origin|destination|dest|about|not|is|meant?|or|and)\b:?|{ARROW}:?) *(?:the )?$"
)
DIRECTS = re.compile(rf"(?i)(?:\b(?:from|frm|in|into|between)\b|{ARROW}):? *(?:the )?$")
LEADS_ON = re.compile(rf"(?i) *{ARROW}")
PHRASE_ENDS = re.compile(
    r"(?i)\s*(?:$|[^\w\s']|\d|(?:to|from|and|or|on|by|for|with|in|at|please|pls|how|what|when|if|but|it|its|i|tomorrow|today|next|this|instead|then|cost|take|be|is|would|via|using|without|no|not)\b)"
)
PERSON = re.compile(
    r"(?i)\b(?:name is|name's|i'?m|i am|this is|called|named|mrs?|ms|dr|regards|thanks|cheers|friend|mate|sister|brother|cousin|aunt(?:ie|y)?"
    r"|uncle|niece|nephew|daughter|son|mum|mom|mother|dad|father|wife|husband|partner|colleague|boss|grand\w+|girlfriend|boyfriend)[,.]? $"
)
ACTS = re.compile(r"(?i)['’]s\b| (?:here|lives|wants|needs|said|says|told|asked|who)\b")
# A demonym names an end of the journey only before a word for a person or a site: not in "French wine".
SITE = re.compile(
    r"(?i) (?:\w+ )?(?:address|office|warehouse|depot|branch|factory|shop|store|home|house|flat|side|end|customer|client|buyer|supplier|seller"
    r"|friend|family|relative|cousin|partner|colleague|distributor|in-law|parent|grand\w+|aunt|uncle|pen ?pal|city|cities|destination|recipient)s?\b"
)
SHORT_FORMS = {"us": "US"}  # also a pronoun, so it needs capitals, "the", or a journey around it


@dataclass(frozen=True)
class Candidate:
    start: int
    end: int
    countries: dict[str, int]
    doubtful: bool = False
    note: str = ""

    @property
    def weight(self) -> int:
        return max(self.countries.values())


@dataclass(frozen=True)
class Network:
    """The company's own names for places."""

    spellings: dict[str, str]  # ISO code to the tariff's spelling
    places: dict[str, dict[str, int]]


class Places(Reader):
    name = "place"
    stand_in = "London"

    def __init__(self, tariff: Callable[[], Tariff], gazetteer: Gazetteer) -> None:
        self._tariff, self._world = tariff, gazetteer
        self._network = lru_cache(maxsize=1)(self._read_network)

    def _read_network(self, tariff: Tariff) -> Network:
        codes, places = {}, dict[str, dict[str, int]]()
        for country in dict.fromkeys([*tariff.countries, *tariff.depots]):
            name = fold(country).removeprefix("the ")
            known = [code for code, weight in self._world.lookup(name).items() if weight == COUNTRY]
            code = known[0] if known else self._world.codes.get(country.replace(".", "").upper(), country)
            # A tariff may keep apart what ISO joins, such as England and Northern Ireland.
            codes[country] = country if code in codes.values() else code
            if len(name) > 2:
                places[name] = {codes[country]: COUNTRY + 1}
        for country, cities in tariff.depots.items():
            for city in cities:
                places.setdefault(fold(city), {}).setdefault(codes[country], DEPOT)
        return Network({code: country for country, code in codes.items()}, places)

    def find(self, text: str) -> Iterator[Mention]:
        network = self._network(self._tariff())
        candidates = self._qualified(text, list(self._candidates(text, network)))
        for n, candidate in enumerate(candidates):
            others = [c for c in candidates[max(0, n - 1) : n + 2] if c is not candidate]
            if self._is_place(text, candidate, others):
                yield self._mention(text, candidate, network)

    def _mention(self, text: str, candidate: Candidate, network: Network) -> Mention:
        weights = candidate.countries
        code = max(
            weights, key=lambda c: weights[c] * (SERVED_WEIGHT if c in network.spellings and weights[c] < DEPOT else 1)
        )
        country = network.spellings.get(code) or self._world.countries[code]
        before, after = text[: candidate.start], text[candidate.end :]
        weak = bool(SITE.match(after)) or not (LEADS_IN.search(before) or LEADS_ON.match(after))
        return Mention(self.name, candidate.start, candidate.end, country, candidate.note, weak)

    def _candidates(self, text: str, network: Network) -> Iterator[Candidate]:
        words = [w for w in WORD.finditer(text) if not re.search(r"[\d@_]", text[max(0, w.start() - 1) : w.end() + 1])]
        folded = [fold(word[0]) for word in words]
        at = 0
        while at < len(words):
            run = 1
            while (
                run < LONGEST_NAME
                and at + run < len(words)
                and JOINER.fullmatch(text, words[at + run - 1].end(), words[at + run].start())
            ):
                run += 1
            spans = [
                (size, words[at].start(), words[at + size - 1].end(), " ".join(folded[at : at + size]))
                for size in range(run, 0, -1)
            ]
            found = ((size, self._named(text, *span, network)) for size, *span in spans)  # type: ignore[call-arg, arg-type]
            size, candidate = next(((size, c) for size, c in found if c), (1, None))
            for length, start, end, name in spans[-3:]:
                if (
                    length >= size
                    and not (candidate and length == size and candidate.weight >= LARGE_CITY // 4)
                    and (typo := self._misspelled(text, start, end, name, network))
                ):
                    size, candidate = length, typo
                    break
            if candidate:
                yield candidate
            at += size

    def _named(self, text: str, start: int, end: int, name: str, network: Network) -> Candidate | None:
        written, world = text[start:end], self._world
        countries = world.lookup(name) | network.places.get(name, {})
        if name in SHORT_FORMS:
            journey = (
                LEADS_ON.match(text, end)
                or re.search(r"(?i)\b(?:the|from) $", text[:start])
                or not text[:start].strip()
            )
            plain = written != name and not text.isupper()
            return (
                Candidate(
                    start,
                    end,
                    {SHORT_FORMS[name]: COUNTRY},
                    doubtful=not (plain or journey)
                    or bool(re.search(r"(?i)\b(?:for|help|tell|give|let|cost) $", text[:start]) and not plain),
                )
                if not text[end:].startswith(("$", " dollar"))
                else None
            )
        if name in world.demonyms and SITE.match(text, end):
            return Candidate(start, end, {world.demonyms[name]: COUNTRY})
        if countries:
            small = max(countries.values()) < LARGE_CITY
            everyday = world.is_ordinary(name) and (" " not in name or small) and max(countries.values()) < COUNTRY
            return Candidate(
                start,
                end,
                countries,
                small
                or everyday
                or (len(name) < 3 and max(countries.values()) < COUNTRY)
                or (world.is_ordinary(name) and written.islower() and " " not in name),
            )
        code = world.codes.get(written.upper())
        served = code in network.spellings
        if code and (
            written.isupper()
            and not text.isupper()
            and (served or len(name) == 3)
            or (served and not world.is_ordinary(name))
        ):
            return Candidate(start, end, {code: LARGE_CITY}, doubtful=True)
        return None

    def _misspelled(self, text: str, start: int, end: int, name: str, network: Network) -> Candidate | None:
        words = name.split()
        if len(name) < 4 or all(word in self._world.words for word in words):
            return None
        allowed = 1 if len(name) < 8 or min(map(len, words)) < 3 else 2
        own = [*network.places]
        for choices in (own, self._world.well_known if len(name) > 4 else []):
            for match, _, _ in process.extract(
                name, choices, scorer=DamerauLevenshtein.distance, score_cutoff=allowed, limit=3
            ):
                if (
                    match[0] == name[0]
                    and match.count(" ") <= name.count(" ") + 1
                    and (len(words) == 1 or " " in match or match == "".join(words))
                ):
                    countries = self._world.lookup(match) | network.places.get(match, {})
                    sure = choices is own and len(name) > 5 and not self._world.is_ordinary(match)
                    return Candidate(start, end, countries, not sure)
        return None

    def _qualified(self, text: str, candidates: list[Candidate]) -> list[Candidate]:
        """Join "London, Ontario" into one place, and drop the person from "Sofia in Madrid"."""
        joined: list[Candidate] = []
        for candidate in candidates:
            last = joined[-1] if joined else None
            between = text[last.end : candidate.start].strip().lower() if last else None
            if (
                last
                and between in ("", ",", "(", "in", "in the", "near", ", in")
                and last.weight < COUNTRY + (between != "")
            ):
                shared = {code: w for code, w in candidate.countries.items() if code in last.countries}
                region = (
                    candidate.weight >= COUNTRY or candidate.weight == 2_000_000 or "in" in between or "near" in between
                )
                if (
                    shared
                    and region
                    and (between or candidate.weight >= 2_000_000)
                    and (between or not _is_own(last, shared))
                ):
                    joined[-1] = Candidate(last.start, candidate.end, shared, last.doubtful and candidate.doubtful)
                    continue
                if between.startswith("in") and not candidate.doubtful:
                    joined.pop()
            joined.append(candidate)
        return joined

    def _is_place(self, text: str, candidate: Candidate, neighbours: list[Candidate]) -> bool:
        before, written, after = text[: candidate.start], text[candidate.start : candidate.end], text[candidate.end :]
        directed = bool(DIRECTS.search(before))
        if (PERSON.search(before) and not LEADS_ON.match(after)) or (ACTS.match(after) and not directed):
            return False
        if not candidate.doubtful:
            return True
        count = min(self._world.words.get(word, 0) for word in fold(written).split())
        everyday = self._world.is_ordinary(fold(written))
        own = candidate.weight >= DEPOT
        capitalised = written[0].isupper() and not text.isupper() and bool(re.search(r"[^.!?\s]\s*$", before))
        between = [
            text[min(candidate.end, n.end) : max(candidate.start, n.start)]
            for n in neighbours
            if not n.doubtful or n.weight >= DEPOT or not self._world.is_ordinary(fold(text[n.start : n.end]))
        ]
        journey = any(re.fullmatch(rf"(?i) *(?:{ARROW}|from) *(?:the )?", gap) for gap in between)
        alone = len(re.findall(r"\w+", before + after)) <= (0 if everyday and not own else 1)
        ends = bool(PHRASE_ENDS.match(after))
        if fold(written) in SHORT_FORMS:
            return journey and not re.search(r"(?i)\b(?:for|help|tell|give|let|cost) $", before)
        if not everyday:
            return (
                journey
                or alone
                or directed
                or (bool(LEADS_IN.search(before)) and capitalised and ends)
                or (own and "" in map(str.strip, between))
            )
        if own:
            return (
                journey
                or (alone and count < COMMON_COUNT)
                or (bool(LEADS_IN.search(before)) and (capitalised or (ends and (directed or count < COMMON_COUNT))))
                or "" in map(str.strip, between)
                and count < COMMON_COUNT
            )
        if written[0].isupper() and not text.isupper():
            return (
                (journey and (capitalised or candidate.weight >= LARGE_CITY))
                or (directed and capitalised and ends and candidate.weight >= LARGE_CITY // 2)
                or (alone and candidate.weight >= LARGE_CITY and count < COMMON_COUNT)
            )
        return (
            candidate.weight >= LARGE_CITY
            and count < COMMON_COUNT
            and ends
            and (journey or (directed and candidate.weight >= 10 * LARGE_CITY))
        )


def _is_own(candidate: Candidate, shared: dict[str, int]) -> bool:
    """In "paris usa" the city is the company's own, in another country: the two are a journey."""
    return candidate.weight >= DEPOT and all(candidate.countries[code] < DEPOT for code in shared)
