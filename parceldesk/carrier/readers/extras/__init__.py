"""Services that a customer describes and doesn't name: "could someone fetch it from my flat?"

Carriers sell much the same extras under different names. One classifier, fitted to the examples here, tells
which kind of extra a clause means, and which kind each of the company's services is. A service of no known
kind is matched by the words of its description.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from graph.classifier import Classifier
from graph.cues import has_cue
from graph.masking import read_examples
from knowledge.embedder import Embedder
from knowledge.terms import terms
from parceldesk.carrier.domain.tariff import Tariff

CLAUSE = re.compile(r"(?i)[^\W\d_](?:(?! and | but )[^_,.;:?!()\n])*")
REFUSING = re.compile(r"(?i)(?:(?:but|and) )?(?:not|no|without|skip|drop the)\b(?! (?:one|matter))")
NONE, REFUSED = "none", "no_"
SURE = 0.7
MAX_CLAUSES = 8


class Extras:
    def __init__(self, embedder: Embedder, cache: Path) -> None:
        examples = read_examples(Path(__file__).parent)
        self._classifier = Classifier(examples, {}, embedder, cache)
        plain = Counter(term for line in examples[NONE] for term in set(terms(line)))
        self._everyday = {term for term, count in plain.items() if count > 2}
        self._telling = set[str]()
        for label, lines in examples.items():
            counts = Counter(term for line in lines for term in set(terms(line)))
            if label != NONE:
                self._telling |= {t for t, n in counts.items() if n / len(lines) > 4 * plain[t] / len(examples[NONE])}
        self._kinds = lru_cache(maxsize=1)(self._sort_services)
        self._labels = lru_cache(maxsize=256)(self._classify)

    def described(self, text: str, tariff: Tariff) -> Iterator[tuple[re.Match[str], str, bool]]:
        """Yield each clause that describes a service, the service, and whether the clause refuses it."""
        clauses = [(found, set(terms(found[0]))) for found in CLAUSE.finditer(text)]
        telling = [found for found, words in clauses if words & self._telling and len(found[0].split()) > 1]
        labels = dict(zip(telling, self._labels(tuple(found[0] for found in telling[:MAX_CLAUSES])), strict=False))
        for found, words in clauses:
            label = labels.get(found, NONE)
            if label != NONE and (service := self._kinds(tariff).get(label.removeprefix(REFUSED))):
                yield found, service, label.startswith(REFUSED) or bool(REFUSING.match(found[0]))
            elif len(own := words - self._everyday) > 1:
                for name, offered in tariff.services.items():
                    if len(own & set(terms(offered.description))) > 1 and name not in self._kinds(tariff).values():
                        yield found, name, has_cue("negation", found[0])

    def _classify(self, texts: tuple[str, ...]) -> list[str]:
        scored = [scores for scores, _ in self._classifier.classify(texts)] if texts else []
        return [_sure_label(scores) for scores in scored]

    def _sort_services(self, tariff: Tariff) -> dict[str, str]:
        """Map each kind to the one service of that kind. Where there are two, the customer must name one."""
        services = list(tariff.services.values())
        texts = [f"{', '.join((service.name, *service.aliases))}: {service.description}" for service in services]
        kinds = [label.removeprefix(REFUSED) for label in self._classify(tuple(texts))]
        return {
            kind: s.name for kind, s in zip(kinds, services, strict=True) if kind != NONE and kinds.count(kind) == 1
        }


def _sure_label(scores: dict[str, float]) -> str:
    label = max(scores, key=scores.__getitem__)
    kind = label.removeprefix(REFUSED)
    return label if scores[kind] + scores.get(REFUSED + kind, 0) >= SURE else NONE
