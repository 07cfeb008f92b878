"""What the staff pages do, without the pages."""

import csv
import json
import shutil
from contextlib import nullcontext
from dataclasses import replace

import pytest

from graph.tool import tool
from knowledge import formats
from knowledge.embedder import silent
from parceldesk.errors import MessageError
from parceldesk.records.turns import FILTERS
from parceldesk.staff import inbox
from parceldesk.staff.checks import read_checks, save_check
from parceldesk.staff.editing import Editor
from parceldesk.staff.grouping import open_groups
from parceldesk.staff.replay import replay

PERSON = "let me talk to a human"


def unwatched(*_):
    return nullcontext(silent)


def test_the_assistant_is_quiet_while_a_person_has_taken_over(chat):
    ticket = chat.desk.records.tickets.get(chat(PERSON).handoff)
    assert chat("track TRK123456789").calls
    inbox.reply_to(chat.desk, ticket, "Hello, *this* is the depot.")
    for message in ("track TRK123456789", "the assistant told me it was lost", "I don't want the bot back"):
        reply = chat(message)
        assert (reply.text, reply.calls, reply.handoff) == ("", [], ticket.id)
    assert chat.desk.records.tickets.get(ticket.id).waiting
    assert "assistant again" in chat("can I have the assistant back?").text and chat("track TRK123456789").calls
    inbox.reply_to(chat.desk, ticket, "Me again.")
    inbox.close(chat.desk, ticket)
    assert chat("track TRK123456789").calls and chat(PERSON).handoff != ticket.id
    with pytest.raises(MessageError, match="Nothing was sent"):
        inbox.reply_to(chat.desk, ticket, "Too late.")


def test_a_ticket_shows_the_latest_parcel_and_quote(chat):
    chat("price of 9 lb from Lyon to Milan", "track TRK123456789", "price of 2 lb from Lyon to Milan", PERSON)
    quote, parcel = inbox.in_question(chat.desk.records.turns.conversation(chat.thread))
    assert "$10.00" in quote["text"] and "TRK123456789" in parcel["text"]


def test_turns_are_filtered_and_searched(open_chat, run):
    chat = open_chat()
    turns = chat.desk.records.turns
    declined, disliked, _ = chat("Do you sponsor 100% of football clubs?"), chat("hello"), chat("thanks")
    chat.desk.records.rate(chat.thread, disliked.trace, -1)
    assert [turn.id for turn in turns.search(only="declined")] == [declined.trace]
    assert [turn.id for turn in turns.search("CLUBS sponsor")] == [turn.id for turn in turns.search("%")]
    assert [turn.message for turn in turns.search(limit=1, skip=1)] == ["hello"]
    listed = {only: json.loads(run("trace", "--only", only, "--json").stdout) for only in FILTERS}
    assert [turn["message"] for turn in listed["thumbs-down"]] == ["hello"] and not listed["errors"]


def test_a_replay_starts_from_the_same_memory_and_leaves_no_mark(open_chat, model):
    cancelled = []

    @tool(examples=["cancel my locker booking 12", "please cancel locker booking 7"])
    def cancel_locker_booking(booking: int) -> str:
        """Cancel a locker booking."""
        cancelled.append(booking)
        return "Cancelled."

    chat = open_chat(cancel_locker_booking)
    model.script = [{"tool": "cancel_locker_booking", "arguments": [{"booking": 41}]}]
    replies = [chat("cancel locker booking 41", "yes"), chat("price from Lyon to Milan?", "9 lb"), chat(PERSON)]
    records, context = chat.desk.records, chat.desk.context()
    change, quote, handoff = (replay(records.turns.get(reply.trace), context) for reply in replies)
    assert cancelled == [41] and "only a trial" in change.reply["text"]
    assert "$45.00" in quote.reply["text"] and not quote.difference and not handoff.difference
    assert len(records.turns.search()) == 5 and records.tickets.count_open() == 1
    moved = replay(records.turns.get(replies[2].trace), replace(context, contact="the counter"))
    assert [line[0] for line in moved.difference if "contact" in line] == ["-", "+"]


def test_saved_checks_hold_no_formula_and_survive_a_spreadsheet(tmp_path):
    questions = ['=HYPERLINK("x")', "+1; =2", '@me, "you"', " \t-5 kg?"]
    for question in questions:
        path = save_check(tmp_path, question, "-5")
    assert [(c.question, c.expected) for c in read_checks(path)] == [(q.strip(), ("-5",)) for q in questions]
    assert all(cell[0] == "'" for row in list(csv.reader(path.read_text("utf-8-sig").splitlines()))[1:] for cell in row)
    path.write_text("Ours\nNote;Expected;Question\nmine;café;Where?\n", "cp1252")
    save_check(tmp_path, "When?", "noon")
    assert [c.expected for c in read_checks(path)] == [("café",), ("noon",)] and "mine" in path.read_text("utf-8")


