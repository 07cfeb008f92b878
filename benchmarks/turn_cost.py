"""What a lookup turn costs beside its floor, one embedding and one empty graph run; and start-up and memory."""

import argparse
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, TypedDict

import psutil
from bench import LOOKUPS, PROGRAM, Chat, Server, measured_run, read_cases, seconds, use_company, workbench
from langgraph.graph import START, StateGraph

from parceldesk import desk
from parceldesk.settings import read_settings
from parceldesk.setup.ollama.models import EMBED
from parceldesk.setup.startup import open_desk


class Empty(TypedDict):
    message: str


def recording_share(messages: list[str]) -> float:
    """The time that goes on building a turn's record and storing it."""
    spent = [0.0]

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: object, **options: object) -> Any:
            started = time.perf_counter()
            result = function(*arguments, **options)
            spent[-1] += time.perf_counter() - started
            return result

        return run

    with open_desk(read_settings()) as opened:
        desk._record, opened.records.add, shares = timed(desk._record), timed(opened.records.add), []
        for number, message in enumerate(messages):
            spent.append(0)
            whole = seconds(opened.take_turn, f"recorded-{number}", message)
            shares.append(spent[-1] / whole)
    return median(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("company", type=Path)
    parser.add_argument("cases", type=Path)
    args = parser.parse_args()
    cases = read_cases(args.cases)
    empty = StateGraph(Empty).add_node("pass", lambda _: {}).add_edge(START, "pass").compile()
    with workbench() as (scratch, models):
        use_company(scratch / "company", args.company)
        embedder = models.embedder(EMBED.substitute)
        _, first_peak = measured_run(PROGRAM, "chat", "--json")
        with Chat() as chat:
            start, turns, floors = seconds(chat.say, "start", "hello"), [], []
            for case in cases:
                for message in (turn["say"] for turn in case["turns"]):
                    taken = seconds(chat.say, case["id"], message)
                    if case["kind"] in LOOKUPS:
                        turns.append(taken)
                        floors.append(seconds(embedder.embed, [message]) + seconds(empty.invoke, {"message": message}))
            memory = psutil.Process(chat.pid).memory_info().rss / 2**20
        with Server() as server:  # so that the start below finds its files in the disk's cache, as the one above did
            server.say(None, "hello")
        started = time.perf_counter()
        with Server() as server:
            server.say(None, "hello")
            serving = time.perf_counter() - started
        recording = recording_share([t["say"] for case in cases if case["kind"] in LOOKUPS for t in case["turns"]])
    print(f"recording the trace: {recording:.1%} of a lookup turn")
    print(
        f"lookup turn: {median(turns) * 1000:.1f} ms; floor: {median(floors) * 1000:.1f} ms; "
        f"ratio {median(turns) / median(floors):.2f}"
    )
    print(f"a later start, to the first answer: chat {start:.1f} s, serve {serving:.1f} s")
    print(f"memory after every case: {memory:.0f} MB; peak of the first start: {first_peak:.0f} MB")
    print(f"--help: {median(seconds(subprocess.check_output, [PROGRAM, '--help']) for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
