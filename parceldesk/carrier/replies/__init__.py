"""Reply templates, one a tool. Every value is escaped, so that data can't turn into Markdown."""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from babel.numbers import format_currency
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from graph.wording import escape, listing
from parceldesk.carrier.readers.days import spell_day


def money(amount: Decimal, currency: str) -> str:
    """Write an amount in full: a rate may be finer than the currency's minor unit."""
    return format_currency(amount.normalize(), currency, locale="en", decimal_quantization=False)


def spell_time(time: datetime) -> str:
    """Midnight stands for a date that was given with no time."""
    return f"{time.day} {time:%b}, {time:%H:%M}".removesuffix(", 00:00")


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    undefined=StrictUndefined,
    finalize=escape,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {"money": money, "day": spell_day, "time": spell_time, "listing": listing}


def template(name: str) -> Callable[[object], str]:
    loaded = TEMPLATES.get_template(f"{name}.md.jinja")
    return lambda result: loaded.render(vars(result)).strip()
