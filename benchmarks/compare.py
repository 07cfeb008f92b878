"""Score Parceldesk and the plain agent on the same conversations, in one run on one Ollama."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from bench import PROGRAM, read_cases, workbench
from score import Company, Json, judge_turn, play, summarise

HERE = Path(__file__).parent
PRODUCT = [PROGRAM, "chat", "--json"]
PEER = [sys.executable, str(HERE / "plain_agent.py")]


def groups(turn: Json) -> list[str]:
    """A turn counts under its kind, and under what it wants."""
    wants = {name for want in turn["want"] for name in want}
    wanted = next((name for name in ("policy", "decline") if name in wants), None)
    pooled = [f"**wants {wanted}**", "**policy or decline**"] if wanted else ["**lookups**"]
    pooled = [] if turn["kind"] == "trouble" else pooled
    return [turn["kind"], *pooled, "**all**"]


def scored(cases: list[Json], command: list[str], folder: Path) -> list[Json]:
    company = Company(folder)
    return [turn | {"verdict": judge_turn(turn, company).name} for turn in play(cases, command, folder)]


def print_table(runs: dict[str, list[Json]]) -> None:
    columns = [f"{name}: right, wrong, median, mean" for name in runs] + ["faster by median, mean"] * (len(runs) - 1)
    print("| turns | n |", " | ".join(columns), "|\n|" + " --- |" * (len(columns) + 2))
    names = dict.fromkeys(name for turn in runs["Parceldesk"] for name in groups(turn))
    for name in sorted(names, key=lambda name: (name.startswith("*"), name == "**all**")):
        sums = [summarise([turn for turn in turns if name in groups(turn)]) for turns in runs.values()]
        cells = [f"{s['right']}%, {s['wrong']}%, {s['median_s']} s, {s['mean_s']} s" for s in sums]
        cells += [", ".join(f"{peer[k] / sums[0][k]:.0f}×" for k in ("median_s", "mean_s")) for peer in sums[1:]]
        print(f"| {name} | {sums[0]['turns']} |", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("company", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--peer", type=int, metavar="N", help="also run both on every Nth conversation")
    parser.add_argument("--log", type=Path, help="write Parceldesk's judged turns here")
    args = parser.parse_args()
    cases = read_cases(args.cases)
    with workbench():
        turns = scored(cases, PRODUCT, args.company)
        if args.log:
            args.log.write_text("".join(json.dumps(turn) + "\n" for turn in turns), "utf-8")
        print_table({"Parceldesk": turns})
        if args.peer:
            subprocess.run([sys.executable, HERE / "import_models.py"], check=True)
            some = cases[:: args.peer]
            print(flush=True)
            print_table({"Parceldesk": scored(some, PRODUCT, args.company), "peer": scored(some, PEER, args.company)})


if __name__ == "__main__":
    main()
