"""How well a message fits each added tool, which no model was trained on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from graph.needs import ACTION, OFF_TOPIC, Needs, reported
from graph.understanding.encoder import Encoder
from graph.understanding.tokens import candidates
from graph.values import Reader
from knowledge.embedder import Vectors, unit
from knowledge.terms import terms


@dataclass(frozen=True)
class Profile:
    """A tool, as its description and examples show it."""

    vectors: Vectors
    terms: frozenset[str]
    kinds: Collection[str]  # of the values that code reads for it


class Likeness:
    """It uses the hub model as published: the tagger has forgotten all that isn't the application's own subject."""

    def __init__(self, encoder: Encoder, readers: Sequence[Reader], needs: Needs, intents: Sequence[str]) -> None:
        self._encoder, self._readers = encoder, readers
        self._groups = {
            intent: intent if intent in (OFF_TOPIC, ACTION) else reported(intent, needs) for intent in intents
        }

    def profile(self, texts: Sequence[str], kinds: Collection[str]) -> Profile:
        texts = [self._without_values(text)[0] for text in texts]
        return Profile(np.array([*map(self._encoder.embed, texts)]), frozenset(terms(" ".join(texts))), kinds)

    def features(self, text: str, intents: Mapping[str, float], profiles: Sequence[Profile]) -> list[dict[str, float]]:
        text, kinds = self._without_values(text)
        vector, words = self._encoder.embed(text), set(terms(text))
        usual: dict[str, float] = {}
        for intent, chance in intents.items():
            usual[self._groups[intent]] = usual.get(self._groups[intent], 0) + chance
        return [
            {
                "nearest": float((profile.vectors @ vector).max()),
                "centre": float(unit(profile.vectors.mean(0)) @ vector),
                "words": len(words & profile.terms) / (1 + len(words)),
                "has_examples": len(profile.vectors) > 1,
                "takes_the_value": bool(kinds.intersection(profile.kinds)),
                "ignores_the_value": bool(kinds.difference(profile.kinds)),
                **usual,
            }
            for profile in profiles
        ]

    def _without_values(self, text: str) -> tuple[str, set[str]]:
        """To an embedder, any two texts that hold a reference number are much alike."""
        stand_ins = {reader.name: "" if reader.is_code else reader.stand_in for reader in self._readers}
        found = [m for m in candidates(text, self._readers) if m.value is not None and not m.tentative]
        for mention in reversed(found):
            text = text[: mention.start] + stand_ins[mention.kind] + text[mention.end :]
        return text, {mention.kind for mention in found}
