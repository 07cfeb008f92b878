"""What a message asks for, and what part each value plays in it, both learned from example requests."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import pairwise
from pathlib import Path

import numpy as np

from graph import linear
from graph.cues import CUES, WORDS
from graph.linear import Linear, cached_arrays
from graph.values import Mention, Readable
from knowledge.embedder import Embedder, Progress, Vectors, silent

Examples = Mapping[str, Sequence[str]]
PLACEHOLDER = re.compile(r"\{(-?)(\w+)\}")
TOKEN = re.compile(r"\{\w+\}|[^\W_]+(?:'[a-z]+)?|[?,.;:]|-*>|→|-")
EMBEDDING_WEIGHT = 0.8  # against the words' weight of one; chosen by cross-validation


def read_examples(*folders: Path) -> dict[str, list[str]]:
    """Read one file of requests a label. `{origin}` stands for a value, and `{-origin}` for a rejected one."""
    examples: dict[str, list[str]] = {}
    for path in (path for folder in folders for path in sorted(folder.glob("*.txt"))):
        examples.setdefault(path.stem, []).extend(filter(None, path.read_text("utf-8").splitlines()))
    return examples


class Classifier:
    """Values are masked before it sees a message, so one fit serves any company."""

    def __init__(
        self,
        examples: Examples,
        kinds: Mapping[str, Readable],
        embedder: Embedder,
        cache: Path,
        progress: Progress = silent,
    ) -> None:
        self._kinds, self._embedder, self._cache = kinds, embedder, cache
        self._stand_ins = {kind.name: kind.stand_in for kind in kinds.values()}
        sources = [Path(file).read_text("utf-8") for file in (__file__, linear.__file__)]
        fit = _digest(examples, embedder.identity, self._stand_ins, WORDS, sources)
        self._requests = Linear.cached(cache / f"requests-{fit}.npz", lambda: self._fit_requests(examples, progress))
        self._roles = self._rejections = None
        if kinds:
            self._roles = Linear.cached(cache / f"roles-{fit}.npz", lambda: self._fit_tags(examples, roles=True))
            self._rejections = Linear.cached(
                cache / f"rejections-{fit}.npz", lambda: self._fit_tags(examples, roles=False)
            )

    def classify(self, texts: Sequence[str]) -> list[tuple[dict[str, float], Vectors]]:
        """Score masked texts against every label, for one call to the embedder."""
        vectors = self._embedder.embed([self._spoken(text) for text in texts])
        return [
            (self._requests.predict(_wording(text), vector * EMBEDDING_WEIGHT), vector)
            for text, vector in zip(texts, vectors, strict=True)
        ]

    def tag(self, text: str, mentions: Sequence[Mention]) -> list[Mention]:
        """Mark which mentions are rejected, and how well each fits each argument of its kind."""
        if not (self._roles and self._rejections):
            return list(mentions)
        return [
            replace(m, roles=self._roles.predict(around), rejected=self._rejections.predict(around)["-"] > 0.5)
            for m, around in zip(mentions, _surroundings(mask(text, mentions)), strict=True)
        ]

    def _spoken(self, masked: str) -> str:
        return PLACEHOLDER.sub(lambda found: self._stand_ins.get(found[2], found[2]), masked)

    def _masked(self, example: str) -> str:
        return PLACEHOLDER.sub(lambda p: f"{{{self._kinds[p[2]].name}}}" if p[2] in self._kinds else p[2], example)

    def _fit_requests(self, examples: Examples, progress: Progress) -> Linear:
        texts, labels, vectors = list[str](), list[str](), list[Vectors]()
        total = sum(map(len, examples.values()))
        for label, lines in examples.items():
            masked = [self._masked(line) for line in lines]
            vectors.append(self._vectors(masked, lambda done, _: progress(len(texts) + done, total)))
            texts += masked
            labels += [label] * len(lines)
        return Linear.fit([_wording(text) for text in texts], labels, np.vstack(vectors) * EMBEDDING_WEIGHT, 40)

    def _vectors(self, masked: Sequence[str], progress: Progress) -> Vectors:
        """Embed one label's examples. Each label is cached apart, so a new tool embeds only its own."""
        texts = [self._spoken(text) for text in masked]
        path = self._cache / f"examples-{_digest(texts, self._embedder.identity)}.npz"
        return cached_arrays(path, lambda: {"vectors": self._embedder.embed(texts, progress)})["vectors"]

    def _fit_tags(self, examples: Examples, *, roles: bool) -> Linear:
        rows, labels = [], []
        for line in (line for lines in examples.values() for line in lines):
            marks = [(sign, name) for sign, name in PLACEHOLDER.findall(line) if name in self._kinds]
            for (sign, name), around in zip(marks, _surroundings(self._masked(line)), strict=True):
                rows.append(around)
                labels.append(name if roles else sign or "+")
        # Both labels must occur, even where the examples reject nothing or name one argument.
        return Linear.fit([*rows, [], []], [*labels, "-", "+"], None, 100)


