"""What a lookup turn costs beside its floor, one embedding and one empty graph run; and start-up and memory."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import TypedDict

import psutil
from langgraph.graph import START, StateGraph
from score import NOW

from parceldesk.ollama.models import CHAT, EMBED, Models
from parceldesk.ollama.server import running_ollama
from parceldesk.settings import read_settings

PROGRAM = str(Path(sys.executable).with_name("parceldesk"))
LOOKUPS = ("track", "quote", "arrival", "route", "services")


class Empty(TypedDict):
    message: str


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("company", type=Path)
    parser.add_argument("cases", type=Path)
    args = parser.parse_args()
    cases = [json.loads(line) for line in args.cases.read_text("utf-8").splitlines()]
    settings = read_settings()
    empty = StateGraph(Empty).add_node("pass", lambda _: {}).add_edge(START, "pass").compile()
    with running_ollama(settings.ollama_host, settings.cache) as host, tempfile.TemporaryDirectory() as home:
        os.environ |= {"OLLAMA_HOST": host, "PARCELDESK_HOME": home, "PARCELDESK_NOW": NOW}
        os.environ |= {"PARCELDESK_COMPANY": str(args.company), **{c.variable: c.substitute for c in (CHAT, EMBED)}}
        embedder = Models(host, settings.cache).embedder(EMBED.substitute)
        subprocess.run([PROGRAM, "chat", "--json"], input="", check=True, capture_output=True)
        first_peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        with subprocess.Popen(
            [PROGRAM, "chat", "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as chat:

            def say(thread: str, message: str) -> None:
                print(json.dumps({"thread": thread, "message": message}), file=chat.stdin, flush=True)
                chat.stdout.readline()

            start, turns, floors = seconds(partial(say, "start", "hello")), [], []
            for case in cases:
                for message in (turn["say"] for turn in case["turns"]):
                    taken = seconds(partial(say, case["id"], message))
                    if case["kind"] in LOOKUPS:
                        turns.append(taken)
                        floors.append(
                            seconds(partial(embedder.embed, [message]))
                            + seconds(partial(empty.invoke, {"message": message}))
                        )
            memory = psutil.Process(chat.pid).memory_info().rss / 2**20
    print(
        f"lookup turn: {median(turns) * 1000:.1f} ms; floor: {median(floors) * 1000:.1f} ms; "
        f"ratio {median(turns) / median(floors):.2f}"
    )
    print(f"a later start, to the first answer: {start:.1f} s")
    print(f"memory after every case: {memory:.0f} MB; peak of the first start: {first_peak:.0f} MB")
    print(f"--help: {median(seconds(partial(subprocess.check_output, [PROGRAM, '--help'])) for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
