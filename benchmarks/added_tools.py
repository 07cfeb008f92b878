"""What added tools cost a company's own conversations, and how often a request reaches the right one."""

import argparse
import json
from collections import Counter
from pathlib import Path

from bench import Chat, read_cases, use_company, workbench
from compare import PRODUCT, print_table, scored
from score import Json

HERE = Path(__file__).with_name("tools")
TYPES = {"string": "str", "integer": "int", "number": "float"}


def install(tools: list[Json], company: Path) -> None:
    source = "from graph.tool import tool\n"
    for each in tools:
        parameters = ", ".join(f"{name}: {TYPES[kind]}" for name, kind in each["parameters"].items())
        source += f"@tool(read_only={each['read_only']}, examples={each['examples']}, render=str)\n"
        source += f"def {each['name']}({parameters}):\n    {each['description']!r}\n    return 'A result.'\n"
    (company / "tools").mkdir()
    (company / "tools" / "added.py").write_text(source, "utf-8")


def outcome(chat: Chat, thread: int, request: Json) -> str:
    reply = chat.say(thread, request["say"])
    if reply["text"].startswith("Please confirm"):
        reply = chat.say(thread, "yes")
    for call in reply["calls"]:
        if call["tool"] == request["tool"]:
            is_same = json.dumps(call["arguments"]).lower() == json.dumps(request["arguments"]).lower()
            return "right tool and values" if is_same else "right tool, other values"
    return "another added tool" if "A result." in reply["text"] else "no added tool"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cost", nargs=2, type=Path, metavar=("COMPANY", "CASES"))
    parser.add_argument("--requests", type=Path)
    args = parser.parse_args()
    groups = {name: json.loads((HERE / f"{name}.json").read_bytes()) for name in ("unrelated", "related")}
    with workbench() as (scratch, _):
        if args.cost:
            cases = read_cases(args.cost[1])
            install(groups["unrelated"], added := use_company(scratch / "added", args.cost[0]))
            runs = {"Parceldesk": scored(cases, PRODUCT, args.cost[0]), "30 added": scored(cases, PRODUCT, added)}
            print_table(runs)
            for before, after in zip(*runs.values(), strict=True):
                if before["verdict"] != after["verdict"]:
                    print(after["verdict"], repr(after["say"]), [call["tool"] for call in after["reply"]["calls"]])
        for name, tools in groups.items() if args.requests else ():
            install(tools, use_company(scratch / name))
            requests = read_cases(args.requests)
            own = [request for request in requests if any(tool["name"] == request["tool"] for tool in tools)]
            with Chat() as chat:
                print(name, len(own), dict(Counter(outcome(chat, *each) for each in enumerate(own))), flush=True)


if __name__ == "__main__":
    main()
