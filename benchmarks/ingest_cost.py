"""Time `parceldesk ingest` beside embedding its passages directly, then an edit, then questions."""

import argparse
import json
import os
import random
import resource
import shutil
import subprocess
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from turn_cost import PROGRAM, seconds

from knowledge.index import PASSAGE, current
from parceldesk.loading import DEMO
from parceldesk.ollama.models import CHAT, EMBED, Models
from parceldesk.ollama.server import running_ollama
from parceldesk.records import Records
from parceldesk.settings import read_settings

HERE = Path(__file__).parent
SAMPLE = 3000


def write_documents(folder: Path, count: int, paragraphs: int) -> None:
    """Shuffle the evaluation companies' paragraphs into documents. Each has its own title, so no passage repeats."""
    pages = sorted((HERE / "companies").rglob("*.md"))
    prose = [line for page in pages for line in page.read_text("utf-8").splitlines() if line[:1].isalpha()]
    draw = random.Random(0)
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.md").write_text(
            "\n\n".join([f"# Notice {number}", *draw.sample(prose, paragraphs)]), "utf-8"
        )


def question_time() -> float:
    cases = [json.loads(line) for line in (HERE / "cases" / "demo.jsonl").read_text("utf-8").splitlines()]
    questions = [case["turns"][0]["say"] for case in cases if case["kind"] in ("policy", "decline")]
    lines = "".join(json.dumps({"thread": str(n), "message": text}) + "\n" for n, text in enumerate(questions))
    subprocess.run([PROGRAM, "chat", "--json"], input=lines, text=True, check=True, capture_output=True)
    with closing(Records(read_settings().home_folder)) as records:
        return median(turn.ms for turn in records.latest(len(questions)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=int)
    parser.add_argument("--paragraphs", type=int, default=5)
    args = parser.parse_args()
    cache = read_settings().cache
    with running_ollama(read_settings().ollama_host, cache) as host, tempfile.TemporaryDirectory() as scratch:
        company, home = Path(scratch, "company"), Path(scratch, "home")
        shutil.copytree(DEMO, company, ignore=shutil.ignore_patterns("docs"))
        write_documents(company / "docs", args.documents, args.paragraphs)
        os.environ |= {"OLLAMA_HOST": host, "PARCELDESK_COMPANY": str(company), "PARCELDESK_HOME": str(home)}
        os.environ |= {choice.variable: choice.substitute for choice in (CHAT, EMBED)}
        embedder = Models(host, cache).embedder(EMBED.substitute)
        embedder.embed(["load the model"])
        ingest = partial(subprocess.run, [PROGRAM, "ingest"], check=True, capture_output=True)

        first = seconds(ingest)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        with current(home / "index") as index:
            texts = [
                PASSAGE.validate_json(body).searched for (body,) in index.database.execute("SELECT body FROM passages")
            ]
        sample = random.Random(0).sample(texts, min(SAMPLE, len(texts)))
        direct = seconds(partial(embedder.embed, sample)) * len(texts) / len(sample)
        with (company / "docs" / "0.md").open("a", encoding="utf-8") as file:
            file.write("\n\nOne more sentence.")
        edit = seconds(ingest)
        print(f"{args.documents} documents, {len(texts)} passages: first ingest {first:.1f} s, peak {peak:.0f} MB")
        print(f"embedding directly {direct:.1f} s (from {len(sample)} passages): ratio {first / direct:.2f}")
        print(f"after one edit {edit:.1f} s: {edit / first:.1%} of the first")
        print(f"median question {question_time():.0f} ms")


if __name__ == "__main__":
    main()
