"""Time lookup turns beside another version's, in one run. The two take each message in turn."""

import argparse
from pathlib import Path
from statistics import fmean, median

from bench import LOOKUPS, PROGRAM, Chat, read_cases, seconds, use_company, workbench


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("company", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("other", help="the other version's parceldesk program")
    args = parser.parse_args()
    cases = [case for case in read_cases(args.cases) if case["kind"] in (*LOOKUPS, "missing", "followup")]
    with workbench() as (scratch, _):
        chats = []
        for name, program in {"this": PROGRAM, "other": args.other}.items():
            use_company(scratch / name, args.company)
            chats.append(Chat(program))
            chats[-1].say("start", "hello")
        with chats[0], chats[1]:
            said = [(case["id"], turn["say"]) for case in cases for turn in case["turns"]]
            ours, theirs = zip(*([seconds(chat.say, *each) for chat in chats] for each in said), strict=True)
    for name, middle in {"median": median, "mean": fmean}.items():
        this, other = middle(ours) * 1000, middle(theirs) * 1000
        print(f"{name} of {len(said)} turns: {this:.1f} ms against {other:.1f} ms, {this / other:.2f} times")


if __name__ == "__main__":
    main()
