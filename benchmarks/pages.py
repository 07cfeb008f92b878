"""Time each page, command and kind of turn through each interface, on a small store and then on a large one."""

import argparse
import os
import random
import shutil
import subprocess
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

import numpy as np
from bench import PROGRAM, SECRET, Chat, Server, read_cases, seconds, use_company, workbench
from playwright.sync_api import Page, sync_playwright

from parceldesk.records import Records, schema
from parceldesk.settings import read_settings

PAGES = {
    "Overview": "document.querySelectorAll('.vega-embed:has(.marks)').length == 4",
    "Knowledge": "document.querySelector('.st-key-find') && document.querySelector('[class*=st-key-trial], .stForm')",
    "Content gaps": "[...document.querySelectorAll('.pd-row')].some(row => row.textContent.includes('asked '))",
    "Traces": "[...document.querySelectorAll('.pd-row')].some(row => row.textContent.includes('understand'))",
    "Inbox": "[...document.querySelectorAll('.pd-row')].some(row => row.textContent.includes('Opened '))",
}
COMMANDS = [["trace"], ["trace", "--search", "absent"], ["gaps"], ["tickets"], ["ingest"]]
# Timed in the page itself, from the press to the frame that shows the result.
WATCH = """done => { window.taken = new Promise((resolve, reject) => {
  setTimeout(() => reject(`never shown: ${done}`), 90000);
  const start = () => { const at = performance.now();
    const look = () => requestAnimationFrame(() => eval(done) ? resolve(performance.now() - at) : look()); look(); };
  for (const press of ["click", "keydown"]) addEventListener(press, start, {once: true, capture: true});
}) }"""


def shown(page: Page, done: str, press: object) -> float:
    page.wait_for_timeout(500)
    page.evaluate(WATCH, done)
    press()
    return page.evaluate("window.taken")


def send(page: Page, message: str) -> float:
    page.get_by_role("textbox").fill(message)
    count = page.locator(".pd-turn").count()
    done = f"document.querySelectorAll('.pd-turn').length > {count} && !document.querySelector('.pd-working')"
    return shown(page, done, lambda: page.keyboard.press("Enter"))


def multiply(records: Records, total: int) -> None:
    """Copy the stored conversations, with their tickets and gaps, over the last week."""
    draw, noise, now = random.Random(0), np.random.default_rng(0), time.time()
    with records.engine.begin() as database:
        tables = (schema.turns, schema.tickets, schema.gaps)
        turns, tickets, gaps = ([dict(row) for row in database.execute(t.select()).mappings()] for t in tables)
        for copy in range(total // len(turns)):
            at = now - draw.uniform(0, 6.9 * 86400)

            def copied(rows: list[dict], key: str, copy: int = copy, **values: object) -> list[dict]:
                return [
                    row | {key: f"{row[key]}{copy:x}", "thread": f"{row['thread']}-{copy}"} | values for row in rows
                ]

            database.execute(schema.turns.insert(), copied(turns, "id", number=None, at=at))
            database.execute(
                schema.tickets.insert(), copied(tickets, "id", opened=at, closed=at if copy % 10 else None)
            )
            for gap in (fresh := copied(gaps, "turn", at=at)):  # no two are worded alike, which is the slow case
                vector = np.frombuffer(gap["vector"], np.float32)
                gap |= {
                    "question": f"{gap['question']} {copy}",
                    "vector": bytes(vector * noise.choice([1, -1], vector.size, p=[0.95, 0.05]).astype(np.float32)),
                }
            database.execute(schema.gaps.insert(), fresh)


def staff_times(page: Page, address: str) -> dict[str, float]:
    page.goto(f"{address}/staff/sign-in?secret={SECRET}")
    page.wait_for_function(PAGES["Inbox"])
    times, view = defaultdict(list), page.get_by_role("button", name="View").first
    for _ in range(4):
        for name, done in PAGES.items():
            times[name].append(shown(page, done, page.get_by_role("link", name=name, exact=True).click))
            if name == "Traces":
                page.get_by_role("textbox").fill(f"absent{time.time()}")
                none = "document.body.textContent.includes('No turn matches')"
                times["a search of every turn"].append(shown(page, none, lambda: page.keyboard.press("Enter")))
                page.get_by_role("textbox").fill("")
                page.keyboard.press("Enter")
                times["a trace"].append(shown(page, "document.querySelector('svg .node')", view.click))
        times["a ticket"].append(shown(page, "document.querySelector('.pd-transcript')", view.click))
    loading = seconds(lambda: (page.goto(f"{address}/inbox"), page.wait_for_function(PAGES["Inbox"])))
    figures = {name: f"{median(later):.0f} ms (first {first:.0f})" for name, (first, *later) in times.items()}
    figures["Inbox, loaded by its address"] = f"{loading * 1000:.0f} ms"
    for command in COMMANDS:
        taken = seconds(lambda words=command: subprocess.run([PROGRAM, *words], capture_output=True, check=True))
        figures[f"`parceldesk {' '.join(command)}`"] = f"{taken * 1000:.0f} ms"
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("company", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--turns", type=int, default=100_000)
    args = parser.parse_args()
    openers = defaultdict(list)
    for case in read_cases(args.cases):
        openers[case["kind"]].append(case["turns"][0]["say"])
    kinds = {kind: openers[kind][:7] for kind in ("track", "quote", "arrival", "policy", "decline", "handoff")}
    with workbench() as (scratch, _), sync_playwright() as playwright:
        use_company(scratch / "company", args.company)
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        times = defaultdict(list)
        # Each interface gets a new process, so that none finds another's embeddings remembered.
        with Chat() as chat:
            chat.say("start", "Can I pay by card?")
            for kind, messages in kinds.items():
                times[kind].append(median(seconds(chat.say, message[:200], message) for message in messages) * 1000)
        with Server() as server:
            server.say(None, "Can I pay by card?")
            for kind, messages in kinds.items():
                times[kind].append(median(seconds(server.say, None, message) for message in messages) * 1000)
        with Server() as server:
            (page := browser.new_page()).goto(server.address)
            send(page, "Can I pay by card?")
            for kind, messages in kinds.items():
                times[kind].append(median(send(page, message) for message in messages))
            (page := browser.new_page()).goto(server.address)
            lookups = [
                send(page, message) for message in (openers["quote"] + openers["arrival"] + openers["route"])[:59]
            ]
            small = staff_times(browser.new_page(), server.address)
        with closing(Records(read_settings())) as records:
            multiply(records, args.turns)
        with Server() as server:
            large = staff_times(browser.new_page(), server.address)
    print("| turn | `chat --json` | API | page |\n| --- | --- | --- | --- |")
    for kind, row in times.items():
        print(f"| {kind} | {' | '.join(f'{ms:.0f} ms' for ms in row)} |")
    print(
        f"\nlookups in the page: turns 2-10 {median(lookups[1:10]):.0f} ms, from the 51st {median(lookups[50:]):.0f} ms"
    )
    print(f"\n| page or command | small store | {args.turns:,} turns |\n| --- | --- | --- |")
    for name in small:
        print(f"| {name} | {small[name]} | {large[name]} |")


if __name__ == "__main__":
    main()
