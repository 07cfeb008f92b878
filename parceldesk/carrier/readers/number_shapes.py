"""Say in words what a company's tracking numbers look like."""

import re
from typing import NamedTuple

from graph.language import Language

DIGIT, LETTER, EITHER = "<digit>", "<letter>", "<either>"
CLASSES = {
    r"\d": DIGIT, "[0-9]": DIGIT, r"[\d]": DIGIT, "[A-Z]": LETTER, "[a-z]": LETTER, "[A-Za-z]": LETTER,
    "[a-zA-Z]": LETTER, "[A-Z0-9]": EITHER, "[0-9A-Z]": EITHER, r"[A-Z\d]": EITHER,
}  # fmt: skip
ATOM = re.compile(r"(\[[^]]+\]|\\[d./ -]|[\w /-])(?:\{(\d+)(?:,(\d+))?\}|(?![?*+{]))")


class Run(NamedTuple):
    symbol: str  # a class, or the character itself
    least: int
    most: int


def describe_numbers(pattern: str, language: Language) -> str:
    """Return a sentence that gives the shape, and nothing that could be taken for a real number."""
    runs, is_whole = _runs(pattern.removeprefix("^").removesuffix("$"))
    prefix, rest = "", list(runs)
    while rest and rest[0].symbol not in CLASSES.values():
        run = rest.pop(0)
        prefix += run.symbol * run.least
    if is_whole and len(rest) == 1:
        symbol, least, most = rest[0]
        count = least if least == most else language.plain("reading.count_range", least=least, most=most)
        if symbol == DIGIT:
            key = "reading.numbers_prefixed" if prefix else "reading.numbers_digits"
            return language.plain(key, prefix=prefix, count=count)
        if symbol == EITHER and not prefix:
            return language.plain("reading.numbers_characters", count=count)
    if is_whole and rest and all(run.least == run.most and run.symbol != EITHER for run in runs):
        return _mask(runs, language)
    return language.plain("reading.numbers_start" if prefix else "reading.numbers_other", prefix=prefix)


def _runs(pattern: str) -> tuple[list[Run], bool]:
    """Read as much of a pattern as is a plain sequence, and say whether that was all of it."""
    runs: list[Run] = []
    at = 0
    while "|" not in pattern and (atom := ATOM.match(pattern, at)):
        symbol = CLASSES.get(atom[1], atom[1].removeprefix("\\"))
        least, most = int(atom[2] or 1), int(atom[3] or atom[2] or 1)
        if symbol not in CLASSES.values() and (len(symbol) > 1 or least != most):
            break
        runs.append(Run(symbol, least, most))
        at = atom.end()
    return runs, at == len(pattern)


def _mask(runs: list[Run], language: Language) -> str:
    symbols = {run.symbol for run in runs}
    # A stand-in must differ from the characters that every number has.
    digit, letter = "#" if "0" in symbols else "0", "?" if "A" in symbols else "A"
    stand_ins = {DIGIT: digit, LETTER: letter}
    mask = "".join(stand_ins.get(run.symbol, run.symbol) * run.least for run in runs)
    key = "reading.numbers_mask_letters" if LETTER in symbols else "reading.numbers_mask"
    return language.plain(key, mask=mask, digit=digit, letter=letter)