def test_an_upload_stays_in_docs_and_never_costs_a_good_document(open_chat, company, monkeypatch):
    editor, docs = Editor(open_chat().desk), company / "docs"
    outside = {path for path in company.parent.rglob("*") if docs not in path.parents and "home" not in path.parts}
    names = ["../../a.md", "..\\b.md", "/tmp/c.md", "C:\\Users\\d.md", "MISSED-delivery.md"]
    assert not editor.upload(dict.fromkeys(names, b"A new rule."), unwatched).refused
    assert all((docs / name).read_text() == "A new rule." for name in ("a.md", "d.md", "delivery/missed-delivery.md"))
    assert len(list(docs.glob(".removed/*/delivery/missed-delivery.md"))) == 1

    monkeypatch.setattr(formats, "MAX_MEGABYTES", 1)
    bad = {"..": b"x", ".hidden.md": b"x", "a\0.md": b"x", "é" * 150 + ".md": b"x", "run.py": b"x"}
    outcome = editor.upload(bad | {"claims.md": b" ", "payment.md": b"x " * 2**20}, unwatched)
    assert outcome.refused and ["was not saved" in line for line in outcome.lines] == [True] * 7
    editor.remove("../company.toml", unwatched)
    assert outside == {p for p in company.parent.rglob("*") if docs not in p.parents and "home" not in p.parts}
    assert {document.state for document in editor.shelf.documents()} == {"In use"}


def test_each_documents_state(open_chat, company):
    editor, docs = Editor(open_chat().desk), company / "docs"
    (docs / "bad.pdf").write_text("not a PDF")
    assert editor.ingest(unwatched).refused
    (docs / "claims.md").unlink()
    (docs / "payment.md").write_text("Cash only.")
    (docs / "pens.md").write_text("We lend pens.")
    states = [document.state for document in editor.shelf.documents()]
    assert states[:5] == ["Refused", "Deleted", "Changed", "New", "In use"]


def test_gaps_are_grouped_ranked_and_closed(open_chat, run):
    chat = open_chat()
    records = chat.desk.records
    for message in (
        "Who composed the Four Seasons?",
        "Do you sponsor football clubs?",
        "would you sponsor a football club",
    ):
        chat(message)
    liked, disliked = chat("Can I pay with Visa?"), chat("Can I pay with Amex?")
    for reply, rating in ((liked, -1), (liked, 1), (disliked, -1)):
        records.rate(chat.thread, reply.trace, rating)
    football, *others = open_groups(records.gaps, chat.desk.context())
    assert len(football.gaps) == 2 and len(others) == 2 and "Amex" in run("gaps").stdout
    outcome = Editor(chat.desk).answer(football, "Do you sponsor football clubs?", "Yes: <ten> a *year*.", unwatched)
    assert not outcome.refused and len(open_groups(records.gaps)) == 2
    assert chat("would you sponsor a football club").sources[0]["quote"] == "Yes: <ten> a *year*."


def test_no_upload_is_guessed_at_or_saved_into_a_vanished_folder(open_chat, company):
    editor, docs = Editor(open_chat().desk), company / "docs"
    (docs / "legal" / "claims.md").write_text("Other claims.")
    assert "claims.md, legal/claims.md" in editor.upload({"claims.md": b"New."}, unwatched).lines[0]
    shutil.rmtree(docs)
    assert "missing or empty" in editor.upload({"pens.md": b"We lend pens."}, unwatched).lines[0]
    with pytest.raises(formats.DocumentError, match="missing or empty"):
        editor.remove("claims.md", unwatched)
    assert [document.state for document in editor.shelf.documents()] == ["Deleted"] * 12


def test_a_change_that_ran_is_not_confirmed_again_after_a_fault(open_chat, model):
    cancelled = []

    @tool(examples=["cancel my locker booking 12", "please cancel locker booking 7"], render=lambda _: 1 / 0)
    def cancel_locker_booking(booking: int) -> str:
        """Cancel a locker booking."""
        cancelled.append(booking)
        return "Cancelled."

    desk = open_chat(cancel_locker_booking).desk
    model.script = [{"tool": "cancel_locker_booking", "arguments": [{"booking": 41}]}]
    replies = [desk.take_turn("t", message) for message in ("cancel locker booking 41", "yes", "ok")]
    assert "can't tell whether" in replies[1].text and cancelled == [41]


@pytest.mark.parametrize("way", ["07700 900123", "jo@customer.example", "call me on 07700 900123"])
def test_a_way_to_reach_the_customer_may_come_late(chat, way):
    assert "Your ticket is open" in chat(PERSON, "Can I pay with Visa?", "my order is number 55512345", "hello?").text
    assert "added that" in chat(way).text
    assert chat.desk.records.tickets.open_in(chat.thread).contact == way.removeprefix("call me on ")
