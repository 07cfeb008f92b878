"""What a lookup turn costs beside its floor, one embedding and one empty graph run; and start-up and memory."""

import argparse
import json
import subprocess
from pathlib import Path
from statistics import median
from typing import TypedDict

import psutil
from bench import PROGRAM, Chat, measured_run, seconds, use_company, workbench
from langgraph.graph import START, StateGraph

from parceldesk.ollama.models import EMBED

LOOKUPS = ("track", "quote", "arrival", "route", "services")


class Empty(TypedDict):
    message: str


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("company", type=Path)
    parser.add_argument("cases", type=Path)
    args = parser.parse_args()
    cases = [json.loads(line) for line in args.cases.read_text("utf-8").splitlines()]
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
    print(
        f"lookup turn: {median(turns) * 1000:.1f} ms; floor: {median(floors) * 1000:.1f} ms; "
        f"ratio {median(turns) / median(floors):.2f}"
    )
    print(f"a later start, to the first answer: {start:.1f} s")
    print(f"memory after every case: {memory:.0f} MB; peak of the first start: {first_peak:.0f} MB")
    print(f"--help: {median(seconds(subprocess.check_output, [PROGRAM, '--help']) for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
