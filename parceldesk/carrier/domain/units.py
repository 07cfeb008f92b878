"""Weights and sizes, converted exactly."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import prod
from typing import Self

POUND = Fraction("0.45359237")
INCH = Fraction("2.54")
KILOGRAMS = {
    "kg": Fraction(1),
    "g": Fraction(1, 1000),
    "t": Fraction(1000),
    "lb": POUND,
    "oz": POUND / 16,
    "st": POUND * 14,
}
CENTIMETRES = {"cm": Fraction(1), "mm": Fraction(1, 10), "m": Fraction(100), "in": INCH, "ft": INCH * 12}
LENGTH_UNIT = {"kg": "cm", "lb": "in"}


def spell(number: Fraction, places: int = 8) -> str:
    """Write a number in plain decimals, with no trailing zeros."""
    rounded = round(number, places)
    return f"{(Decimal(rounded.numerator) / rounded.denominator).normalize():f}"


@dataclass(frozen=True)
class Weight:
    amount: Fraction
    unit: str

    @classmethod
    def parse(cls, text: str) -> Self:
        amount, unit = text.split()
        return cls(Fraction(amount), unit)

    def to(self, unit: str) -> Fraction:
        return self.amount * KILOGRAMS[self.unit] / KILOGRAMS[unit]

    def __str__(self) -> str:
        return f"{spell(self.amount)} {self.unit}"


@dataclass(frozen=True)
class Size:
    sides: tuple[Fraction, ...]
    unit: str

    @classmethod
    def parse(cls, text: str) -> Self:
        sides, unit = text.split()
        return cls(tuple(map(Fraction, sides.split("x"))), unit)

    def volume(self, unit: str) -> Fraction:
        return prod((side * CENTIMETRES[self.unit] / CENTIMETRES[unit] for side in self.sides), start=Fraction(1))

    def __str__(self) -> str:
        return f"{'x'.join(map(spell, self.sides))} {self.unit}"
