"""How well content gaps are grouped, and whether an editor's answer closes one."""

from contextlib import nullcontext
from itertools import combinations
from pathlib import Path

from bench import read_cases, use_company, workbench

from knowledge.embedder import silent
from parceldesk.settings import read_settings
from parceldesk.setup.startup import open_desk
from parceldesk.staff.editing import Editor
from parceldesk.staff.grouping import Group, open_groups

CASES = Path(__file__).with_name("cases") / "gaps.jsonl"


def main() -> None:
    topics = read_cases(CASES)
    topic_of = {question: number for number, topic in enumerate(topics) for question in topic["questions"]}
    with workbench() as (scratch, _):
        use_company(scratch / "company")
        with open_desk(read_settings()) as desk:
            asked = {desk.take_turn(question, question).trace: question for question in topic_of}
            groups = open_groups(desk.records.gaps, desk.context())
            gaps = {gap.turn: topic_of[asked[gap.turn]] for group in groups for gap in group.gaps}
            joined = [gaps[a.turn] == gaps[b.turn] for group in groups for a, b in combinations(group.gaps, 2)]
            alike = sum(a == b for a, b in combinations(gaps.values(), 2))
            print(f"{len(gaps)} of {len(asked)} questions became gaps, in {len(groups)} groups")
            print(f"pairs joined rightly: {sum(joined)} of {alike}; wrongly: {len(joined) - sum(joined)}")

            closed = tried = 0
            for number, topic in enumerate(topics):
                if own := next((group for group in groups if gaps[group.gaps[0].turn] == number), None):
                    group = Group([gap for gap in own.gaps if gaps[gap.turn] == number])
                    outcome = Editor(desk).answer(
                        group, group.questions[0], topic["answer"], lambda *_: nullcontext(silent)
                    )
                    closed, tried = closed + (not outcome.refused), tried + 1
            print(f"groups closed by one answer: {closed} of {tried}")


if __name__ == "__main__":
    main()
