"""The chat page, in Chromium."""

import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import pytest
from browsing import picture, press, say, send, sign_in, visit
from playwright.sync_api import expect

from graph.replies.reply import Block, Reply
from parceldesk.records import Records
from parceldesk.records.filings import Filing
from parceldesk.records.turns import TurnRecord

pytestmark = pytest.mark.browser


@pytest.fixture
def address(serve):
    return serve().address


def test_a_customers_visit(browser, address):
    page = visit(browser, address)
    expect(page).to_have_title("DemoLivery support")
    page.get_by_role("button", name="Track my parcel").click()
    expect(page.get_by_text("What's the tracking number?")).to_be_visible()
    expect(say(page, "trk123456789").locator(".pd-timeline li")).to_have_count(3)
    expect(say(page, "price of 10 lb, Paris to Berlin, express").locator("td")).to_have_text(
        ["$50.00", "$56.00", "$106.00"]
    )
    answer = say(page, "Can I pay with Visa?")
    expect(answer.locator("blockquote").first).to_be_hidden()
    answer.locator("summary").first.click()
    expect(answer.locator("blockquote").first).to_contain_text("Visa")
    say(page, "is Mexico to Canada a route you run?")

    page.reload()
    expect(page.locator(".pd-turn")).to_have_count(5)
    expect(page.locator(".pd-turn").last).to_contain_text("Drop in home +$38.00")
    expect(page.locator(".katex")).to_have_count(0)
    expect(visit(browser, address).locator(".pd-turn")).to_have_count(0)

    page.get_by_role("button", name="New conversation").click()
    expect(page.locator(".pd-turn")).to_have_count(0)
    expect(say(page, "how much for 3 lb?")).to_contain_text("it's sent from")
    assert page.hosts == {"127.0.0.1"}


def test_a_button_asks_for_a_person(browser, address, settings):
    page = visit(browser, address)
    say(page, "track TRK635311294")
    press(page, "Talk to a person")
    expect(page.locator(".pd-customer").last).to_contain_text("Talk to a person")
    expect(page.get_by_role("button", name="Talk to a person")).to_have_count(0)
    with closing(Records(settings)) as records:
        (ticket,) = records.tickets.listed()
    expect(page.locator(".pd-turn").last).to_contain_text(ticket.id)
    assert ticket.parcels == "TRK635311294"


def offer(page, records, *labels, filing=None):
    """Store a reply with these choices in the only conversation, and show it."""
    (last,), trace = records.turns.search(limit=1), str(time.time_ns())
    reply = Reply(blocks=[Block(text="Which?")], choices=[{"id": "x", "label": label} for label in labels])
    records.add(TurnRecord(id=trace, thread=last.thread, at=time.time(), reply=reply.model_dump()), filing=filing)
    page.reload()
    expect(page.locator(".st-key-choices button")).to_have_text(list(labels))


def test_choices_fit_a_phone_and_go_with_the_next_turn(browser, address, settings):
    page, long = visit(browser, address, viewport={"width": 360, "height": 700}), "**$1** or $2, " + "very long " * 9
    say(page, "hello")
    with closing(Records(settings)) as records:
        offer(page, records, long, "thanks")
        picture(page, "choices")
        assert page.evaluate(
            "[...document.querySelectorAll('.st-key-choices *')]"
            ".every(e => e.getBoundingClientRect().right <= 360 && e.scrollWidth <= e.clientWidth + 1)"
        )
        press(page, "thanks")
        expect(page.locator(".pd-customer").last).to_contain_text("thanks")
        expect(page.get_by_role("button", name="very long")).to_have_count(0)


