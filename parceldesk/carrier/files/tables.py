"""Read one of the company's tables as people save it. A fault names the file, the row and the cause."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self, cast

from babel.numbers import get_currency_precision, is_currency
from dateutil import parser
from python_calamine import CalamineError

from knowledge.formats.grids import WORKBOOKS, UnreadableError, read_sheets
from parceldesk.errors import OperatorError

AMOUNT = re.compile(r"(?:[^\d\s.,()\-−]{1,4} ?)?(\d[\d.,' ’]*|[.,]\d+)(?: ?[^\d\s.,()\-−%]{1,4})?")
PLAIN_NUMBER = re.compile(r"\d+(?:\.\d\d?)?")
EXPONENT = re.compile(r"\d(?:\.\d+)?[eE][+-]?0?\d")
GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
# A window such as 13.10-14.10 is no date, and must not decide the order of a table's days and months.
NUMERIC_DAY = re.compile(r"(?!\d\d?\.\d\d[/-])(\d\d?)[/.-](\d\d?)[/.-]\d\d")


class RowError(OperatorError):
    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """Reduce a name to what matters when comparing it: letters and digits, in one case."""
    return re.sub(r"[\W_]", "", name).casefold()


class Table:
    def __init__(
        self, path: Path, columns: Sequence[str], sheet: str = "", optional: Sequence[str] = (), verbatim: str = ""
    ) -> None:
        """`verbatim` names a column of prose, whose characters are kept as they were typed."""
        self.path, self._columns, self._sheet, self._verbatim = path, columns, sheet, verbatim
        self._known = [*columns, *optional]
        self._headings: list[str] = []

    @staticmethod
    def files(folder: Path, name: str) -> list[Path]:
        return [p for p in folder.iterdir() if p.stem.lower() == name and p.suffix.lower() in {".csv", *WORKBOOKS}]

    @classmethod
    def named(
        cls, folder: Path, name: str, columns: Sequence[str], optional: Sequence[str] = (), verbatim: str = ""
    ) -> Self:
        found = cls.files(folder, name)
        if not found:
            raise OperatorError(f"{folder / name}.csv is missing. Add it, with the columns {', '.join(columns)}.")
        if len(found) > 1:
            raise OperatorError(f"{found[0]} and {found[1].name} are the same table. Keep one of them.")
        return cls(found[0], columns, optional=optional, verbatim=verbatim)

    def unused_columns(self) -> list[str]:
        """The headings that nothing reads: a misspelt optional column would otherwise pass unseen."""
        if not self._headings:  # a table that has been read isn't opened again
            self._header(self.lines())
        known = {"", *map(key, self._known)}
        return [heading for heading in self._headings if key(heading) not in known]

    def lines(self) -> Iterator[list[str]]:
        try:
            sheets = read_sheets(self.path)
            if not (names := [name for name in sheets if not self._sheet or key(name) == key(self._sheet)]):
                raise OperatorError(f"{self.path} has no sheet named {self._sheet}. It has: {', '.join(sheets)}.")
            yield from sheets[names[0]]
        except UnreadableError as error:
            raise OperatorError(f"{self.path} can't be read: {error}.") from error
        except (OSError, ValueError, csv.Error, CalamineError) as error:
            raise OperatorError(f"{self.path} can't be read: {error}. Save it again as CSV or Excel.") from error

    def __iter__(self) -> Iterator["Row"]:
        lines = enumerate(self.lines(), 1)
        header = self._header(cells for _, cells in lines)
        for number, cells in lines:
            plain = cells if "".join(cells).isascii() else [unicodedata.normalize("NFKC", cell) for cell in cells]
            row = Row(self, number, dict(zip(header, plain, strict=False)))
            if self._verbatim and self._verbatim in row.cells and plain is not cells:
                row.cells[self._verbatim] = cells[header.index(self._verbatim)]
            if any(cells[len(header) :]):
                raise row.fault("it has more cells than the header; put quotes around a cell that holds the separator")
            if any(cells):
                yield row

    def _header(self, lines: Iterable[list[str]]) -> list[str]:
        missing = list(self._columns)
        for cells in lines:
            names = [key(cell) for cell in cells]
            missing = min(missing, [c for c in self._columns if key(c) not in names], key=len)
            if twice := [c for c in self._known if names.count(key(c)) > 1]:
                raise OperatorError(f"{self.path} has two columns named {twice[0]}. Remove one.")
            if not missing:
                self._headings = cells
                return names
        where = " of its first sheet" * (self.path.suffix.lower() in WORKBOOKS)
        raise OperatorError(f"{self.path} has no column named {', '.join(missing)}. Add it to the header row{where}.")

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The decimal marks that the table's plain cases show."""
        amounts = (AMOUNT.fullmatch(cell) for cells in self.lines() for cell in cells)
        return {mark[1] for a in amounts if a and (mark := re.search(r"^\d+([.,])\d\d?$", a[1].strip()))}

    @cached_property
    def day_first(self) -> set[bool]:
        """The orders of day and month that the table's plain cases show."""
        days = (NUMERIC_DAY.match(cell) for cells in self.lines() for cell in cells)
        return {int(d[1]) > 12 for d in days if d and max(int(d[1]), int(d[2])) > 12}


