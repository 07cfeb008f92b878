"""Weights and sizes in any usual unit: in digits, words, fractions and decimal commas."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from text_to_num import alpha2digit

from graph.values import Mention, Reader, Value
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.domain.units import CENTIMETRES, LENGTH_UNIT, Size, Weight

WEIGHT_UNITS = {
    "kg": r"kgs?|k[iy]l+o(?:s|e?s?\s?gr\w*)?|kgr|kgm",
    "lb": r"lbs?|ibs|po?u?nds?|puonds?|libras?",
    "oz": r"ozs?|ounces?",
    "g": r"g|gr|grs|gms?|gramm?e?s?",
    "st": r"stones?",
    "t": r"tonnes?|metric tons?",
}
LENGTH_UNITS = {
    "cm": r"cms?|centimet\w+",
    "mm": r"mm|millimet\w+",
    "m": r"m|met(?:er|re)s?",
    "in": r"inch(?:es)?|ins|in(?! +(?!and\b|from\b|to\b|box\b|by\b|x\b|at\b|with\b|weigh)[^\W\d])|\"|''|”|″",
    "ft": r"ft|feet|foot",
}
SMALLER_UNIT = {"lb": "oz", "kg": "g", "st": "lb"}
SMALLEST = Fraction(1, 10_000)
PARTS = {"half": 2, "third": 3, "quarter": 4}

NUMERAL = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|fou?r|fif|six|seven|eigh|nine)ty|hundred|thousand)"
)
IN_WORDS = rf"{NUMERAL}(?:(?:[ -]|(?<=dred) and |(?<=sand) and | point ){NUMERAL})*\b"
IN_DIGITS = r"[1-9]\d? \d00\b|\d+(?:[.,]\d+)*|[.,]\d+"
FRACTION = r"(?:\d/[1-9]\d?|[¼-¾⅐-⅞]|(?:(?:an?|one|two|three|\d)[ -])?(?:half|third|quarter)s?)"
NUMBER = rf"(?:(?:{IN_DIGITS}|{IN_WORDS})(?:[ -]?(?:and[ -]|& |n )?{FRACTION})?|{FRACTION}|an? dozen)"
EDGE = r"(?<![\w$€£/])(?<!\d[.,](?=\d))(?<!\w(?=[.,]\d))"


def _any(units: dict[str, str]) -> str:
    return rf"(?:{'|'.join(units.values())})(?![^\W\d_x]|x[a-z])"


WEIGHT_UNIT, SIDE_UNIT = _any(WEIGHT_UNITS), _any(LENGTH_UNITS)
WEIGHT = re.compile(
    rf"{EDGE}(?:(?P<amount>{FRACTION}|{NUMBER})(?: (?:of )?an?)?(?:[ -]?ish)?[ -]?|an? (?=\w\w\w))"
    rf"(?P<unit>{WEIGHT_UNIT})"
    r"(?: and (?P<more>an? half|an? quarter)"
    rf"|[ ,]*(?:and )?(?P<small>{NUMBER}) ?(?P<small_unit>{WEIGHT_UNIT})"  # 2 lb 4 oz
    r"|(?<=[os]) (?P<grams>\d[05]0)(?= *(?:$|[,.?!]|from|to)))?",  # 2 kilos 500
    re.IGNORECASE,
)
UNIT_ALONE = re.compile(rf"(?<!\w)(?<!not )(?<!not in )(?=\w\w){WEIGHT_UNIT}", re.IGNORECASE)
BARE_NUMBER = re.compile(rf"{EDGE}(?P<amount>{NUMBER})(?:ish)?(?![\w/%:$€£]|[.,]\d)", re.IGNORECASE)
SIDE = (
    rf"(?:(?:length|width|height|depth|[lwhd])(?: is|:|=)? ?)?({NUMBER}) ?({SIDE_UNIT})?\.?"
    r"(?: ?\(?(?:long|wide|high|tall|deep|thick|length|width|height|[lwhd])\b\)?)?"
)
BY = r"(?: ?[x×*] ?| by |,? and |, ?| )"
SIZE = re.compile(rf"{EDGE}{SIDE}{BY}{SIDE}{BY}{SIDE}(?!\d)", re.IGNORECASE)
CUBE = re.compile(
    rf"(?i){EDGE}({NUMBER})[ -]?({SIDE_UNIT}) (?:cubed?|(?:on )?(?:each|every|a|per|all) (?:side|way)s?)\b"
)

MONEY_BEFORE = re.compile(
    r"(?i)\b(?:worth|valued?|paid|pay|spent|budget|charged|fee|refund)\b(?: (?:at|of|is|me|about|around|over|maybe))* $"
)
WEIGHS = re.compile(
    r"(?i)\b(?:weigh\w*|wt|scales? (?:says?|shows?|reads?))\W+"
    r"(?:(?:is|of|in|at|about|around|roughly|approx\w*|maybe|like|just)\W+)*$"
)
COUNTED = re.compile(  # a noun follows, as in "3 sweaters"
    r"(?i) ?(?!(?:i|or|and|maybe|roughly|exactly|approx\w*|please|pls|thanks|total|in|with|from|to|then|instead|not"
    r"|actually|now|give|sorry|max|on|all|but|if|it|its)\b)[^\W\d_]"
)
CORRECTED_TO = re.compile(
    r"(?i)\b(?:it['’]?s|it|is|was|be|that|to|for|about|around|meant?|say|try|actually|sorry|no|just|only|like|and|or|nearer)\W+$"
)
SEVERAL = re.compile(
    r"(?i)\b(?:[2-9]|two|three|four|five|six) (?:x |(?:\S+ ){0,2}?(?:parcels|packages|boxes|cartons)\b)"
)


def _is_bare_weight(found: re.Match[str], *, expected: bool, held: bool) -> bool:
    """Values that were already read are blanked with underscores."""
    before, number, after = found.string[: found.start()], found[0], found.string[found.end() :]
    if WEIGHS.search(before):
        return True
    is_pronoun = number.lower() in ("one", "half", "third") and re.search(r"\w", before)
    if (
        is_pronoun
        or COUNTED.match(after)
        or MONEY_BEFORE.search(before)
        or re.search(r"(?i)(?:\b(?:not|of|in|into|at|by) |-)$", before)
    ):
        return False
    # "Paris to Rome, 14, price?", but not a postcode, nor the 2 of "Paris 2 Rome"
    is_short = len(re.split("[.,]", number)[0]) <= 2 and not (number == "2" and after.startswith(" _"))
    by_the_route = re.search(r"(?:_,?|\bfor) $", before) and re.match(r" ?(?:$|[,.?]|(?:from |to )?_)", after)
    corrects = held and (CORRECTED_TO.search(before) or re.match(r",? not \d", after) or not re.search(r"\w", before))
    return expected or bool(corrects or (is_short and by_the_route))


def read_number(written: str) -> Fraction | None:
    """Return a number's value, or None where it is malformed."""
    written = written.lower()
    if "dozen" in written:
        return Fraction(12)
    part = Fraction(0)
    if found := re.search(rf"(?:[ -]?(?:and[ -]|& |n ))?({FRACTION})$", written):
        written, part = written[: found.start()].strip(" -"), _fraction(found[1])
    if re.search("[a-z]", written):
        written = alpha2digit(written.replace("fourty", "forty"), "en", 0)
    elif re.fullmatch(r"[1-9]\d{0,2}(?:[, ]\d{3})+(?:\.\d+)?", written):
        written = re.sub("[, ]", "", written)
    try:
        return Fraction(written.replace(",", ".") or 0) + part if len(written) < 16 else None
    except ValueError:
        return None


