"""Optional services, by name, alias, typo or description."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from rapidfuzz.distance import DamerauLevenshtein

from graph.values import Mention, Reader, Value
from knowledge.terms import stem
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.readers.extras import Extras

EVERY = re.compile(
    r"(?i)\b((?:drop|remove|without) )?(?:all|every)(?: \w+){0,2}? (?:extras?|add-?ons?)\b(?! (?:fee|charge|cost))"
)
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

    def __init__(self, tariff: Callable[[], Tariff], english: Mapping[str, int], extras: Extras) -> None:
        self._tariff, self._english, self._extras = tariff, english, extras

    def guess(self, text: str, *, expected: bool, held: Value | None = None) -> Iterator[Mention]:
        if every := EVERY.search(text):
            yield from (
                Mention(self.name, *every.span(), name, rejected=bool(every[1])) for name in self._tariff().services
            )
            return
        for found, service, refused in self._extras.described(text, self._tariff()):
            yield Mention(self.name, *found.span(), service, rejected=refused)

    def find(self, text: str) -> Iterator[Mention]:
        names = _names(self._tariff())
        words = list(WORD.finditer(text))
        for at, first in enumerate(words):
            for last in range(at, min(at + 5, len(words))):
                if re.search(r"[,.;?!]", text[first.start() : words[last].end()]):
                    break
                if service := self._service([word[0].casefold() for word in words[at : last + 1]], names):
                    yield Mention(self.name, first.start(), words[last].end(), service)

    def _service(self, words: list[str], names: dict[str, str]) -> str | None:
        written = "".join(words)
        if exact := names.get(written) or names.get("".join(map(stem, words))):
            return exact
        if len(written) < 5 or min(len(words[0]), len(words[-1])) < 3:
            return None
        # A real word is taken for a typo only inside a long name: "singed handover", but not "empress".
        if all(word in self._english for word in words) and (len(words) == 1 or len(written) < 10):
            return None
        allowed = 1 if len(written) < 8 or all(word in self._english for word in words) else 2
        return next(
            (
                s
                for name, s in names.items()
                if DamerauLevenshtein.distance(written, name, score_cutoff=allowed) <= allowed
            ),
            None,
        )
