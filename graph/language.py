"""A language's whole sentences, and how it writes lists, days and money."""

import datetime
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, Self

from babel import Locale, dates, numbers

from graph.wording import escape

LOCALES = Path(__file__).with_name("locales")


class Markdown(str):
    """Text that is already worded and escaped."""


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    catalogue: Mapping[str, str]

    @classmethod
    def load(cls, code: str, *folders: Path) -> Self:
        """Read `CODE/sentences.toml` of the graph, then of each folder. A table's name prefixes its keys."""
        files = (folder / code / "sentences.toml" for folder in (LOCALES, *folders))
        return cls(code, {k: v for file in files for k, v in _flat(tomllib.loads(file.read_text("utf-8"))).items()})

    def __contains__(self, key: str) -> bool:
        return key in self.catalogue

    def plain(self, key: str, **values: object) -> str:
        return self.catalogue[key].format(**values)

    def say(self, key: str, **values: object) -> Markdown:
        """Word a sentence as Markdown, in which the values stay text."""
        return Markdown(self.plain(key, **{k: v if isinstance(v, Markdown) else escape(v) for k, v in values.items()}))

    def listing(self, items: Sequence[object], joiner: str = "and") -> str:
        words = [str(item) for item in items]
        if len(words) < 2:
            return "".join(words)
        return self.plain(f"format.{joiner}", rest=", ".join(words[:-1]), last=words[-1])

    def counted(self, key: str, count: int) -> str:
        """The key of a sentence's form for this number."""
        return f"{key}.{Locale(self.code).plural_form(count)}"

    def weekday(self, number: int) -> str:
        return str(dates.get_day_names(locale=self.code)[number])

    def time(self, clock: datetime.time) -> str:
        return dates.format_time(clock, self.catalogue["format.time"], locale=self.code)

    def day(self, day: datetime.date) -> str:
        return dates.format_date(day, self.catalogue["format.day"], self.code)

    def moment(self, moment: datetime.datetime) -> str:
        """Midnight stands for a date that was given with no time."""
        pattern = "format.short_day" if moment.time() == datetime.time.min else "format.moment"
        return dates.format_datetime(moment, self.catalogue[pattern], locale=self.code)

    def money(self, amount: Decimal, currency: str) -> str:
        """Write an amount in full: a rate may be finer than the currency's minor unit."""
        return numbers.format_currency(amount.normalize(), currency, locale=self.code, decimal_quantization=False)


def _flat(table: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in table.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
