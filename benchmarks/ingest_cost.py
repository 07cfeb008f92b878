"""Time `parceldesk ingest` beside embedding its passages directly, then an edit, then questions."""

import argparse
import random
import shutil
from pathlib import Path
from statistics import median

from bench import PROGRAM, Chat, measured_run, read_cases, seconds, use_company, workbench

from knowledge.indexing.index import PASSAGE
from parceldesk.settings import read_settings
from parceldesk.setup.ollama.models import EMBED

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
    cases = read_cases(HERE / "cases" / "demo.jsonl")
    questions = [case["turns"][0]["say"] for case in cases if case["kind"] in ("policy", "decline")]
    with Chat() as chat:
        return median(seconds(chat.say, *question) for question in enumerate(questions)) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=int)
    parser.add_argument("--paragraphs", type=int, default=5)
    args = parser.parse_args()
    with workbench() as (scratch, models):
        company = use_company(scratch / "company")
        shutil.rmtree(company / "docs")
        write_documents(company / "docs", args.documents, args.paragraphs)
        embedder = models.embedder(EMBED.substitute)
        embedder.embed(["load the model"])

        first, peak = measured_run(PROGRAM, "ingest")
        with read_settings().index.current() as index:
            texts = [
                PASSAGE.validate_json(body).searched for (body,) in index.database.execute("SELECT body FROM passages")
            ]
        sample = random.Random(0).sample(texts, min(SAMPLE, len(texts)))
        direct = seconds(embedder.embed, sample) * len(texts) / len(sample)
        with (company / "docs" / "0.md").open("a", encoding="utf-8") as file:
            file.write("\n\nOne more sentence.")
        edit, _ = measured_run(PROGRAM, "ingest")
        print(f"{args.documents} documents, {len(texts)} passages: first ingest {first:.1f} s, peak {peak:.0f} MB")
        print(f"embedding directly {direct:.1f} s (from {len(sample)} passages): ratio {first / direct:.2f}")
        print(f"after one edit {edit:.1f} s: {edit / first:.1%} of the first")
        print(f"median question {question_time():.0f} ms")


if __name__ == "__main__":
    main()
