"""Train the tagger on the examples, then fit its thresholds on the ones that were held out."""

import argparse
import json
import tomllib
import zlib
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import Any

from safetensors.numpy import load_file, save_file

from graph.language import Language
from graph.understanding.encoder import Difference, HubModel
from graph.understanding.tagger import Tagger
from graph.understanding.training.calibration import calibrate
from graph.understanding.training.examples import Example, Trial, read_examples, sampled
from graph.understanding.training.shortlist import fit_shortlist
from knowledge.fitted import Arrays
from parceldesk.carrier import LOCALES, WEIGHTS
from parceldesk.carrier.files.tariff import read_tariff
from parceldesk.carrier.needs import NEEDS
from parceldesk.carrier.readers.gazetteer import load_gazetteer
from parceldesk.carrier.training.fillers import Filler, towns_by_country
from parceldesk.carrier.training.variations import FRAGMENTS, Variations, cues_for
from parceldesk.settings import read_settings
from parceldesk.setup.folders import DEMO

BASE = "sentence-transformers/all-MiniLM-L12-v2"
COMPANIES = 24
HELD_OUT = 20  # one example in so many
UNMET = {"off_topic", "action", "change_delivery", "missed_delivery", "claim", "charges", "find_point", "investigate"}
NOT_MESSAGES = {"scan", "catalogue"}


class Corpus:
    """One language's examples, and the means to turn them into messages."""

    def __init__(self, folder: Path, fitted: Path) -> None:
        self.folder, self.random = folder, Random(0)
        words = tomllib.loads((folder / "fillers.toml").read_text("utf-8"))
        world, language = load_gazetteer(fitted), Language.load(folder.name, LOCALES)
        towns, model = towns_by_country(world), read_tariff(DEMO)
        self.fillers = [Filler(words, towns, model, world, language, self.random) for _ in range(COMPANIES)]
        self.examples = examples = read_examples(folder / "examples")
        self.held_out = [example for example in examples if _is_held_out(example)]
        self.variations = Variations([e for e in examples if not _is_held_out(e)], words, self.random)

    def trials(self, examples: Iterable[Example]) -> Iterator[Trial]:
        for example in examples:
            filler, cues = self.random.choice(self.fillers), cues_for(example, self.random)
            readers = [] if NOT_MESSAGES.intersection(cues) else filler.readers
            yield Trial(sampled(example.requests, filler, self.random), example.requests, cues, readers)

    def ordinary_messages(self) -> list[str]:
        """Requests that the assistant meets by itself. Any other may well be an added tool's."""
        own = (e for e in self.held_out if not e.cues and e.intent not in UNMET)
        return [sampled(example.requests, self.fillers[0], self.random).text for example in own]

    def added_tools(self) -> list[dict[str, Any]]:
        text = (self.folder / "added_tools.json").read_text("utf-8")
        return list(json.loads(text.replace("{tracking_number}", self.fillers[0]("", "tracking_number", None)[0])))


def _is_held_out(example: Example) -> bool:
    return example.topic not in FRAGMENTS and zlib.crc32(example.text.encode()) % HELD_OUT == 0


def _train(corpora: list[Corpus], base: HubModel, epochs: int, path: Path, new_topics: list[str]) -> None:
    from graph.understanding.training.fit import Start, fit  # noqa: PLC0415 - only this needs PyTorch

    def draw() -> Iterator[Trial]:
        return (trial for corpus in corpora for trial in corpus.trials(corpus.variations))

    learned = (example.requests for corpus in corpora for example in corpus.examples if example.topic not in new_topics)
    arrays, labels = fit(base, draw, epochs, Start(Difference.load(path), learned) if new_topics else None)
    run = sha256(b"".join(array.tobytes() for array in arrays.values())).hexdigest()[:16]
    _save(arrays, {"base": base.name, "run": run, "temperature": 1, "needs": list(NEEDS), **labels}, path)


def _save(arrays: Arrays, facts: dict[str, Any], path: Path) -> None:
    save_file(arrays, path, {"facts": json.dumps(facts)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=7, help="0 keeps the weights, and fits only the rest")
    parser.add_argument("--base", default=BASE, help="a BERT on Hugging Face")
    parser.add_argument(
        "--new", nargs="+", default=[], metavar="TOPIC", help="go on from the last run, for these files"
    )
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options, settings = parser.parse_args(), read_settings()
    corpora = [Corpus(folder, settings.fitted_folder) for folder in sorted(LOCALES.iterdir())]
    if options.epochs:
        _train(corpora, HubModel(options.base, settings.cache), options.epochs, options.out, options.new)
    tagger = Tagger(options.out, settings.cache)
    calibrate(tagger, [trial for corpus in corpora for trial in corpus.trials(corpus.held_out * 3)], NEEDS)
    tools = [tool for corpus in corpora for tool in corpus.added_tools()]
    ordinary = [text for corpus in corpora for text in corpus.ordinary_messages()]
    readers = corpora[0].fillers[0].readers
    number = next(reader for reader in readers if reader.name == "tracking_number")
    tagger.facts["shortlist"] = fit_shortlist(tagger, tools, ordinary, readers, number, NEEDS)
    print({name: fact for name, fact in tagger.facts.items() if not isinstance(fact, list)})
    _save(load_file(options.out), tagger.facts, options.out)


if __name__ == "__main__":
    main()