@dataclass(slots=True)
class Row:
    table: Table | None  # a row from a live system has none
    line: int
    cells: dict[str, str]

    def fault(self, cause: str, column: str = "") -> RowError:
        return RowError(f"{self.table and self.table.path}, row {self.line}: {cause}.", column)

    def is_blank(self, column: str) -> bool:
        """Whether a cell is empty, or says so with a dash, "no" or "n/a"."""
        return self.optional(column).lower().strip("-–—") in ("", "no", "n/a")

    def optional(self, column: str) -> str:
        return self.cells.get(key(column), "")

    def text(self, column: str) -> str:
        if not (cell := self.optional(column)):
            raise self.fault(f"{column} is empty; fill it in", column)
        return cell

    def items(self, column: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.optional(column).split(";"))))

    def choice(self, cell: str, known: Collection[str], what: str) -> str:
        """Return the known name that a cell spells, in whatever case."""
        if cell in known:
            return cell
        names = {key(name): name for name in known}
        if key(cell) not in names:
            raise self.fault(f"{cell!r} is not a known {what}; use one of {', '.join(names.values())}", what)
        return names[key(cell)]

    def money(self, column: str, currency: str) -> Decimal:
        sign = self._sign(column).upper()
        foreign = {"$": currency in ("EUR", "GBP", "CHF", "JPY"), "€": currency != "EUR", "£": currency[-1] != "P"}
        if foreign.get(sign, sign != currency and is_currency(sign)):
            raise self.fault(
                f"{column} is {self.text(column)!r}, but the company's currency is {currency}; convert it", column
            )
        return self.number(column, whole_units=not get_currency_precision(currency))

    def weight(self, column: str, unit: str) -> Decimal:
        if PLAIN_NUMBER.fullmatch(cell := self.text(column)):
            return Decimal(cell)
        if self._sign(column).lower().removesuffix("s") not in ("", unit):
            raise self.fault(
                f"{column} is {self.text(column)!r}, but the company's weights are in {unit}; convert it", column
            )
        return self.number(column)

    def _sign(self, column: str) -> str:
        """The unit or currency written beside a number."""
        cell = self.text(column)
        return re.sub(r"[\d\s.,'’]", "", cell) if AMOUNT.fullmatch(cell) else ""

    def number(self, column: str, *, whole_units: bool = False) -> Decimal:
        cell = self.text(column)
        if EXPONENT.fullmatch(cell):
            return Decimal(f"{Decimal(cell):f}")
        if not (amount := AMOUNT.fullmatch(cell)):
            raise self.fault(f"{column} is {cell!r}; write a number that is not negative", column)
        digits = re.sub(r"[' ’]", "", amount[1])
        marks = re.findall(r"[.,]", digits)
        decimal = marks[-1] if marks and marks.count(marks[-1]) == 1 else ""
        if GROUPED.fullmatch(digits) and whole_units:
            decimal = ""
        elif GROUPED.fullmatch(digits) and ((self.table and self.table.decimal_marks) or {"."}) != {decimal}:
            raise self.fault(
                f"{column} is {cell!r}, which reads two ways; write it with no thousands separator", column
            )
        whole, _, fraction = digits.partition(decimal) if decimal else (digits, "", "")
        if not re.fullmatch(r"\d*|\d{1,3}([.,]\d{2,3})*[.,]\d{3}", whole):
            raise self.fault(f"{column} is {cell!r}; write a number such as 12.50", column)
        return Decimal(re.sub(r"\D", "", whole) + f".{fraction}")

    def count(self, column: str) -> int:
        if (number := self.number(column)) % 1 or number > 365:
            raise self.fault(f"{column} is {number}; write a whole number of days, up to 365")
        return int(number)

    def moment(self, column: str, zone: tzinfo) -> datetime:
        """Read a date or a time, as the company's clocks show it."""
        cell = self.text(column)
        try:
            moment = datetime.fromisoformat(cell)
        except ValueError:
            moment = self._spelled_moment(column, cell)
        return moment.astimezone(zone).replace(tzinfo=None) if moment.tzinfo else moment

    def _spelled_moment(self, column: str, cell: str) -> datetime:
        orders = {False}
        if (day := NUMERIC_DAY.match(cell)) and int(day[1]) != int(day[2]):
            orders = self.table.day_first if self.table else set()
        if len(orders) != 1:
            raise self.fault(
                f"{column} is {cell!r}, and nothing shows which is the month; write it as YYYY-MM-DD", column
            )
        try:
            # Two defaults give two results when the cell leaves a part of the date out.
            (moment,) = {parser.parse(cell, dayfirst=True in orders, default=datetime(n, n, n)) for n in (4, 8)}
        except (ValueError, OverflowError):
            raise self.fault(
                f"{column} is {cell!r}; write a date as YYYY-MM-DD, and a time after it as HH:MM", column
            ) from None
        return cast(datetime, moment)
