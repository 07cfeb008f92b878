"""Read a rate card as carriers publish it: weight steps down the side, zones along the top, and notes around."""

import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from babel.numbers import is_currency

from parceldesk.carrier.domain.company import Company
from parceldesk.carrier.domain.tariff import WeightStep
from parceldesk.carrier.domain.units import Weight
from parceldesk.carrier.files.tables import AMOUNT, Row, Table, key
from parceldesk.errors import OperatorError

UNITS = {"kg": r"kgs?|kilo\w*", "g": r"g|gr|grams?", "lb": r"lbs?|pounds?", "oz": r"oz|ounces?"}
UNIT = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(f'(?P<{unit}>{names})' for unit, names in UNITS.items())})\b")
STEP = re.compile(
    r"(?i)(?:up to|not over|max\.?|≤|<=|[\d.,]+ ?[a-z]{0,3} ?(?:-|–|to))? ?(?P<limit>\d[\d.,]*) ?"
    rf"(?:{'|'.join(UNITS.values())})?\.?"
)
A_WEIGHT = "a weight, such as 2, 2 kg, up to 2 kg or 1-2 kg"
NAME_THE_RANGE = 'mend it, or name the grid (sheet, range) under [rate_card] in company.toml, as range = "A3:J40"'
Lines = Sequence[tuple[int, list[str]]]


def zone_key(name: str) -> str:
    return key(name.removesuffix(".0")).removeprefix("zones").removeprefix("zone").lstrip("0") or "0"


def read_rate_card(folder: Path, company: Company) -> dict[str, tuple[WeightStep, ...]]:
    """Return each zone's steps, the lightest first."""
    where = company.rate_card
    path = folder / where.file if where.file else Table.named(folder, "rates", ["weight", "one a zone"]).path
    table = Table(path, (), sheet=where.sheet)
    lines = _grid(table, where.range)
    first = next((n for n, (_, cells) in enumerate(lines) if _is_step(cells)), 0)
    if not first:
        raise OperatorError(f"{path} has no row of zones above rows that each start with {A_WEIGHT}; {NAME_THE_RANGE}.")
    line, header = lines[first - 1]
    unit = _read_headings(table, lines[:first], company.currency) or company.weight_unit
    columns = _zone_columns(Row(table, line, {}), header)
    rows = _step_rows(table, lines[first:], header)
    # A column with no price in it is for remarks.
    columns = {z: c for z, c in columns.items() if any(AMOUNT.fullmatch(row.optional(c)) for row in rows)}
    card: dict[str, list[WeightStep]] = {zone: [] for zone in columns}
    limits: list[Weight] = []
    for row in rows:
        limit = Weight(Fraction(row.number("weight")), _unit(row.text("step")) or unit)
        if limit.to("kg") <= (limits[-1].to("kg") if limits else 0):
            raise row.fault(f"{limit} is no heavier than the step before it; {NAME_THE_RANGE}")
        for zone, column in columns.items():
            if row.is_blank(column):  # the zone ends here
                continue
            if len(card[zone]) < len(limits):
                raise row.fault(f"{column} has no price for {limits[len(card[zone])]}, but has one here; fill it in")
            price = row.money(column, company.currency)
            if card[zone] and price < card[zone][-1].price / 2:
                raise row.fault(f"{column} is {price}, under half of the lighter step's price; mend one of them")
            card[zone].append(WeightStep(limit, price))
        limits.append(limit)
    return {zone: tuple(steps) for zone, steps in card.items() if steps}


def _grid(table: Table, area: str) -> Lines:
    """The rows that hold anything, from the column of weights on."""
    lines = list(enumerate(table.lines(), 1))
    if area:
        from openpyxl.utils import range_boundaries  # noqa: PLC0415 - slow to import, and seldom needed

        if not re.fullmatch(r"(?i)\$?[a-z]{1,3}\$?[1-9]\d*:\$?[a-z]{1,3}\$?[1-9]\d*", area):
            raise OperatorError(f'rate_card.range in company.toml is {area!r}. Write one such as "A3:J40".')
        left, top, right, bottom = range_boundaries(area)
        lines = [(number, cells[left - 1 : right]) for number, cells in lines[top - 1 : bottom]]
    starts = ((cells, next((n for n, cell in enumerate(cells) if cell), 0)) for _, cells in lines)
    margin = min((start for cells, start in starts if _is_step(cells[start:])), default=0)
    return [(number, cells[margin:]) for number, cells in lines if any(cells[margin:])]


