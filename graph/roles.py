"""The part that each value plays in a message: which argument it is, and whether it is being refused."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from graph.cues import CUES, WORDS, has_cue
from graph.linear import Linear
from graph.masking import PLACEHOLDER, Examples, mask, mask_example, tokens
from graph.values import Mention, Readable
from knowledge.fitted import fingerprint
from knowledge.terms import content_words

REFUSED_BEFORE = re.compile(
    rf"(?<!\w)(?:(?:{WORDS['negation']})(?: (?:{WORDS['filler']}))*|{WORDS['replacing']})"
    r"(?: \{\w+\} (?:or|nor|and))* $"
)
REFUSED_AROUND = re.compile(WORDS["refused_around"])
OWNER = re.compile(r"(?i)\b(?:my|our|your|their|his|her) (?=\{)")  # "to our Polish branch" is "to Poland"
LEARNED_REFUSAL = 0.7  # grammar catches the plain refusals, so the model must be sure of the others


class Roles:
    def __init__(self, examples: Examples, kinds: Mapping[str, Readable], cache: Path) -> None:
        fit = fingerprint(examples, {name: kind.name for name, kind in kinds.items()}, WORDS, Path(__file__))
        self._roles = Linear.cached(cache / f"roles-{fit}.npz", lambda: _fit(examples, kinds, roles=True))
        self._refusals = Linear.cached(cache / f"refusals-{fit}.npz", lambda: _fit(examples, kinds, roles=False))

    def tag(self, text: str, mentions: Sequence[Mention]) -> list[Mention]:
        masked = mask(text, mentions)
        # With nothing but values and function words, there is no word that could refuse one.
        could_refuse = has_cue("negation", text) or bool(content_words(PLACEHOLDER.sub("", masked)))
        return [
            replace(
                mention,
                roles=self._labelled(text[: mention.start]) or self._roles.predict(around),
                rejected="refused" in around or (could_refuse and self._seems_refused(around)),
            )
            for mention, around in zip(mentions, _surroundings(masked), strict=True)
        ]

    def _seems_refused(self, around: list[str]) -> bool:
        return "kept" not in around and self._refusals.predict(around)["-"] > LEARNED_REFUSAL

    def _labelled(self, before: str) -> dict[str, float]:
        """A value that comes under an argument's own name, as on a form, is that argument."""
        label = re.search(r"(\w+)(?: country| city)?(?: ?[:=-]| is)? ?(?:the )?$", before.lower())
        return {label[1]: 1.0} if label and label[1] in self._roles.labels else {}


def _fit(examples: Examples, kinds: Mapping[str, Readable], *, roles: bool) -> Linear:
    rows, labels = [], []
    for line in (line for lines in examples.values() for line in lines):
        marks = [(sign, name) for sign, name in PLACEHOLDER.findall(line) if name in kinds]
        for (sign, name), around in zip(marks, _surroundings(mask_example(line, kinds)), strict=True):
            rows.append(around)
            labels.append(name if roles else sign or "+")
    # Two labels must occur, even where the examples refuse nothing or name no argument.
    return Linear.fit([*rows, ["none"], ["none"]], [*labels, "-", "+"], None, 30)


def _by_grammar(before: str, after: str) -> str:
    """Tell a plain refusal, and the double negative of "don't drop it", from all the rest."""
    if found := REFUSED_BEFORE.search(before):
        earlier = " ".join(_phrase([*reversed(before[: found.start()].split()), "^"])[:4])
        denial = r"\b(?:dont|not|cant|wouldnt|never|no)\b"
        return "kept" if re.search(denial, earlier.removeprefix("no")) and not re.match(denial, found[0]) else "refused"
    return "refused" if REFUSED_AROUND.search(f"{before}_ {after}") else "unsaid"


def _surroundings(masked: str) -> Iterator[list[str]]:
    """Describe each placeholder by the words around it."""
    words = [token for token in tokens(OWNER.sub("", masked)) if token not in ("the", "a", "an")]
    story = [cue for cue in ("inbound", "outbound") if CUES[cue].search(" ".join(words))] or ["untold"]
    story += [f"{word}{n}" for word in story for n in range(3)]  # repeated, to weigh as much as the nearby words
    for at, token in enumerate(words):
        if token[0] != "{":
            continue
        left, right = [*reversed(words[:at]), "^", "^", "^"], [*words[at + 1 :], "$", "$", "$"]
        near = {"<": _phrase(left), ">": _phrase(right)}
        order = f"{token} {min(left.count(token), 2)} {min(right.count(token), 1)}"
        features = [token, order, f"{left[0]} _ {right[0]}", f"{left[0]} _ {order}"]
        # Whose place it is, crossed with who sends to whom, places the ends in a story.
        speaker = any(CUES["speaker"].fullmatch(word) for word in near["<"][:4])
        if left[0] in ("in", "at"):
            features += [f"{speaker} {word}" for word in story]
        for side, beside in (("<", left), (">", right)):
            features += [f"{side}{' '.join(beside[:size])}" for size in (1, 2, 3)]
            features += [f"{side}{side}{word}" for word in near[side]]
            features += [f"{side}{beside[0]} {token}"]
            if token in beside:  # its partner's preposition tells as much as its own
                other = beside.index(token)
                features.append(f"partner{side}{beside[other + 1 if side == '<' else other - 1]}")
            if denied := [n for n, word in enumerate(near[side]) if CUES["negation"].fullmatch(word)]:
                features += [f"not{side}", f"not{side}{token}", f"not{side}{min(denied[0], 3)}"]
        features.append(_by_grammar(" ".join([*words[:at], ""]), " ".join(words[at + 1 :])))
        yield features


def _phrase(words: list[str]) -> list[str]:
    """Take the words up to the next value or punctuation mark."""
    end = next(n for n, token in enumerate(words) if not token[0].isalnum() or token == "but")
    return words[: min(end, 6)]
