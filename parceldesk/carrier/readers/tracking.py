"""Tracking numbers, however spaced, cased or embedded, restored to the company's own form."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import regex

from graph.values import Mention, Reader
from parceldesk.carrier.domain.tariff import Tariff

SEPARATORS = " -./_–"
LONGEST = 60
START = re.compile(r"(?<![^\W_])[^\W_]|(?<=[^\W\d_])\d|(?<=[a-z])[A-Z]")
LOOK_ALIKE = re.compile(r"(?<![\w+.,])(?:[A-Za-z]{1,4}-?\d{4,}[\w-]*|\d{7,}\w*)\b")
BEGUN = re.compile(r"\b[A-Za-z]{2,4}-?\d[\w-]*")
# What may stand between a word such as "card" and the number that it names: no new sentence, and no parcel.
NAMING = r"(?:(?![.?!] +[a-z]|track|parcel|package|shipment|where|say|said|show)\D){0,16}$"
# Not "card": a driver leaves one with the tracking number on it, and a bank card's number is masked by now.
OTHER_NUMBER = re.compile(rf"(?i)\+$|\b(?:phone|mobile|tel|cell|call me|whatsapp|account|iban|vat)\b{NAMING}")


@lru_cache(maxsize=8)
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.ASCII)


def _ends(text: str, start: int, pattern: str) -> Iterator[tuple[int, str]]:
    """Yield each end and spelling of a number that starts here, trying the pattern's own separators."""
    shape, forms = _compiled(pattern), [""]
    for at in range(start, min(len(text), start + LONGEST)):
        if text[at] in SEPARATORS:
            continue
        letters = dict.fromkeys((text[at].upper(), text[at].lower()))
        longer = (form + gap + letter for form in forms for gap in ("", *SEPARATORS) for letter in letters)
        if not (forms := [form for form in longer if shape.fullmatch(form, partial=True)][:4]):
            return
        if whole := next((form for form in forms if shape.fullmatch(form)), None):
            yield at + 1, whole


def own_form(written: str, pattern: str) -> str | None:
    if _compiled(pattern).fullmatch(written):
        return written
    return next((form for end, form in _ends(written, 0, pattern) if end == len(written)), None)


class TrackingNumbers(Reader):
    name = "tracking_number"
    stand_in = "AB123456"

    def __init__(self, tariff: Callable[[], Tariff]) -> None:
        self._tariff = tariff

    def find(self, text: str) -> Iterator[Mention]:
        if not re.search(r"\d", text):
            return
        company = self._tariff().company
        for start in (found.start() for found in START.finditer(text)):
            whole = [
                (end, form)
                for end, form in _ends(text, start, company.tracking_pattern)
                if _stands_alone(text, start, end)
            ]
            if whole:
                # An unbroken number is complete: "AB1234 5 kg" doesn't run on into the weight.
                unbroken = [(end, form) for end, form in whole if " " not in text[start:end]]
                yield Mention(self.name, start, *(unbroken or whole)[-1])
        shape = _compiled(company.tracking_pattern)
        begun = (found for found in BEGUN.finditer(text) if shape.fullmatch(found[0].upper(), partial=True))
        for found in (*LOOK_ALIKE.finditer(text), *begun):
            if not OTHER_NUMBER.search(text[: found.start()]):
                note = f"{found[0]} doesn't look like a {company.name} tracking number."
                yield Mention(self.name, *found.span(), None, note)


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Tell a number from a piece of a longer one, a phone number, or words that happen to fit a loose pattern."""
    before, written, after = text[:start], text[start:end], text[end:]
    digits = sum(map(str.isdigit, written))
    if (
        not digits
        or OTHER_NUMBER.search(before)
        or after[:1].isdigit()
        or (after[:1].isalpha() and written[-1].isalpha())
    ):
        return False
    if before[-1:].isupper() or after[:1].isupper():  # part of another carrier's code
        return False
    if " " not in written:
        return True
    runs_on = written[0].isdigit() and (re.search(r"(?<!\d)\d{1,5} $", before) or re.match(r" \d{3,}\b", after))
    wordy = sum(chunk.isalpha() and len(chunk) > 1 for chunk in written.split()) > 2 or digits * 3 < len(
        written.replace(" ", "")
    )
    return not (runs_on or wordy)
