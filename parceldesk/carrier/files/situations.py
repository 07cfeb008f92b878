"""Read what each status means for a customer, and the company's advice for it."""

from pathlib import Path
from typing import cast, get_args

from parceldesk.carrier.domain.tariff import TOPICS, Situation
from parceldesk.carrier.files.company import language_code
from parceldesk.carrier.files.tables import Row, Table


def status_table(folder: Path) -> Table:
    return Table.named(folder, "statuses", ["status", "stage"], ["situation"])


def advice_table(folder: Path) -> Table | None:
    if not Table.files(folder, "advice"):
        return None
    return Table.named(folder, "advice", ["situation", "text"], ["language"], verbatim="text")


def read_situation(row: Row) -> Situation:
    return cast(Situation, row.choice(row.text("situation"), get_args(Situation), "situation"))


def read_advice(folder: Path, own_language: str) -> dict[str, dict[str, str]]:
    advice: dict[str, dict[str, str]] = {}
    lines: dict[tuple[str, str], int] = {}
    for row in advice_table(folder) or ():
        topic, language = row.choice(row.text("situation"), TOPICS, "situation"), _language(row) or own_language
        if row.is_blank("text"):
            continue
        if (first := lines.setdefault((topic, language), row.line)) != row.line:
            raise row.fault(f"{topic} already has advice in {language}, in row {first}; keep one of them")
        advice.setdefault(topic, {})[language] = row.text("text")
    return advice


def _language(row: Row) -> str:
    cell = row.optional("language")
    code = language_code(cell)  # before the test for a blank, since "no" is Norwegian
    if not code and not row.is_blank("language"):
        raise row.fault(
            f"language is {cell!r}; write a code such as en, and put quotes around a text that holds the separator"
        )
    return code