def _read_headings(table: Table, above: Lines, currency: str) -> str | None:
    """Return the unit that heads the weights, and refuse a card that says it means something else."""
    for number, cells in above:
        row, text = Row(table, number, {}), " ".join(cells)
        if re.search(
            r"(?i)\b(?:price|rate|cost|tariff)s?\W+(?:\w+\W+){0,2}per (?:kg|kilo|lb|pound)|/ ?(?:kg|lb)\b", text
        ):
            raise row.fault(f"it gives prices for each unit of weight, and a card needs a parcel's; {NAME_THE_RANGE}")
        named = {code for code in re.findall(r"(?:\b[Ii][Nn] |\()([A-Z]{3})\b", text) if is_currency(code)}
        if named and currency not in named:
            raise row.fault(f"its prices are in {min(named)}, but the company's currency is {currency}; convert them")
    number, header = above[-1]
    if re.search(r"\d", header[0]) and _unit(header[0]) and all(AMOUNT.fullmatch(cell) for cell in header[1:] if cell):
        raise Row(table, number, {}).fault(f"{header[0]!r} is not {A_WEIGHT}; {NAME_THE_RANGE}")
    # A heading may be merged over two rows. One with a figure in it is a note, not a heading.
    heading = header[0] or (above[-2][1][0] if len(above) > 1 else "")
    if re.search(r"(?i)\b(?:from|min\w*|above|(?<!not )over)\b", heading):
        raise Row(table, number, {}).fault(f"{heading!r} heads the weights; give each step's upper limit instead")
    return None if re.search(r"\d", heading) else _unit(heading)


def _is_step(cells: list[str]) -> bool:
    return bool(cells and STEP.fullmatch(cells[0]) and any(AMOUNT.fullmatch(cell) for cell in cells[1:]))


def _unit(text: str) -> str | None:
    return found.lastgroup if (found := UNIT.search(text)) else None


def _column(heading: str) -> str:
    return f"zone {re.sub(r'(?i)^zones? ?', '', heading)}"


def _zone_columns(row: Row, header: list[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for heading in filter(None, header[1:]):
        for zone in map(zone_key, re.split(r"[&,]| and ", heading)):  # "Zones 1 & 2" share a column
            if zone in columns:
                raise row.fault(f"zone {zone} has two columns; {NAME_THE_RANGE}")
            columns[zone] = _column(heading)
    return columns


def _step_rows(table: Table, lines: Lines, header: list[str]) -> list[Row]:
    """Notes may follow the grid. A second grid, or a row of prices with no weight, would be lost without a word."""
    rows: list[Row] = []
    width = sum(map(bool, header[1:]))
    for n, (number, cells) in enumerate(lines):
        row = Row(table, number, {key(_column(name)): cell for name, cell in zip(header[1:], cells[1:], strict=False)})
        if step := STEP.fullmatch(cells[0]):
            if len(rows) < n:
                raise Row(table, lines[len(rows)][0], {}).fault(f"it interrupts the weight steps; {NAME_THE_RANGE}")
            if any(cell and not name for name, cell in zip([*header[1:], *[""] * len(cells)], cells[1:], strict=False)):
                raise row.fault(f"it has a cell under no zone; {NAME_THE_RANGE}")
            rows.append(Row(table, number, row.cells | {"step": cells[0], "weight": step["limit"]}))
        elif sum(bool(AMOUNT.fullmatch(cell)) for cell in cells[1:]) >= width:
            raise row.fault(f"{cells[0]!r} is not {A_WEIGHT}; {NAME_THE_RANGE}")
    return rows
