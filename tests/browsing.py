"""What a customer and a member of staff do in the browser."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

SECRET = "a secret of the test's own"
expect.set_options(timeout=20_000)


def new_page(browser, **options):
    page = browser.new_context(**options).new_page()
    page.hosts = set()
    page.on("request", lambda request: page.hosts.add(urlsplit(request.url).hostname))
    return page


def visit(browser, address, **options):
    page = new_page(browser, **options)
    page.goto(address)
    expect(page.get_by_role("heading", name="How can we help?")).to_be_visible()
    return page


def send(page, message):
    page.get_by_role("textbox").fill(message)
    page.get_by_role("textbox").press("Enter")


def say(page, message):
    turns = page.locator(".pd-turn:not(:has(.pd-unsent))")
    count = turns.count()
    send(page, message)
    expect(turns.nth(count).locator(".pd-text, .pd-card").first).to_be_visible()
    return turns.nth(count)


def sign_in(browser, address, place="Inbox"):
    page = new_page(browser, viewport={"width": 1280, "height": 900})
    page.goto(f"{address}/staff")
    page.get_by_label("Staff secret").fill(SECRET)
    press(page, "Sign in")
    expect(page.get_by_role("heading", name="Inbox")).to_be_visible()
    turn_to(page, place)
    return page


def turn_to(page, place):
    page.get_by_role("link", name=place, exact=True).click()
    expect(page.get_by_role("heading", name=place)).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def row(page, text):
    return page.locator("[class*=st-key-row-]", has_text=text)


def picture(page, name):
    """Keep a screenshot where SCREENSHOTS names a folder."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.wait_for_timeout(700)
        page.screenshot(path=Path(folder, f"{name}.png"))
