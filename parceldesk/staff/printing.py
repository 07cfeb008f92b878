"""Print what was recorded: turns, content gaps and tickets."""

from rich.console import Console
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from parceldesk.records import Records
from parceldesk.records.turns import TurnRecord
from parceldesk.staff.describing import clock, filed, flags, parcels, stages
from parceldesk.staff.grouping import Group

BAR = 30


def print_list(turns: list[TurnRecord]) -> None:
    table = Table("trace", "time", "ms", "path", "flags", "message", box=None)
    for column in table.columns[:3]:
        column.no_wrap = True
    for turn in turns:
        path = " ".join(step["node"] for step in turn.steps[1:-1])
        cells = turn.id, clock(turn.at), f"{turn.ms:.0f}", path or "-", ", ".join(flags(turn)), turn.message[:80]
        table.add_row(*map(Text, cells))
    Console().print(table)


def print_turn(turn: TurnRecord) -> None:
    tree = Tree(Text.assemble((f"trace {turn.id}", "bold"), f"  {clock(turn.at)}  {turn.ms:.0f} ms"))
    tree.add(_said("customer", turn.message))
    for stage in stages(turn.steps):
        bar = (" " * int(stage.start * BAR) + "=" * max(1, round(stage.length * BAR)))[:BAR].ljust(BAR)
        branch = tree.add(Text.assemble((f"{stage.node:10}", "bold cyan"), (f" |{bar}| {stage.ms:.1f} ms", "dim")))
        for note in stage.notes:
            branch.add(Text("\n  ".join(note)))
    if turn.error:
        tree.add(Text(turn.error, "red"))
    tree.add(_said("reply", turn.reply["text"]))
    Console().print(tree)


def print_gaps(groups: list[Group]) -> None:
    table = Table("times", "question", box=None)
    for group in groups:
        table.add_row(str(len(group.gaps)), Text("\n  ".join(group.questions[:5])))
    Console().print(table if groups else "No question has gone unanswered.")


def print_tickets(records: Records) -> None:
    for ticket in (tickets := records.tickets.listed()):
        tree = Tree(Text.assemble((ticket.id, "bold"), f"  {clock(ticket.opened)}  {ticket.contact}"))
        if named := parcels(ticket):
            tree.add(Text(named))
        for filing in records.filings.of(ticket.id):
            tree.add(_said(filed(filing), filing.words))
        for turn in records.turns.conversation(ticket.thread):
            speaker = "staff" if turn.outcome == "staff" else "assistant"
            for said in (("customer", turn.message), (speaker, turn.reply["text"])):
                if said[1]:
                    tree.add(_said(*said))
        Console().print(tree)
    if not tickets:
        print("No ticket is open.")


def _said(speaker: str, words: str) -> Text:
    return Text.assemble((f"{speaker}  ", "bold"), words)
