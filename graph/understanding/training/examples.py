"""Read the files of examples (docs/examples.md has their format), and fill one in with values."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from graph.values import Reader

LABELS = re.compile(r"([\w./]+)((?: +[+@]\w+)*) +\| (.+)")
MARK = re.compile(r"\{([-+<~]?)([\w.]+)(?:\|([^{}]+))?\}")

Fill = Callable[[str, str, str | None], tuple[str, str]]  # a mark's sign, name and own words, to words and a role


@dataclass(frozen=True)
class Request:
    intents: tuple[str, ...]  # any of them is right
    flags: frozenset[str]
    text: str


@dataclass(frozen=True)
class Example:
    requests: tuple[Request, ...]
    cues: tuple[str, ...] = ()  # what may have come before
    topic: str = ""

    @property
    def intent(self) -> str:
        return self.requests[0].intents[0]

    @property
    def text(self) -> str:
        return " ".join(request.text for request in self.requests)


@dataclass
class Sample:
    """An example as a customer might have typed it."""

    text: str = ""
    starts: list[int] = field(default_factory=list)  # of each request
    roles: list[tuple[str, int, int]] = field(default_factory=list)


@dataclass(frozen=True)
class Trial:
    """A sample, at some point of a conversation with some company."""

    sample: Sample
    requests: Sequence[Request]
    cues: Sequence[str]
    readers: Sequence[Reader]


def read_examples(folder: Path) -> list[Example]:
    examples = []
    for path in sorted(folder.glob("*.txt")):
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            try:
                examples += [_example(line, path.stem)] if line.strip() else []
            except ValueError as error:
                raise ValueError(f"{path.name}, line {number}: {error}") from None
    return examples


def _example(line: str, topic: str) -> Example:
    requests, cues = [], list[str]()
    for written in line.split(" || "):
        if not (found := LABELS.fullmatch(written.strip())):
            raise ValueError("write the labels, then ' | ', then the message")
        if set("{}") & set(MARK.sub("", found[3])):
            raise ValueError("a mark is malformed")
        cues += re.findall(r"@(\w+)", found[2])
        flags = frozenset(re.findall(r"\+(\w+)", found[2]))
        requests.append(Request(tuple(found[1].split("/")), flags, found[3].replace("\\n", "\n")))
    return Example(tuple(requests), tuple(cues), topic)


def sampled(requests: Iterable[Request], fill: Fill, random: Random) -> Sample:
    sample, habits = Sample(), _habits(random)
    for request in requests:
        sample.text += " " * bool(sample.text and not sample.text[-1].isspace())
        sample.starts.append(len(sample.text))
        done = 0
        for mark in MARK.finditer(request.text):
            sample.text += habits(request.text[done : mark.start()])
            words, role = fill(mark[1], mark[2], mark[3])
            sample.roles.append((role, len(sample.text), len(sample.text) + len(words)))
            sample.text += words
            done = mark.end()
        sample.text += habits(request.text[done:])
    recased = random.choices([sample.text, sample.text.lower(), sample.text.upper()], [78, 20, 2])[0]
    if len(recased) == len(sample.text):
        sample.text = recased
    return sample


def _habits(random: Random) -> Callable[[str], str]:
    """One writer's way with punctuation and spelling."""
    punctuates, slips = random.random() > 0.15, random.choice([0, 0, 0.08])

    def mistyped(found: re.Match[str]) -> str:
        word, at = found[0], random.randrange(1, len(found[0]) - 1)
        typos = [word[:at] + word[at + 1] + word[at] + word[at + 2 :], word[:at] + word[at + 1 :]]
        return random.choice(typos) if random.random() < slips else word

    def typed(text: str) -> str:
        return re.sub(r"[^\W\d]{4,}", mistyped, text if punctuates else re.sub(r"[.,?!](?= |$)|'", "", text))

    return typed
