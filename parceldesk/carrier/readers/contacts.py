"""Email addresses, and phone numbers in any national layout."""

import re
from collections.abc import Callable, Iterator

from graph.values import Mention, Reader
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.readers.numbers import without_measures
from parceldesk.carrier.readers.vocabulary import Vocabulary

EMAIL = re.compile(r"(?<![\w.%+-])\w[\w.%+'’-]{0,63}@(?:[\w-]{1,63}\.){1,6}[^\W\d_]{2,24}(?!\w)")
PHONE = re.compile(
    r"(?<![\w+$€£/@])(?<!\d[.,:-])(?>\+? ?\(?\+?\d+(?:(?:[ ./–-]| - | ?\(|\)[ .-]?)\d+(?![\w:]))*)(?![\w@])"
)
DATE = re.compile(
    r"(?<![\d./-])(?:(?:19|20)\d\d([-/. ])[01]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)?\d\d)(?![./-]?\d)"
)
SPACED_DATE = re.compile(r"[0-3]?\d [0-3]?\d (?:19|20)\d\d|(?:19|20)\d\d[01]\d[0-3]\d|\d+\.\d\d?")
FEWEST_DIGITS, MOST_DIGITS = 7, 15
NATIONAL_DIGITS = 9  # the end of a number is the same with and without its country's code


class Contacts(Reader):
    name = "contact"
    is_code = True

    def __init__(self, tariff: Callable[[], Tariff], vocabulary: Vocabulary) -> None:
        self._tariff, self._vocabulary = tariff, vocabulary

    def find(self, text: str) -> Iterator[Mention]:
        for mention in self._contacts(text):
            if not self._is_own(mention):
                yield mention

    def _contacts(self, text: str) -> Iterator[Mention]:
        if "@" in text:
            for found in EMAIL.finditer(text):
                yield Mention(self.name, *found.span(), found[0].replace("’", "'"))
        undated = DATE.sub(lambda date: "\n" * len(date[0]), without_measures(text, self._vocabulary))
        for found in PHONE.finditer(undated):
            written = found[0].lstrip()
            digits = re.sub(r"\(0\)|\D", "", written)  # the zero of "+44 (0)20" isn't dialled
            if FEWEST_DIGITS <= len(digits) <= MOST_DIGITS and not SPACED_DATE.fullmatch(written):
                number = f"+{digits}" if "+" in written else re.sub(r"\D", "", written)
                yield Mention(self.name, found.end() - len(written), found.end(), number, tentative=True)

    def _is_own(self, mention: Mention) -> bool:
        return any(_key(own) == _key(mention) for own in self._contacts(self._tariff().company.contact))


def _key(mention: Mention) -> str:
    value = str(mention.value).casefold()
    return value if "@" in value else value[-NATIONAL_DIGITS:]
