"""An editor's own questions, each with the text that its answer must contain."""

import csv
import re
import time
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import indent
from typing import get_args

from filelock import FileLock

from graph.context import Context, Style
from graph.graph import rehearse
from graph.replies.reply import Reply
from knowledge.files import replacing
from parceldesk.carrier.files.tables import Table, key
from parceldesk.console import progress
from parceldesk.errors import MessageError, OperatorError
from parceldesk.messages import checked
from parceldesk.settings import Settings
from parceldesk.setup.answer_style import keep_style

DECLINES = "(declines)"
COLUMNS = ["question", "expected"]
SAVED = "saved-checks.csv"
FORMULA = r"(?=\s*[=+\-@])"  # how a cell starts that a spreadsheet would run


@dataclass(frozen=True)
class Check:
    row: int
    question: str
    expected: tuple[str, ...]

    def lacks(self, reply: Reply) -> list[str]:
        if [text.lower() for text in self.expected] == [DECLINES]:
            return [] if reply.declined else ["a decline"]
        # Not the credit line: a document's title is no answer.
        answer = _plain(" ".join(block.data.get("body", block.text) for block in reply.blocks))
        return [repr(text) for text in self.expected if reply.declined or not _contains(answer, _plain(text))]


def read_checks(path: Path) -> list[Check]:
    if not path.is_file():
        raise OperatorError(f"{path} is not a file. Name a table with the columns question and expected.")
    checks = []
    for row in Table(path, COLUMNS):
        if not (expected := row.items("expected")):
            raise row.fault(f"expected is empty; write the text that the answer must contain, or {DECLINES}")
        try:
            checks.append(Check(row.line, checked(_as_typed(row.text("question"))), tuple(map(_as_typed, expected))))
        except MessageError as error:
            raise row.fault(f"the question can't be asked ({error})") from None
    if not checks:
        raise OperatorError(f"{path} has no questions. Add one under the header.")
    return checks


def save_check(folder: Path, question: str, expected: str) -> Path:
    """Add a row to the company's saved checks, however an editor has rearranged the file since."""
    if not (question.strip() and expected.strip(" ;")):
        raise OperatorError(f"Write the question, and the text that its answer must contain or {DECLINES}.")
    path, cells = folder / SAVED, dict(zip(COLUMNS, (question, expected), strict=True))
    with FileLock(folder / f".{SAVED}.lock"):
        rows = list(Table(path, COLUMNS).lines()) if path.exists() else []
        if not (header := next((row for row in rows if set(COLUMNS) <= set(map(key, row))), None)):
            rows.insert(0, header := COLUMNS)
        rows.append([" ".join(cells.get(key(name), "").split()) for name in header])
        with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(
                [re.sub(f"^{FORMULA}", "'", cell) for cell in row] for row in rows
            )
    return path


def _as_typed(cell: str) -> str:
    return re.sub(f"^'{FORMULA}", "", cell)


def report(checks: list[Check], context: Context, settings: Settings, *, compare: bool) -> bool:
    """Print what broke. Return whether all passed, in the style that will be used."""
    styles: tuple[Style, ...] = get_args(Style) if compare else (context.style,)
    failures = {style: _run(checks, replace(context, style=style)) for style in styles}
    best = min(failures, key=failures.__getitem__)  # quoting is listed first, and so wins a tie
    if compare:
        keep_style(settings.home_folder, context.model, best)
        print(f"From the next start, this chat model's answers are {best} unless PARCELDESK_ANSWER_STYLE is set.")
    return not failures[settings.answer_style or best]


def _run(checks: list[Check], context: Context) -> int:
    turns, started = [], time.monotonic()
    with progress(f"Asking ({context.style})", " questions") as show:
        for check in checks:
            turns.append(rehearse(context, check.question))
            show(len(turns), len(checks))
    seconds, failed = (time.monotonic() - started) / len(checks), 0
    for check, turn in zip(checks, turns, strict=True):
        if lacks := check.lacks(turn.reply):
            failed += 1
            print(f"FAILED row {check.row}: {check.question}\n  expected {' and '.join(lacks)}, but the answer was:")
            print(indent(turn.reply.text, "    "))
    print(f"{len(checks) - failed} of {len(checks)} passed with {context.style} answers, at {seconds:.2f} s a question")
    return failed


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[\\*]", "", unicodedata.normalize("NFKC", text)).replace("’", "'").casefold().split())


def _contains(answer: str, text: str) -> bool:
    """A figure must be whole: 4 days is not in 14 days."""
    return bool(re.search(rf"(?<!\d)(?<!\d[.,]){re.escape(text)}(?![.,]?\d)", answer))