def _fraction(written: str) -> Fraction:
    if len(written) == 1:
        return Fraction(unicodedata.numeric(written)).limit_denominator(10)
    if "/" in written:
        return Fraction(written)
    *count, part = re.split("[ -]", written)
    times = alpha2digit(count[0], "en", 0) if count else ""
    return Fraction(int(times) if times.isdigit() else 1, PARTS[part.removesuffix("s")])


def _unit(written: str, units: dict[str, str]) -> str:
    return next(unit for unit, spellings in units.items() if re.fullmatch(spellings, written, re.IGNORECASE))


def _weight(found: re.Match[str]) -> tuple[Weight, int]:
    """Return the weight that a match gives, and where it ends."""
    written, unit = found["amount"] or "1", _unit(found["unit"], WEIGHT_UNITS)
    amount = read_number(written) or Fraction(0)
    if found["small"] and _unit(found["small_unit"], WEIGHT_UNITS) == SMALLER_UNIT.get(unit):
        rest = Weight(read_number(found["small"]) or Fraction(0), SMALLER_UNIT[unit])
        exact = "lb" if unit == "st" else unit  # a pound is no neat part of a stone
        return Weight(Weight(amount, unit).to(exact) + rest.to(exact), exact), found.end()
    if found["grams"] and unit == "kg":
        return Weight(amount + Fraction(found["grams"]) / 1000, unit), found.end()
    if found["more"]:
        return Weight(amount + _fraction(found["more"].lower()), unit), found.end()
    # No parcel weighs 1,250 kg or 1.250 g: the mark is the other kind.
    if re.fullmatch(r"[1-9]\d?[.,]\d{3}", written):
        amount = (
            Fraction(re.sub("[.,]", "", written)) / (1000 if unit == "kg" else 1) if unit in ("kg", "g") else amount
        )
    return Weight(amount, unit), found.end("unit")


