"""Write a small home with the `parceldesk` on PATH: `python tests/stored/write.py tests/stored/format-N.zip`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from parceldesk.records import Records, schema
from parceldesk.records.filings import Filing
from parceldesk.settings import Settings

MESSAGES = [
    ("quote", "price from Lyon to Milan?"),
    ("gap", "Do you sponsor football clubs?"),
    ("ticket", "track TRK123456789"),
    ("ticket", "let me talk to a human"),
    ("ticket", "it's pat@customer.example"),
]


def add_parcel_records(home):
    """These are written directly, so that every format's fixture holds the same five turns."""
    with closing(Records(Settings(home=home))) as records:
        (ticket,) = records.tickets.listed()
        records.tickets.update(ticket.id, parcels="TRK123456789")
        records.tries.take("TRK123456789")
        about = {"ticket": ticket.id, "thread": ticket.thread, "at": ticket.opened, "tracking_number": "TRK123456789"}
        with records.engine.begin() as database:
            database.execute(schema.filings.insert(), dict(Filing(id="F", kind="claim", words="It is wet.", **about)))


with tempfile.TemporaryDirectory() as scratch:
    company = shutil.copytree(Path(__file__).parents[2] / "parceldesk/demo", Path(scratch, "company"))
    shutil.rmtree(company / "docs")
    (company / "docs").mkdir()
    (company / "docs/pianos.md").write_text("# Piano storage\n\nWe store a piano for 100 days.")
    lines = "".join(json.dumps({"thread": thread, "message": message}) + "\n" for thread, message in MESSAGES)
    folders = {"PARCELDESK_COMPANY": str(company), "PARCELDESK_HOME": f"{scratch}/home"}
    subprocess.run(["parceldesk", "chat", "--json"], input=lines, text=True, env=os.environ | folders, check=True)
    add_parcel_records(Path(scratch, "home"))
    shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", f"{scratch}/home")
