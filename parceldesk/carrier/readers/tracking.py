"""Tracking numbers, however spaced, cased or embedded, restored to the company's own form."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import regex

from graph.language import Language
from graph.values import Mention, Reader
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.readers.number_shapes import describe_numbers
from parceldesk.carrier.readers.numbers import without_measures
from parceldesk.carrier.readers.spans import Taken
from parceldesk.carrier.readers.vocabulary import load_vocabulary

SEPARATORS = " -./_–"
LONGEST = 60
SLIP = 2  # so many characters too many are a typing mistake, and more are a barcode's routing
FEWEST_DIGITS = 5
START = re.compile(r"(?<![^\W_])[^\W_]|(?<=[^\W\d_])\d|(?<=[a-z])[A-Z]")
LETTER = re.compile(r"[A-Za-z]")
LONG_DIGITS = re.compile(r"(?<!\w)\d(?: ?\d){19,}(?!\w)")
CODE = re.compile(
    r"""(?<![\w+$€£@])(?<!\d[.,])(?P<prefix>[A-Za-z]{2,4}\ )?
    (?P<code>
        (?>(?=[A-Za-z-]{0,12}\d)[A-Za-z\d]+(?:-[A-Za-z\d]+)*)
        (?:\ \d{3,}\b(?![.,]\d) | \ (?=[A-Z]{0,3}\d)[A-Z\d]{2,4}(?=\ \d\d) | (?<=\d{3})\ \d\d\b(?![.,:]\d|\ ?\w))*
        (?:(?<=\d{9})\ [A-Z]{2}\b)?  # a postal number's country
    )(?![\w@]|[.,]\d)""",
    re.VERBOSE,
)
SIZE_OR_DATE = re.compile(r"(?i)\d+x\d+x\d+[a-z]*|20\d\d-\d\d?-\d\d?|\d\d?-\d\d?-(?:20)?\d\d")


@lru_cache(maxsize=8)
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.ASCII)


@lru_cache(maxsize=8)
def _gaps(pattern: str) -> tuple[str, ...]:
    """Return the separators that a pattern may have of its own."""
    plain = re.sub(r"0-9|1-9|A-Z|a-z", "", pattern)
    if re.search(r"\\[sSWDw]|\[\^|(?<!\\)\.", plain):
        return ("", *SEPARATORS)
    return ("", *(gap for gap in SEPARATORS if gap in plain))


@lru_cache(maxsize=8)
def _needs_letters(pattern: str) -> bool:
    return not any(_compiled(pattern).fullmatch("1" * length) for length in range(1, LONGEST))


@lru_cache(maxsize=16_384)
def _extended(forms: tuple[str, ...], character: str, pattern: str) -> tuple[tuple[str, ...], str]:
    """Return the spellings that can still become a number after one more character, and any that is one."""
    shape, longer, whole = _compiled(pattern), [], ""
    for form in forms:
        for gap in _gaps(pattern):
            for cased in dict.fromkeys((character.upper(), character.lower())):
                if found := shape.fullmatch(form + gap + cased, partial=True):
                    longer.append(form + gap + cased)
                    if not whole and not found.partial:
                        whole = longer[-1]
    return tuple(longer[:4]), whole


def _ends(text: str, start: int, pattern: str) -> Iterator[tuple[int, str]]:
    """Yield each end and spelling of a number that starts here, trying the pattern's own separators."""
    forms: tuple[str, ...] = ("",)
    for at in range(start, min(len(text), start + LONGEST)):
        if text[at] in SEPARATORS:
            continue
        forms, whole = _extended(forms, text[at], pattern)
        if not forms:
            return
        if whole:
            yield at + 1, whole


def own_form(written: str, pattern: str) -> str | None:
    if _compiled(pattern).fullmatch(written):
        return written
    return next((form for end, form in _ends(written, 0, pattern) if end == len(written)), None)


