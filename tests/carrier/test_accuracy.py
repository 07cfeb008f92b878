"""Floors on the project's own sets, with no chat model. They stand about two points under what was measured."""

import json
import re
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
from score import Company, judge_turn

from graph.understanding.training.examples import MARK, read_examples
from parceldesk.carrier import LOCALES
from parceldesk.ingest.loader import open_loader
from parceldesk.setup.startup import assemble

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def conversations(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@contextmanager
def open_company(settings, embedder, model):
    with open_loader(settings) as loader:
        loader.ensure_tables()
        with assemble(loader, lambda: (embedder, model)) as desk:
            yield desk


def verdicts(desk, cases, company):
    """Turns that want a passage, or a decline, are played and not counted."""
    for case in cases:
        heard = shown = ""
        for turn in case["turns"]:
            heard += turn["say"] + "\n"
            reply = desk.take_turn(case["id"], turn["say"]).public()
            if not any(want.keys() & {"policy", "decline"} for want in turn["want"]):
                yield judge_turn(turn | {"heard": heard, "shown": shown, "reply": reply}, company).name
            shown += reply["text"] + "\n"


@pytest.mark.parametrize(
    ("name", "is_trouble", "least_right", "most_wrong"),
    [("halyard", False, 95, 2.5), ("tessera", False, 95, 2.5), ("wren", True, 90, 2)],
)
def test_a_floor(ingested, tmp_path, embedder, model, name, is_trouble, least_right, most_wrong):
    folder = BENCHMARKS / "companies" / name
    cases = [
        case
        for case in conversations(BENCHMARKS / "cases" / f"{name}.jsonl")
        if case["kind"] not in ("policy", "decline")
    ]
    with open_company(ingested.model_copy(update={"company": folder, "home": tmp_path}), embedder, model) as desk:
        counts = Counter(
            verdicts(desk, [case for case in cases if (case["kind"] == "trouble") == is_trouble], Company(folder))
        )
    assert (
        100 * counts["RIGHT"] / counts.total() >= least_right and 100 * counts["WRONG"] / counts.total() <= most_wrong
    ), counts


def test_the_examples_use_known_labels_and_hold_no_case(desk):
    def words(text):
        return tuple(re.findall(r"\w+", MARK.sub(lambda mark: mark[3] or mark[0], text).lower().replace("'", "")))

    examples = read_examples(LOCALES / "en" / "examples")
    assert {example.intent for example in examples} == set(desk.context().local.tagger.facts["intents"])
    cases = (
        case
        for name in ("halyard", "tessera", "wren")
        for case in conversations(BENCHMARKS / "cases" / f"{name}.jsonl")
    )
    said = {words(turn["say"]) for case in cases for turn in case["turns"]}
    assert not {each for example in examples if len(each := words(example.text)) > 3} & said
