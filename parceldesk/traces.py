"""Print what was recorded: turns, unanswered questions and tickets."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from rich.console import Console
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from parceldesk.records import Json, TurnRecord


def print_list(turns: list[TurnRecord]) -> None:
    table = Table("trace", "time", "ms", "path", "message", box=None)
    for column in table.columns[:3]:
        column.no_wrap = True
    for turn in turns:
        path = " ".join(step["node"] for step in turn.steps[1:-1])
        table.add_row(turn.id, _time(turn.at), f"{turn.ms:.0f}", path or "-", Text(turn.message[:80]))
    Console().print(table)


def print_turn(turn: TurnRecord) -> None:
    tree = Tree(Text.assemble((f"trace {turn.id}", "bold"), f"  {_time(turn.at)}  {turn.ms:.0f} ms"))
    tree.add(Text.assemble(("customer  ", "bold"), turn.message))
    for step in turn.steps:
        branch = tree.add(Text.assemble((step["node"], "bold cyan"), (f"  {step['ms']:.1f} ms", "dim")))
        for line in describe(step["detail"]):
            branch.add(Text(line))
    if turn.error:
        tree.add(Text(turn.error, "red"))
    tree.add(Text.assemble(("reply  ", "bold"), turn.reply["text"]))
    Console().print(tree)


def print_gaps(turns: list[TurnRecord]) -> None:
    table = Table("times", "question", box=None)
    for question, count in Counter(turn.unanswered.lower().rstrip("?!. ") for turn in turns).most_common():
        table.add_row(str(count), Text(question))
    Console().print(table if turns else "No question has gone unanswered.")


def print_tickets(tickets: list[Json]) -> None:
    for ticket in tickets:
        tree = Tree(Text.assemble((ticket["id"], "bold"), f"  {_time(ticket['opened'])}"))
        for speaker, words in (line for exchange in ticket["transcript"] for line in exchange.items()):
            tree.add(Text.assemble((f"{speaker}  ", "bold"), words))
        Console().print(tree)
    if not tickets:
        print("Nobody has asked for a person.")


def describe(detail: Json) -> Iterator[str]:
    """Put a step's record in words."""
    for part in detail.get("parts", []):
        scores = ", ".join(f"{name} {score:.0%}" for name, score in part.get("scores", {}).items())
        yield f"{part['text']!r} read as {part['read_as']} ({scores})"
        for value in part.get("values", []):
            refused = ", refused" if value["rejected"] else ""
            yield f"{value['kind']} {value['value']!r} from {value['words']!r}{refused}"
    for exchange in detail.get("model", []):
        yield f"prompt ({exchange['tokens_in']} tokens):\n{exchange['prompt']}"
        yield f"output ({exchange['tokens_out']} tokens): {exchange['output'] or exchange['error']}"
    for verdict in detail.get("verdicts", []):
        if verdict["faults"]:
            yield f"{verdict['tool']} {json.dumps(verdict['proposed'])} rejected: {'; '.join(verdict['faults'])}"
        if "given" in verdict:
            values = [
                f"{name} {g['value']!r} from {g['words']!r}" for name, given in verdict["given"].items() for g in given
            ]
            outcome = f"lacks {', '.join(verdict['missing'])}" if verdict["missing"] else "accepted"
            yield "\n  ".join([f"{verdict['tool']} {outcome}", *values])
    for call in detail.get("calls", []):
        arguments = json.dumps(call["arguments"], ensure_ascii=False)
        yield f"{call['tool']} {arguments}\n  {call['error'] or _brief(call['result'])}"
    for search in detail.get("searches", []):
        outcome = "answered" if search["answered"] else "not answered"
        passages = [f"{p['score']:.2f}  {p['file']}: {p['text'][:70]!r}" for p in search["passages"]]
        yield "\n  ".join([f"{search['question']!r} {outcome}, confidence {search['confidence']:.0%}", *passages])


def _brief(result: object) -> str:
    text = json.dumps(result, ensure_ascii=False)
    return text if len(text) < 400 else f"{text[:400]} ... (--json shows it all)"


def _time(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M:%S}"