def test_staff_see_a_filing_and_their_reply_removes_the_choices(browser, address, settings):
    page, words = visit(browser, address), "It's <img src=/y.png> **wet**"
    say(page, "I want to talk to a person")
    with closing(Records(settings)) as records:
        (ticket,) = records.tickets.listed()
        about = {"ticket": ticket.id, "thread": ticket.thread, "at": time.time(), "tracking_number": "TRK864207951"}
        offer(page, records, "hello", filing=Filing(id="F", kind="claim", words=words, **about))
        press(page, "hello")
        expect(page.locator(".pd-customer").last).to_contain_text("hello")
        offer(page, records, "Yes", "No")
        records.tickets.update(ticket.id, parcels="TRK864207951,TRK450973268")
    staff = sign_in(browser, address)
    expect(staff.locator(".pd-row")).to_contain_text(f"Claim · TRK864207951: {words}")
    expect(staff.locator(".pd-row")).to_contain_text("Parcels: TRK864207951, TRK450973268")
    press(staff, "View")
    expect(staff.locator(".pd-filing")).to_contain_text(words)
    expect(staff.locator(".pd-row").first).to_contain_text("Parcels: TRK864207951, TRK450973268")
    staff.get_by_label("Your reply").fill("On it")
    picture(staff, "filing")
    press(staff, "Send")
    expect(page.locator(".pd-staff")).to_contain_text("On it")
    expect(page.locator(".st-key-choices button")).to_have_count(0)


def test_bad_input_stays_text_and_loses_nothing(browser, address):
    page = visit(browser, address)
    message = "![x](/x.png) <img src=/y.png> **b** $1 and $2 :red[c]"
    expect(say(page, message).locator(".pd-customer")).to_contain_text(message)
    expect(page.locator(".pd-turn img")).to_have_count(0)
    page.get_by_role("textbox").fill("word " * 500)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("the limit is 2,000")
    expect(page.locator(".pd-turn")).to_have_count(2)


def test_a_phone_and_a_keyboard(browser, address):
    page = visit(browser, address, viewport={"width": 360, "height": 700})
    suggestion = page.get_by_role("button", name="How do I claim")
    expect(suggestion).to_be_visible()
    for _ in range(12):
        if not suggestion.evaluate("button => button === document.activeElement"):
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.locator("summary").first.press("Enter")
    expect(page.locator("blockquote").first).to_be_visible()
    say(page, "track TRK123456789")
    expect(page.get_by_role("textbox")).to_be_focused()
    assert page.evaluate(
        "[...document.querySelectorAll('.pd-turn *, button')].every(e => e.getBoundingClientRect().right <= 360)"
    )


def test_a_slow_turn_shows_progress_and_survives_a_reload(browser, address, settings):
    page = visit(browser, address)
    with closing(sqlite3.connect(settings.home / "checkpoints.sqlite")) as blocker:
        say(page, "hello")
        blocker.execute("BEGIN IMMEDIATE")
        page.get_by_role("textbox").fill("track TRK123456789")
        page.keyboard.press("Enter")
        expect(page.locator(".pd-working")).to_be_visible()
        page.reload()
        expect(page.locator(".pd-working")).to_be_visible()
    expect(page.locator(".pd-badge")).to_have_text("In Transit")

    with closing(sqlite3.connect(settings.home / "checkpoints.sqlite")) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        page.get_by_role("textbox").fill("thanks")
        page.keyboard.press("Enter")
        expect(page.locator(".pd-working")).to_be_visible()
    expect(page.get_by_text("You're welcome")).to_be_visible()
    expect(page.get_by_role("textbox")).to_be_focused()


def test_the_page_has_a_rate_limit(browser, serve):
    page = visit(browser, serve(PARCELDESK_MESSAGE_RATE="1/hour").address)
    say(page, "hello")
    send(page, "hello again")
    expect(page.get_by_role("alert")).to_contain_text("too quickly")


def test_streamlit_run_serves_the_same_page_on_loopback_only(browser, serving):
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless", "true", "--server.port"]
    with serving(*command, cwd=Path(__file__).parents[2]) as served:
        address = served.address
        page = visit(browser, address)
        expect(say(page, "track TRK123456789")).to_contain_text("In Transit")
        assert page.hosts == {"127.0.0.1"}
        listening = [
            c.laddr for child in psutil.Process().children() for c in child.net_connections() if c.status == "LISTEN"
        ]
        assert [ip for ip, port in listening if port == urlsplit(address).port] == ["127.0.0.1"]
        assert httpx.get(address, headers={"Host": "other.example"}).status_code == 400
        assert "HttpOnly" in httpx.get(address).headers["set-cookie"]