def mask(text: str, mentions: Sequence[Mention], start: int = 0, end: int | None = None) -> str:
    """Return a stretch of the text with each mention replaced by its kind's placeholder."""
    text = text.replace("{", "(").replace("}", ")")
    pieces = []
    for mention in mentions:
        pieces += [text[start : mention.start], f"{{{mention.kind}}}"]
        start = mention.end
    return "".join([*pieces, text[start:end]]).strip()


def _tokens(masked: str) -> list[str]:
    return [token.replace("'", "") for token in TOKEN.findall(masked.lower().replace("’", "'"))]


def _wording(masked: str) -> list[str]:
    tokens = _tokens(masked)
    words = [token for token in tokens if token[0].isalnum() or token[0] == "{"]
    pairs = [f"{a} {b}" for a, b in pairwise(["^", *words, "$"])]
    return [*tokens, *pairs, *(f"{word[:4]}*" for word in words if len(word) > 4 and word[0] != "{")]


def _surroundings(masked: str) -> Iterator[list[str]]:
    """Describe each placeholder by the words around it."""
    tokens = [token for token in _tokens(masked) if token not in ("the", "a", "an")]
    story = [cue for cue in ("inbound", "outbound") if CUES[cue].search(" ".join(tokens))] or ["untold"]
    story += [f"{word}{n}" for word in story for n in range(3)]  # repeated, to weigh as much as the nearby words
    for at, token in enumerate(tokens):
        if token[0] != "{":
            continue
        left, right = [*reversed(tokens[:at]), "^", "^", "^"], [*tokens[at + 1 :], "$", "$", "$"]
        near = {"<": _phrase(left), ">": _phrase(right)}
        order = f"{token} {min(left.count(token), 2)} {min(right.count(token), 1)}"
        features = [token, order, f"{left[0]} _ {right[0]}", f"{left[0]} _ {order}"]
        # Whose place it is, crossed with who sends to whom, places the ends in a story.
        speaker = any(CUES["speaker"].fullmatch(word) for word in near["<"][:4])
        if left[0] in ("in", "at"):
            features += [f"{speaker} {word}" for word in story]
        for side, words in (("<", left), (">", right)):
            features += [f"{side}{' '.join(words[:size])}" for size in (1, 2, 3)]
            features += [f"{side}{side}{word}" for word in near[side]]
            features += [f"{side}{words[0]} {token}"]
            if token in words:  # its partner's preposition tells as much as its own
                other = words.index(token)
                features.append(f"partner{side}{words[other + 1 if side == '<' else other - 1]}")
            if denied := [n for n, word in enumerate(near[side]) if CUES["negation"].fullmatch(word)]:
                features += [f"not{side}", f"not{side}{token}", f"not{side}{min(denied[0], 3)}"]
        yield features


def _phrase(tokens: list[str]) -> list[str]:
    """Take the words up to the next value or punctuation mark."""
    end = next(n for n, token in enumerate(tokens) if not token[0].isalnum() or token == "but")
    return tokens[: min(end, 6)]


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
