"""Optional services, by name, alias or typo."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from graph.values import Mention, Reader
from knowledge.terms import stem
from parceldesk.carrier.domain.tariff import Tariff

LONGEST_NAME = 5
ENDINGS = 6  # how many letters plurals and typos may add to a name
CLAUSE = re.compile(r"[^,.;?!]+")
WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=1)
def _names(tariff: Tariff) -> dict[str, str]:
    """Map each spelling, its words run together, to its service."""
    names = {}
    for service in tariff.services.values():
        for name in (*service.aliases, service.name):
            words = WORD.findall(name.casefold())
            names["".join(words)] = names["".join(map(stem, words))] = service.name
    return names


class Services(Reader):
    name = "service"
    stand_in = "premium"

    def __init__(self, tariff: Callable[[], Tariff], dictionary: Mapping[str, int]) -> None:
        self._tariff, self._dictionary = tariff, dictionary

    def find(self, text: str) -> Iterator[Mention]:
        names = _names(self._tariff())
        longest = max(map(len, names), default=0) + ENDINGS
        for clause in CLAUSE.finditer(text):
            found = list(WORD.finditer(text, *clause.span()))
            for at, first in enumerate(found):
                words: list[str] = []
                written = stems = ""
                for last in found[at : at + LONGEST_NAME]:
                    words.append(last[0].casefold())
                    written += words[-1]
                    if len(written) > longest:
                        break
                    stems += stem(words[-1])
                    if service := names.get(written) or names.get(stems) or self._mistyped(words, written, names):
                        yield Mention(self.name, first.start(), last.end(), service)

    def _mistyped(self, words: list[str], written: str, names: dict[str, str]) -> str | None:
        if len(written) < 5 or min(len(words[0]), len(words[-1])) < 3:
            return None
        # A real word is taken for a typo only inside a long name: "singed handover", but not "empress".
        are_words = all(word in self._dictionary for word in words)
        if are_words and (len(words) == 1 or len(written) < 10):
            return None
        allowed = 1 if len(written) < 8 or are_words else 2
        nearest = process.extractOne(written, names.keys(), scorer=OSA.distance, score_cutoff=allowed)
        return names[nearest[0]] if nearest else None
