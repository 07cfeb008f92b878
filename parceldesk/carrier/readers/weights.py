"""Weights in any usual unit, and the bare numbers that could be one."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from graph.language import Language
from graph.values import Mention, Reader, Value
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.domain.units import KILOGRAMS, Weight
from parceldesk.carrier.readers.numbers import read_number
from parceldesk.carrier.readers.spans import Taken
from parceldesk.carrier.readers.vocabulary import load_vocabulary

SMALLER_UNIT = {"lb": "oz", "kg": "g", "st": "lb"}
SMALLEST = Fraction(1, 10_000)
EITHER_MARK = re.compile(r"([1-9]\d{0,2})[.,](\d{3})")  # thousands to some, decimals to others
STANDARD = re.compile(rf"(?:[1-9]\d{{0,14}}|0(?=\.))(?:\.\d{{0,7}}[1-9])? (?:{'|'.join(KILOGRAMS)})")
MINUS = re.compile(r"(?<![^\s(])[-−]")


class Weights(Reader):
    name = "weight"
    stand_in = "5 kg"

    def __init__(self, tariff: Callable[[], Tariff], language: Language) -> None:
        self._tariff, self._language, self._vocabulary = tariff, language, load_vocabulary(language.code)

    def find(self, text: str) -> Iterator[Mention]:
        taken = Taken(text)
        if self._vocabulary.pattern("weight.unit").search(text):
            yield from taken.claim(self._ranges(text))
            yield from taken.claim(self._with_units(text))
        unit = self._tariff().company.weight_unit
        for found in self._vocabulary.pattern("weight.bare").finditer(text):
            if taken.is_free(*found.span()):
                yield self._bare(found, unit)
        for found in self._vocabulary.pattern("weight.unit_alone").finditer(text):
            if taken.is_free(*found.span()):
                note = self._language.plain("reading.weight_no_number")
                yield Mention(self.name, *found.span(), None, note, tentative=True)

    def parse(self, proposed: object) -> Value:
        """A value of our own, such as "1.125 lb", is not ambiguous as a customer's would be."""
        if isinstance(proposed, str) and STANDARD.fullmatch(proposed):
            return proposed
        return super().parse(proposed)

    def settle(self, mention: Mention, words: str, held: Value | None) -> Mention:
        if held is None:
            return mention
        last = Weight.parse(str(held))
        if self._vocabulary.pattern("weight.unit_alone").fullmatch(words):
            return replace(mention, value=str(Weight(last.amount, self._unit(words))), note="")
        is_negative = mention.note == self._language.plain("reading.weight_not_positive")  # the words lack the sign
        if not is_negative and (found := self._vocabulary.pattern("weight.bare").fullmatch(words)):
            again = self._bare(found, last.unit)
            return replace(mention, value=again.value, note=again.note)
        return mention

    def add(self, value: Value, other: Value, times: int) -> Value | None:
        first, second = Weight.parse(str(value)), Weight.parse(str(other))
        unit = _exact_unit(first.unit)
        total = first.to(unit) + times * second.to(unit)
        return str(Weight(total, unit)) if total >= SMALLEST else None

    def _unit(self, written: str) -> str:
        return self._vocabulary.meaning("weight_unit", written)

    def _ranges(self, text: str) -> Iterator[Mention]:
        for found in self._vocabulary.pattern("weight.range").finditer(text):
            least, most = read_number(found["low"], self._vocabulary), read_number(found["high"], self._vocabulary)
            if not least or not most:
                continue
            low = Weight(least, self._unit(found["low_unit"] or found["unit"]))
            high = Weight(most, self._unit(found["unit"]))
            if low.to(high.unit) < high.amount:
                note = self._language.plain("reading.weight_range", low=low, high=high)
                yield Mention(self.name, *found.span(), None, note, tentative=self._is_doubtful(found[0]))

    def _with_units(self, text: str) -> Iterator[Mention]:
        at = 0
        while found := self._vocabulary.pattern("weight.amount").search(text, at):
            mention = self._read(found, self._unit(found["unit"]))
            if mention.value is not None and (whole := self._with_rest(Weight.parse(str(mention.value)), found)):
                mention = replace(mention, value=str(whole[0]), end=whole[1])
            at = mention.end
            yield replace(mention, tentative=not found["amount"] or self._is_doubtful(text[found.start() : at]))

    def _is_doubtful(self, words: str) -> bool:
        return bool(self._vocabulary.pattern("weight.doubtful").fullmatch(words))

    def _bare(self, found: re.Match[str], unit: str) -> Mention:
        mention = self._read(found, unit)
        note = mention.note or self._language.plain("reading.weight_assumed", words=found[0], weight=mention.value)
        return Mention(self.name, mention.start, mention.end, mention.value, note, tentative=True)

    def _read(self, found: re.Match[str], unit: str) -> Mention:
        written = found["amount"] or "1"
        amount = read_number(written, self._vocabulary)
        if marked := EITHER_MARK.fullmatch(written):
            amount = Fraction(int(marked[1] + marked[2]))
        if amount is None:
            note = self._language.plain("reading.weight_unreadable", words=found[0])
        elif amount < SMALLEST or (found.start() and MINUS.match(found.string, found.start() - 1)):
            note = self._language.plain("reading.weight_not_positive")
        elif marked and unit != "g":  # nobody weighs a parcel to a thousandth of a gram
            low, high = Weight(amount / 1000, unit), Weight(amount, unit)
            note = self._language.plain("reading.weight_ambiguous", words=found[0], low=low, high=high)
        else:
            return Mention(self.name, *found.span(), str(Weight(amount, unit)))
        return Mention(self.name, *found.span(), None, note)

    def _with_rest(self, weight: Weight, found: re.Match[str]) -> tuple[Weight, int] | None:
        """Read on through "and a half", "4 oz" or the 500 of "2kg500". Return the whole weight and its end."""
        text, at = found.string, found.end()
        if more := self._vocabulary.pattern("weight.more").match(text, at):
            fraction = read_number(more["fraction"], self._vocabulary) or 0
            return Weight(weight.amount + fraction, weight.unit), more.end()
        smaller = SMALLER_UNIT.get(weight.unit)
        if not smaller or weight.amount.denominator > 1:
            return None
        if rest := self._vocabulary.pattern("weight.smaller").match(text, at):
            amount = read_number(rest["amount"], self._vocabulary) if self._unit(rest["unit"]) == smaller else None
        elif rest := self._vocabulary.pattern("weight.rest").match(text, at):
            amount = _unnamed_rest(rest, smaller)
        else:
            return None
        if not amount or Weight(amount, smaller).to(weight.unit) >= 1:
            return None
        unit = _exact_unit(weight.unit)
        return Weight(weight.to(unit) + Weight(amount, smaller).to(unit), unit), rest.end()


def _unnamed_rest(rest: re.Match[str], unit: str) -> Fraction | None:
    if unit != "g":
        return Fraction(int(rest["glued"] or rest["apart"]))
    if rest["glued"]:
        return Fraction(int(rest["glued"].ljust(3, "0")))  # "2kg5" is two and a half
    return Fraction(int(rest["apart"])) if len(rest["apart"]) == 3 else None


def _exact_unit(unit: str) -> str:
    """A pound is no neat part of a stone."""
    return "lb" if unit == "st" else unit
