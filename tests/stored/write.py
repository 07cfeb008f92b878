"""Write a small home with the `parceldesk` on PATH: `python tests/stored/write.py tests/stored/format-N.zip`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

MESSAGES = [
    ("quote", "price from Lyon to Milan?"),
    ("gap", "Do you sponsor football clubs?"),
    ("ticket", "track TRK123456789"),
    ("ticket", "let me talk to a human"),
    ("ticket", "it's pat@customer.example"),
]

with tempfile.TemporaryDirectory() as scratch:
    company = shutil.copytree(Path(__file__).parents[2] / "parceldesk/demo", Path(scratch, "company"))
    shutil.rmtree(company / "docs")
    (company / "docs").mkdir()
    (company / "docs/pianos.md").write_text("# Piano storage\n\nWe store a piano for 100 days.")
    lines = "".join(json.dumps({"thread": thread, "message": message}) + "\n" for thread, message in MESSAGES)
    folders = {"PARCELDESK_COMPANY": str(company), "PARCELDESK_HOME": f"{scratch}/home"}
    subprocess.run(["parceldesk", "chat", "--json"], input=lines, text=True, env=os.environ | folders, check=True)
    shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", f"{scratch}/home")