class TrackingNumbers(Reader):
    name = "tracking_number"
    is_code = True

    def __init__(self, tariff: Callable[[], Tariff], language: Language) -> None:
        self._tariff, self._language = tariff, language
        self._vocabulary = load_vocabulary(language.code)

    def find(self, text: str) -> Iterator[Mention]:
        if not re.search(r"\d", text):
            return
        taken, pattern = Taken(text), self._tariff().company.tracking_pattern
        yield from taken.claim(self._whole(text, pattern))
        yield from taken.claim(self._anchored(text, pattern))
        yield from taken.claim(self._tails(text, pattern))
        for mention in self._look_alikes(without_measures(text, self._vocabulary), pattern):
            margin = 2 if mention.tentative else 0  # digits right beside one of ours are its routing
            if taken.is_free(max(0, mention.start - margin), mention.end + margin):
                yield mention

    def _whole(self, text: str, pattern: str) -> Iterator[Mention]:
        read_to = 0
        for found in START.finditer(text):
            if (start := found.start()) < read_to:
                continue
            whole = [(end, form) for end, form in _ends(text, start, pattern) if _stands_alone(text, start, end)]
            if whole:
                # An unbroken number is complete: "AB1234 5 kg" doesn't run on into the weight.
                unbroken = [(end, form) for end, form in whole if " " not in text[start:end]]
                read_to, number = (unbroken or whole)[-1]
                yield Mention(self.name, start, read_to, number)

    def _anchored(self, text: str, pattern: str) -> Iterator[Mention]:
        """Find a number inside a barcode by its letters."""
        if not _needs_letters(pattern):
            return
        for first in re.finditer(r"[A-Za-z\d]", text):
            ends = list(_ends(text, first.start(), pattern))
            # Where the length may vary, nothing says where the number stops.
            if len(ends) == 1 and _is_in_barcode(text, first.start(), *ends[0], pattern):
                end, number = ends[0]
                note = self._language.plain("reading.number_in_barcode", number=number)
                yield Mention(self.name, first.start(), end, number, note)

    def _tails(self, text: str, pattern: str) -> Iterator[Mention]:
        for found in LONG_DIGITS.finditer(text):
            digits = found[0].replace(" ", "")[-LONGEST:]
            for start in range(len(digits)):
                if number := own_form(digits[start:], pattern):
                    note = self._language.plain("reading.number_in_barcode", number=number)
                    yield Mention(self.name, *found.span(), number, note, tentative=True)
                    break

    def _look_alikes(self, text: str, pattern: str) -> Iterator[Mention]:
        for found in CODE.finditer(text):
            is_prefixed = found["prefix"] and _begins_like_ours(found[0], pattern)
            start = found.start() if is_prefixed else found.start("code")
            words = text[start : found.end()]
            is_long = sum(map(str.isdigit, words)) >= FEWEST_DIGITS and not SIZE_OR_DATE.fullmatch(words)
            if is_long or _begins_like_ours(words, pattern):
                not_ours = self._language.plain(
                    "reading.number_not_ours", words=words, company=self._tariff().company.name
                )
                note = f"{not_ours} {describe_numbers(pattern, self._language)}"
                yield Mention(self.name, start, found.end(), None, note, tentative=not LETTER.search(words))


def _begins_like_ours(words: str, pattern: str) -> bool:
    begun = re.match(r"([A-Za-z]{2,4})[ -]?\d", words)
    if not begun or not _compiled(pattern).fullmatch(begun[1].upper(), partial=True):
        return False
    # Where any letters will do, "to 5" and "LS1" are no beginning.
    takes_any = _compiled(pattern).fullmatch("Q" * len(begun[1]), partial=True)
    return not takes_any or (begun[1].isupper() and sum(map(str.isdigit, words)) >= FEWEST_DIGITS)


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Tell a number from a piece of a longer one, or from words that happen to fit a loose pattern."""
    if text[end : end + 1].isdigit():
        return False
    before, written, after = text[max(0, start - LONGEST) : start], text[start:end], text[end : end + LONGEST]
    if before[-1:].isupper() or after[:1].isupper() or before.endswith("+"):  # another carrier's code, or a phone
        return False
    if after[:1].isalpha() and written[-1].isalpha():
        return False
    if written[0].isdigit() and (re.search(r"\d-\Z", before[-2:]) or re.match(r"-\d", after)):  # an order's number
        return False
    if " " in written and _runs_on(before, written, after):
        return False
    digits, groups = sum(map(str.isdigit, written)), written.split()
    if len(groups) == 1:
        return digits > 0
    words = sum(group.isalpha() and len(group) > 1 for group in groups)
    return words <= 2 and digits * 3 >= len("".join(groups))


def _runs_on(before: str, written: str, after: str) -> bool:
    """Say whether a spaced number is only some of the digits there, or has borrowed its last from the next words."""
    if written[0].isdigit() and (re.search(r"(?<!\d)\d{1,5} \Z", before[-7:]) or re.match(r" \d{3,}\b", after)):
        return True
    if re.search(r"\d \d+\Z", written) and re.match(r" \d\d?(?! ?\w|[.,/:]\d)", after):
        return True
    return bool(re.fullmatch(r"\D*\d{5,} \d\d?", written) and re.match(r" ?[^\W\d]|[.,]\d", after))


def _is_in_barcode(text: str, start: int, end: int, number: str, pattern: str) -> bool:
    shape = _compiled(pattern)
    if shape.fullmatch(LETTER.sub("0", number)) or not any(map(str.isdigit, number)):
        return False
    before = _run(r"[A-Za-z\d]*(?: \d+)*", text[max(0, start - LONGEST) : start][::-1])
    after = _run(r"[A-Z\d]*(?: \d+\b)*", text[end : end + LONGEST])
    if len(before + after) <= SLIP:
        return False
    # The next group's digits must not make up for one that was left out.
    groups = text[start:end].split()
    if len(groups) > 1 and (not before or max(map(len, groups)) > FEWEST_DIGITS):
        return False
    extra_digits = []
    if number[0].isdigit():
        extra_digits.append(_run(r"\d*", before))
    if number[-1].isdigit():
        extra_digits.append(_run(r"\d*(?: \d+)*" if len(groups) > 1 else r"\d*", text[end : end + LONGEST]))
    # Letters that could be any letters don't show where in a run of digits a number stops.
    if extra_digits and shape.fullmatch(LETTER.sub("Q", number)):
        return False
    return not any(0 < len(digits) <= SLIP for digits in extra_digits)


def _run(pattern: str, text: str) -> str:
    found = re.match(pattern, text)
    return found[0].replace(" ", "") if found else ""
