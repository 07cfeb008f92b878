"""A parcel's three sides, in any usual unit or a mixture."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from graph.language import Language
from graph.values import Mention, Reader, Value
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.domain.units import CENTIMETRES, LENGTH_UNIT, Size
from parceldesk.carrier.readers.numbers import read_number
from parceldesk.carrier.readers.spans import Taken
from parceldesk.carrier.readers.vocabulary import load_vocabulary

SMALLER_UNIT = {"m": "cm", "ft": "in"}
SHORTEST_CM, LONG_CM, LONGEST_CM = Fraction(1, 100), 300, 600
FEW = 3  # so many metres or feet are as likely as so many centimetres or inches


class Side(NamedTuple):
    length: Fraction
    unit: str  # empty where none was written


class Sizes(Reader):
    name = "size"
    stand_in = "40x30x20 cm"

    def __init__(self, tariff: Callable[[], Tariff], language: Language) -> None:
        self._tariff, self._language, self._vocabulary = tariff, language, load_vocabulary(language.code)

    def find(self, text: str) -> Iterator[Mention]:
        taken, usual = Taken(text), self._usual_unit(text)
        multiplied = list(self._vocabulary.pattern("size.multiplied").finditer(text))
        for found in multiplied:
            if len(sides := self._sides(found[0])) > 2 and taken.take(*found.span()):
                yield self._read(found.start(), found[0], sides, usual)
        if self._vocabulary.pattern("size.any_unit").search(text):
            for found in self._vocabulary.pattern("size.cube").finditer(text):
                if taken.take(*found.span()):
                    yield self._read(found.start(), found[0], self._sides(found[0])[:1] * 3, usual)
            yield from self._listed(text, taken, usual)
        for found in multiplied:
            if taken.take(*found.span()):
                yield self._read(found.start(), found[0], self._sides(found[0]), usual)
        for found in self._vocabulary.pattern("size.unit_alone").finditer(text):
            if taken.is_free(*found.span()):
                note = self._language.plain("reading.size_three_sides")
                yield Mention(self.name, *found.span(), None, note, tentative=True)

    def settle(self, mention: Mention, words: str, held: Value | None) -> Mention:
        if held is None:
            return mention
        last = Size.parse(str(held))
        if self._vocabulary.pattern("size.unit_alone").fullmatch(words):
            size = Size(last.sides, self._vocabulary.meaning("length_unit", words))
            return self._checked(mention, str(size), size, "")
        sides = self._sides(words)
        if len(sides) == 3 and not any(side.unit for side in sides):
            return self._read(mention.start, words, sides, last.unit)
        return mention

    def _usual_unit(self, text: str) -> str:
        """Whoever weighs in kilos measures in centimetres."""
        weighed = self._vocabulary.pattern("size.weighed").search(text)
        system = self._vocabulary.meaning("weight_unit", weighed["unit"]) if weighed else ""
        return LENGTH_UNIT.get(system) or LENGTH_UNIT[self._tariff().company.weight_unit]

    def _listed(self, text: str, taken: Taken, usual: str) -> Iterator[Mention]:
        """Three numbers with nothing like "x" between them are a size only with a unit."""
        at = 0
        while found := self._vocabulary.pattern("size.listed").search(text, at):
            at = found.start() + 1
            if not taken.is_free(*found.span()) or not self._vocabulary.pattern("size.any_unit").search(found[0]):
                continue
            sides = self._sides(found[0])
            if any(side.unit for side in sides) and taken.take(*found.span()):
                at = found.end()
                yield self._read(found.start(), found[0], sides, usual)

    def _sides(self, words: str) -> list[Side]:
        sides = []
        for found in self._vocabulary.pattern("size.measure").finditer(words):
            unit = self._vocabulary.meaning("length_unit", found["unit"]) if found["unit"] else ""
            length = read_number(found["amount"], self._vocabulary) or Fraction(0)
            if found["rest"] and (smaller := SMALLER_UNIT.get(unit)):
                rest = int("".join(filter(str.isdecimal, found["rest"])))
                length, unit = length * CENTIMETRES[unit] / CENTIMETRES[smaller] + rest, smaller
            sides.append(Side(length, unit))
        return sides

    def _read(self, start: int, words: str, sides: list[Side], usual: str) -> Mention:
        mention = Mention(self.name, start, start + len(words), None)
        written = [side.unit for side in sides if side.unit]
        if len(sides) != 3:
            return replace(mention, note=self._language.plain("reading.size_three_sides"), tentative=not written)
        unit = written[-1] if written else usual
        meant = _unit_of_bare_sides(sides, unit) if written else unit
        size = _in_unit(sides, unit, meant)
        is_assumed = not written or meant != unit or (len(written) == 2 and len(set(written)) == 2)
        note = self._language.plain("reading.size_assumed", size=size) if is_assumed else ""
        return self._checked(mention, words, size, note)

    def _checked(self, mention: Mention, words: str, size: Size, note: str) -> Mention:
        scale = CENTIMETRES[size.unit]
        if min(size.sides) * scale < SHORTEST_CM or max(size.sides) * scale > LONGEST_CM:
            return replace(mention, value=None, note=self._language.plain("reading.size_absurd", words=words))
        return replace(mention, value=str(size), note=note)


def _unit_of_bare_sides(sides: list[Side], unit: str) -> str:
    """The 40 of "1m x 40 x 30" is centimetres, though the 2 of "2 x 1 x 1 m" is metres."""
    bare = max((side.length for side in sides if not side.unit), default=0)
    if unit not in SMALLER_UNIT or bare <= FEW:
        return unit
    stated = max(side.length for side in sides if side.unit == unit)
    if sides[-1].unit:  # a unit at the end usually covers every side
        is_smaller = bare * CENTIMETRES[unit] > LONG_CM and bare > 2 * stated and stated < 10
    else:
        is_smaller = bare > stated
    return SMALLER_UNIT[unit] if is_smaller else unit


def _in_unit(sides: list[Side], written: str, meant: str) -> Size:
    lengths = []
    for length, unit in sides:
        if not unit:
            unit = written if length < FEW and length.denominator > 1 else meant  # "1m x 0.5 x 40"
        lengths.append(length if unit == meant else length * CENTIMETRES[unit] / CENTIMETRES[meant])
    return Size(tuple(lengths), meant)