class Weights(Reader):
    name = "weight"
    stand_in = "5 kg"

    def __init__(self, tariff: Callable[[], Tariff]) -> None:
        self._tariff = tariff

    def find(self, text: str) -> Iterator[Mention]:
        at = 0
        while found := WEIGHT.search(text, at):
            weight, at = _weight(found)
            before = text[: found.start()]
            if found["unit"].lower().startswith("p") and MONEY_BEFORE.search(before):
                continue
            if weight.amount < SMALLEST or re.search(r"(?:^|\s)[-−]$", before):
                yield Mention(self.name, found.start(), at, None, "A weight must be a number above zero.")
            else:
                note = "Prices are for one parcel." if SEVERAL.search(text) else ""
                yield Mention(self.name, found.start(), at, str(weight), note, weak=not found["amount"])

    def guess(self, text: str, *, expected: bool, held: Value | None = None) -> Iterator[Mention]:
        # A corrected number keeps the unit that the customer was using.
        unit = Weight.parse(str(held)).unit if held else self._tariff().company.weight_unit
        named = UNIT_ALONE.search(text)
        if named and held and not BARE_NUMBER.search(text):  # "I meant pounds"
            corrected = Weight(Weight.parse(str(held)).amount, _unit(named[0], WEIGHT_UNITS))
            yield Mention(self.name, *named.span(), str(corrected))
        for found in BARE_NUMBER.finditer(text):
            if _is_bare_weight(found, expected=expected or bool(named and not held), held=bool(held)) and (
                amount := read_number(found["amount"])
            ):
                weight = Weight(amount, _unit(named[0], WEIGHT_UNITS) if named else unit)
                yield Mention(self.name, *found.span(), str(weight), f"I took {found[0]} to mean {weight}.")


class Sizes(Reader):
    name = "size"
    stand_in = "40x30x20 cm"

    def __init__(self, tariff: Callable[[], Tariff]) -> None:
        self._tariff = tariff

    def find(self, text: str) -> Iterator[Mention]:
        for cube in CUBE.finditer(text):
            if side := read_number(cube[1]):
                yield Mention(self.name, *cube.span(), str(Size((side,) * 3, _unit(cube[2], LENGTH_UNITS))))
        at = 0
        while found := SIZE.search(text, at):
            sides = [side for side in map(read_number, found.groups()[::2]) if side]
            units = [written and _unit(written, LENGTH_UNITS) for written in found.groups()[1::2]]
            if len(sides) < 3 or not (any(units) or len(re.findall(r"(?i)[x×*]|by", found[0])) > 1):
                at = found.start() + 1
                continue
            unit = next(filter(None, reversed(units)), None)
            note = ""
            if not unit:
                # Whoever weighs in kilos measures in centimetres.
                weighed = WEIGHT.search(text)
                system = _unit(weighed["unit"], WEIGHT_UNITS) if weighed else ""
                unit = LENGTH_UNIT.get(system) or LENGTH_UNIT[self._tariff().company.weight_unit]
                note = _assumed(unit)
            scaled = tuple(
                side * CENTIMETRES[own or unit] / CENTIMETRES[unit] for side, own in zip(sides, units, strict=True)
            )
            at = found.start() + len(found[0].rstrip(" ."))
            yield Mention(self.name, found.start(), at, str(Size(scaled, unit)), note)

    def guess(self, text: str, *, expected: bool, held: Value | None = None) -> Iterator[Mention]:
        if held and (named := re.search(r"(?i)\b(?<!not )(?:cms?|centimet\w+|inches|mm)\b", text)):  # "I meant cm"
            yield Mention(
                self.name, *named.span(), str(Size(Size.parse(str(held)).sides, _unit(named[0], LENGTH_UNITS)))
            )

    def following(self, mention: Mention, held: Value) -> Mention:
        if not mention.note:
            return mention
        size = Size(Size.parse(str(mention.value)).sides, Size.parse(str(held)).unit)
        return replace(mention, value=str(size), note=_assumed(size.unit))


def _assumed(unit: str) -> str:
    return f"I took the size to be in {'inches' if unit == 'in' else unit}."
