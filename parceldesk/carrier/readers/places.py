"""Places in a message, each read as its country, spelled as in the tariff."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

from graph.values import Mention, Reader
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.readers.days import MONTH
from parceldesk.carrier.readers.gazetteer import COUNTRY, LARGE_CITY, REGION, Gazetteer
from parceldesk.carrier.readers.place_names import DEPOT, Candidate, Doubt, PlaceNames

SERVED_WEIGHT = 4  # a served country's town is likelier meant than a somewhat bigger namesake elsewhere
COMMON_COUNT = 150_000  # a word this frequent, alone, is just the word: "nice"

ARROW = r"(?:\bto\b|\b2\b|-+>?|–|=?>|→)"
DIRECTS = re.compile(
    rf"(?i)(?:\b(?:from|frm|form|in|into|near|ex|between|reach|out of|leaving|origin|destination|dest)\b"
    rf"|{ARROW}):? *(?:the |\d{{4,5}} )?$"
)
SUGGESTS = re.compile(r"(?i)\b(?:for|about|not|is|meant?|or|and|the|it'?s|make it) $")
LEADS_ON = re.compile(rf"(?i) *{ARROW}")
JOURNEY = re.compile(rf"(?i) *(?:{ARROW}|from) *(?:the )?")
PHRASE_ENDS = re.compile(
    r"(?i)\s*(?:$|[^\w\s']|\d|(?:to|from|and|or|on|by|for|with|in|at|please|pls|how|what|when|if|but|it|its|i|tomorrow"
    r"|today|next|this|instead|then|cost|take|be|is|would|via|using|without|no|not)\b)"
)
PERSON = re.compile(
    r"(?i)\b(?:name is|name's|i'?m|i am|this is|called|named|mrs?|ms|dr|regards|friend|mate|sister|brother|cousin"
    r"|aunt(?:ie|y)?|uncle|niece|nephew|daughter|son|mum|mom|mother|dad|father|wife|husband|partner|colleague|boss"
    r"|grand\w+|girlfriend|boyfriend)\.? $"
)
ACTS = re.compile(r"(?i)['’]s\b| (?:here|lives|wants|needs|said|says|told|asked|who)\b|\$| dollars?\b")
# A demonym names an end of the journey only with a person or a site: not in "French wine".
SITES = (
    r"(?:address(?:e)?|office|warehouse|depot|branch|factory|shop|store|home|house|flat|side|end|customer|client|buyer"
    r"|supplier|seller|friend|family|relative|cousin|partner|colleague|distributor|in-law|parent|grand\w+|aunt|uncle"
    r"|pen ?pal|city|cities|destination|recipient|company|business|subsidiary|workshop|one)s?"
)
SITE_AFTER, SITE_BEFORE = re.compile(rf"(?i) (?:\w+ )??{SITES}\b"), re.compile(rf"(?i)\b{SITES} (?:is|are) $")
GOODS_ORIGIN = re.compile(
    r"(?i)\b(?:made|grown|manufactured|produced|born) in (?:the )?$|\b(?:bottles?|cases?|jars?|sets?) of $"
)
DESCRIBED_BY = re.compile(r"(?i)\b(?:(?<!out )of|an?|some) $")
US_AS_PRONOUN = re.compile(r"(?i)\b(?:for|help|tell|give|let|cost|charge|with|to|of|between) $")


class Places(Reader):
    name = "place"
    stand_in = "London"

    def __init__(self, tariff: Callable[[], Tariff], world: Gazetteer) -> None:
        self._tariff, self._world = tariff, world
        self._names = lru_cache(maxsize=1)(lambda current: PlaceNames(current, world))

    def find(self, text: str) -> Iterator[Mention]:
        names = self._names(self._tariff())
        candidates = _qualified(text, [c for c in names.candidates(text) if not _is_something_else(text, c)])
        for candidate in candidates:
            if not candidate.doubt or self._signs(text, candidate, candidates) >= candidate.doubt:
                code = _likeliest(candidate.countries, names.spellings)
                placed = DIRECTS.search(text[: candidate.start]) or LEADS_ON.match(text, candidate.end)
                country = names.spellings.get(code) or self._world.countries[code]
                yield Mention(
                    self.name, candidate.start, candidate.end, country, weak=candidate.is_demonym or not placed
                )

    def _signs(self, text: str, candidate: Candidate, candidates: list[Candidate]) -> int:
        """Count the signs, in the words around a name, that it means a place."""
        before, written, after = text[: candidate.start], text[candidate.start : candidate.end], text[candidate.end :]
        gaps = {
            text[min(candidate.end, other.end) : max(candidate.start, other.start)]: other.doubt
            for other in candidates
            if other is not candidate and other.doubt < Doubt.WORD
        }
        paired = any(not gap.strip(" ,/") and doubt < Doubt.OWN_WORD for gap, doubt in gaps.items())
        journey = any(JOURNEY.fullmatch(gap) for gap in gaps)
        if written == "us" and US_AS_PRONOUN.search(before) and not (journey and before.endswith("to ")):
            return 0
        common = self._world.words.get(written.lower(), 0) > COMMON_COUNT and written.lower() != "us"
        others = len(re.findall(r"\w+", before + after))
        capital = written[0].isupper() and not text.isupper() and (journey or bool(re.search(r"[^.!?\s]\s*$", before)))
        directed = bool(DIRECTS.search(before))
        led = directed or (bool(SUGGESTS.search(before)) and (capital or candidate.weight >= DEPOT) and not common)
        return (
            2 * journey
            + directed
            + (led and bool(PHRASE_ENDS.match(after))) * (1 if directed else 2 if candidate.weight >= DEPOT else 1)
            + (capital and (led or journey or candidate.weight >= DEPOT or bool(SITE_AFTER.match(after))))
            + 3 * (others == 0 and not common)
            + (others <= 3 and not common and (others == 1 or bool(re.search(r"\d", before + after))))
            + 2 * (paired and candidate.weight >= DEPOT and not common)
            + (capital and candidate.doubt is Doubt.OWN_WORD and len(written) > 3)
        )


def _likeliest(weights: dict[str, int], served: Collection[str]) -> str:
    def weight(code: str) -> int:
        if code not in served or weights[code] >= DEPOT:
            return weights[code]
        # Georgia is the state, to a carrier that serves the one and not the other.
        is_state = code == "US" and weights[code] == REGION and max(weights.values()) == COUNTRY
        is_namesake = code == "US" and weights[code] < LARGE_CITY  # most such towns are named after a better-known one
        return COUNTRY + 1 if is_state else weights[code] * (1 if is_namesake else SERVED_WEIGHT)

    return max(weights, key=weight)


def _is_something_else(text: str, candidate: Candidate) -> bool:
    before, after = text[: candidate.start], text[candidate.end :]
    if re.fullmatch(MONTH, text[candidate.start : candidate.end], re.IGNORECASE):
        return True
    if candidate.is_demonym:
        return not (SITE_AFTER.match(after) or SITE_BEFORE.search(before))
    is_person = (PERSON.search(before) and not LEADS_ON.match(after)) or (
        ACTS.match(after) and not DIRECTS.search(before)
    )
    # "brazil nuts", "4 kg of china plates": the name describes the goods.
    describes = (
        DESCRIBED_BY.search(before)
        and not PHRASE_ENDS.match(after)
        and not SITE_AFTER.match(after)
        and re.match(r" [a-z]", after)
    )
    return bool(is_person or describes or GOODS_ORIGIN.search(before))


def _qualified(text: str, candidates: list[Candidate]) -> list[Candidate]:
    """Join "London, Ontario" into one place, and read "Sofia in Madrid" as Madrid."""
    joined: list[Candidate] = []
    for candidate in candidates:
        last = joined[-1] if joined else None
        between = text[last.end : candidate.start].strip().lower() if last else None
        inside = between in ("in", "in the", "near", ", in")
        if last and last.weight < COUNTRY and (inside or between in ("", ",", "(")):
            shared = {code: weight for code, weight in candidate.countries.items() if code in last.countries}
            # In "paris usa" the city is the company's own, in another country: the two are a journey.
            journey = not between and last.weight >= DEPOT and all(last.countries[code] < DEPOT for code in shared)
            if shared and not journey and (inside or candidate.weight >= COUNTRY or REGION in shared.values()):
                joined[-1] = Candidate(last.start, candidate.end, shared, min(last.doubt, candidate.doubt))
                continue
            # "to Smallville, Kenya" is in Kenya, whatever namesake the gazetteer knows.
            placed = candidate.weight >= COUNTRY and last.weight < DEPOT and DIRECTS.search(text[: last.start])
            if (inside or placed) and candidate.doubt <= Doubt.UNFAMILIAR and last.doubt < Doubt.WORD:
                joined[-1] = Candidate(last.start, candidate.end, candidate.countries)
                continue
        joined.append(candidate)
    return joined
