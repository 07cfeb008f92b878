"""Many conversations at once over the API: turns a second, crossed replies and memory. Then one long conversation."""

import argparse
import http.client
import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

import psutil
from bench import Server, seconds, use_company, workbench

from graph.language import Language
from parceldesk.carrier.files.tariff import read_tariff

APOLOGIES = [Language.load("en").catalogue[key][:30] for key in ("unavailable", "tool_failed")]
# The readers hide values from the embedder, so without varied words every embedding would be a remembered one.
OPENERS = ["", "Hi, ", "Hello. ", "Good morning, ", "hey ", "Sorry, ", "Quick one: ", "OK ", "Right, ", "Afternoon! "]
PRICES = ["how much is", "what would it cost to send", "price for", "I need a quote for", "what do you charge for"]
GOODS = "books shoes toys papers shirts towels cups games tools hats socks pens maps cards mugs scarves".split()  # noqa: SIM905
KINDS = "old new used small spare blue red green plain heavy light clean".split()  # noqa: SIM905
CLOSERS = ["", "?", " please", ", thanks", " pls", "? Cheers", " then", " today"]


def converse(port: int, routes: list[tuple[str, str]], seed: int, turns: int) -> tuple[list[float], Counter]:
    """Return each turn's time, and the counts of failed, crossed and misread turns."""
    draw, link, thread = random.Random(seed), http.client.HTTPConnection("127.0.0.1", port), None
    times, faults, own_routes = [], Counter(), set()
    for turn in range(turns):
        weight = f"{draw.randint(1, 60)} lb"
        if turn % 4 == 3:  # only the conversation's memory holds the route
            message = f"make it {weight}"
        else:
            own_routes.add(route := draw.choice(routes))
            goods = f"{draw.choice(KINDS)} {draw.choice(GOODS)}"
            asking = f"{draw.choice(OPENERS)}{draw.choice(PRICES)} {weight} of {goods}"
            message = f"{asking} from {route[0]} to {route[1]}{draw.choice(CLOSERS)}"
        body, started = json.dumps({"message": message, "thread": thread}), time.perf_counter()
        link.request("POST", "/api/chat", body, {"Content-Type": "application/json"})
        reply = json.load(link.getresponse())
        times.append(time.perf_counter() - started)
        thread, asked = reply["thread"], (*route, weight)
        calls = [tuple(map(call["arguments"].get, ("origin", "destination", "weight"))) for call in reply["calls"]]
        if any(apology in reply["text"] for apology in APOLOGIES):
            faults["failed"] += 1
        elif any(call[:2] not in own_routes or call[2] not in (weight, None) for call in calls):
            faults["crossed"] += 1
        elif asked not in calls:
            faults["misread"] += 1
    return times, faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--thousands", type=int, default=20, help="of turns, ten to a conversation")
    args = parser.parse_args()
    with workbench() as (scratch, _):
        routes = [(route.origin, route.destination) for route in read_tariff(use_company(scratch / "company")).routes]
        with Server() as server, ThreadPoolExecutor(100) as pool:
            seconds(server.say, None, "hello")
            for thousand in range(1, args.thousands + 1):
                seeds, started = range(100 * thousand, 100 * thousand + 100), time.perf_counter()
                results = list(pool.map(lambda seed: converse(server.port, routes, seed, 10), seeds))
                rate, times = 1000 / (time.perf_counter() - started), [t for own, _ in results for t in own]
                faults = sum((own for _, own in results), Counter())
                print(
                    f"{thousand:2},000 turns: {rate:.0f} a second, median {median(times):.2f} s, "
                    f"99th percentile {quantiles(times, n=100)[-1]:.2f} s, faults {dict(faults)}, "
                    f"{psutil.Process(server.pid).memory_info().rss / 2**20:.0f} MB",
                    flush=True,
                )
            times, _ = converse(server.port, routes, 0, 500)
    early, late = median(times[:40]), median(times[-40:])
    print(f"one conversation: turns 1-40 {early * 1000:.0f} ms, 461-500 {late * 1000:.0f} ms; ratio {late / early:.2f}")


if __name__ == "__main__":
    main()
