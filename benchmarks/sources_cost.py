"""Load a million shipments, and time tracking in them beside the demo; then five slow lookups in one message."""

import json
import random
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread

from bench import PROGRAM, Chat, measured_run, seconds, use_company, workbench

SHIPMENTS = 1_000_000


def add_shipments(company: Path) -> list[str]:
    """Repeat the demo's parcels and their scans under new numbers, in no order."""
    numbers = [f"TRK{n:09}" for n in random.Random(0).sample(range(10**8), SHIPMENTS)]
    parcels, scans = ((company / f"{name}.csv").read_text().splitlines()[1:] for name in ("shipments", "events"))
    stories = [(line[12:], [scan[12:] for scan in scans if scan[:12] == line[:12]]) for line in parcels]
    with (company / "shipments.csv").open("a") as shipments, (company / "events.csv").open("a") as events:
        for n, number in enumerate(numbers):
            parcel, own = stories[n % len(stories)]
            shipments.write(f"{number}{parcel}\n")
            events.write(f"{number}{own[-1]}\n")
    return numbers


class SlowApi(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        time.sleep(0.2)
        parcel = {"tracking_number": self.path[-12:], "origin_country": "France", "destination_country": "Spain"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(
            json.dumps(parcel | {"weight": 1, "status": "In Transit", "last_update": "2027-01-11"}).encode()
        )

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    with workbench() as (scratch, _):
        lines = (use_company(scratch / "demo") / "shipments.csv").read_text().splitlines()[1:]
        with Chat() as small:
            small.say("start", "hello")
            numbers = add_shipments(use_company(scratch / "large"))
            print(
                "a million shipments and as many events: {:.0f} s, {:.0f} MB".format(*measured_run(PROGRAM, "ingest"))
            )
            with Chat() as large:
                times = [
                    (
                        seconds(small.say, n, f"where is {lines[n % len(lines)][:12]}"),
                        seconds(large.say, n, f"where is {numbers[n * 4001]}"),
                    )
                    for n in range(200)
                ]
        demo, million = map(median, zip(*times, strict=True))
        print(f"a tracking turn: {million * 1000:.1f} ms against {demo * 1000:.1f} ms; ratio {million / demo:.2f}")

        with ThreadingHTTPServer(("127.0.0.1", 0), SlowApi) as api:
            Thread(target=api.serve_forever, daemon=True).start()
            with (use_company(scratch / "live") / "company.toml").open("a") as file:
                file.write(f'\n[tracking_api]\nurl = "http://127.0.0.1:{api.server_port}"\n')
            message = f"track {', '.join(numbers[:5])}"
            with Chat() as chat:
                assert chat.say("start", message)["text"].count("In Transit") == 5
                taken = median(seconds(chat.say, n, message) for n in range(11))
            print(f"five lookups of 200 ms: {taken * 1000:.0f} ms")


if __name__ == "__main__":
    main()
