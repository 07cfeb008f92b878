"""Vary the examples as customers do: join them into longer messages, and say them at any point of a conversation."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from graph.understanding.training.examples import Example, Request
from parceldesk.carrier.needs import NEEDS

JOURNEYS = ("price", "transit_time", "route")
CASES = {name for name, need in NEEDS.items() if need.is_case}
QUESTIONS = ("question", "claim_question", "charges_question")
ASKS = ("origin", "destination", "weight", "day")
ANY_TIME = ("journey", "journey", "parcel", "parcel", "answer", "tracking_number", "offer", "contact", *ASKS)
FRAGMENTS = ("remarks",)  # these are no messages by themselves
SHORT = 9  # words; a shorter line may mean something else after another reply
FEW = 260  # an intent or a flag with fewer examples is shown twice


class Variations:
    def __init__(self, examples: Sequence[Example], joiners: dict[str, Any], random: Random) -> None:
        self._examples, self._joiners, self._random = examples, joiners, random
        self._journeys = self._requests(lambda e: e.intent in (*JOURNEYS, "price_and_time"))
        self._cases = self._requests(lambda e: e.intent in CASES)
        self._questions = self._requests(lambda e: e.intent in QUESTIONS)

    def __iter__(self) -> Iterator[Example]:
        counts = Counter(label for example in self._examples for label in _labels(example))
        for example in (example for example in self._examples if example.topic not in FRAGMENTS):
            yield from [example] * (2 if min(map(counts.__getitem__, _labels(example))) < FEW else 1)
        yield from self._joined()
        yield from self._other_numbers(300)
        yield from self._pairs(1400)

    def _joined(self) -> Iterator[Example]:
        def topic(name: str) -> list[Request]:
            return [example.requests[0] for example in self._examples if example.topic == name]

        def saying(*intents: str) -> list[Request]:
            return self._requests(lambda example: example.intent in intents)

        anything = [*self._journeys, *self._cases, *self._questions]
        unnumbered = [request for request in self._cases if "_number" not in request.text]
        numbers = [Request((), frozenset(), text) for text in ("{tracking_number}",) * 3 + ("{other_number}",)]
        people = [replace(request, flags=request.flags | {"person"}) for request in saying("person")]
        yield from self._join(600, self._journeys, topic("extras"), "before_extra")
        yield from self._join(300, self._journeys, topic("remarks"), "before_extra")
        yield from self._join(800, self._journeys, topic("trailers"))
        yield from self._join(200, anything, topic("trailers"))
        yield from self._join(300, anything, saying("greeting", "thanks", "how_are_you"), either_side=True)
        yield from self._join(300, [*self._cases, *saying("complaint")], people, either_side=True)
        yield from self._join(100, anything, people, either_side=True)
        yield from self._join(300, unnumbered, numbers, "before_number")

    def _join(
        self,
        count: int,
        mains: list[Request],
        additions: list[Request],
        joiner: str = "before_remark",
        *,
        either_side: bool = False,
    ) -> Iterator[Example]:
        """An addition brings its values and flags, and leaves the intent as it is."""
        choose = self._random.choice
        for _ in range(count):
            main, addition = choose(mains), choose(additions)
            first, second = (addition, main) if either_side and choose([True, False]) else (main, addition)
            between = choose(self._joiners[joiner])
            if first.text[-1] in ".?!":
                between = between.lstrip(".,")
            yield Example((Request(main.intents, main.flags | addition.flags, first.text + between + second.text),))

    def _other_numbers(self, count: int) -> Iterator[Example]:
        """Whatever is said with one of our numbers is also said with somebody else's."""
        numbered = [e for e in self._examples if e.intent in (*CASES, "details") and "{tracking_number}" in e.text]
        for example in self._random.choices(numbered, k=count):
            request = example.requests[0]
            yield Example(
                (replace(request, text=request.text.replace("{tracking_", "{other_")),),
                ("parcel", "tracking_number", ""),
            )

    def _pairs(self, count: int) -> Iterator[Example]:
        """Two or three short requests in one message."""
        tracking = [request for request in self._cases if "{tracking_number}" in request.text]
        pools = [self._journeys, self._journeys, tracking, self._questions, self._questions]
        pools = [[request for request in pool if 1 < len(request.text.split()) < 15] for pool in pools]
        for _ in range(count):
            first, *rest = map(self._random.choice, self._random.sample(pools, self._random.choice([2, 2, 2, 3])))
            joined = (
                replace(each, text=self._random.choice(self._joiners["before_request"]) + each.text) for each in rest
            )
            yield Example((first, *joined))

    def _requests(self, test: Callable[[Example], bool]) -> list[Request]:
        """The examples that stand alone."""
        alone = (e for e in self._examples if len(e.requests) == 1 and not e.cues and "same" not in e.requests[0].flags)
        return [example.requests[0] for example in alone if test(example)]


def cues_for(example: Example, random: Random) -> list[str]:
    """What the assistant last showed and asked, as the dialogue would report it."""
    cue = random.choice(example.cues) if example.cues else _any_time(example, random)
    if cue in ("journey", *ASKS):
        asked = [ask for ask in ASKS if random.random() < 0.2] if cue in ASKS else []
        return [
            random.choice([*JOURNEYS, *JOURNEYS, "answer"] if cue in ASKS else JOURNEYS),
            *({cue, *asked} - {"journey"}),
        ]
    beside = {
        "parcel": [[], [], [], ["offer"], ["offer"], ["destination_postcode"]],
        "offer": [[], [], ["parcel"], ["answer"], ["tracking_number"]],
        "destination_postcode": [["parcel"], ["parcel", "offer"]],
        "tracking_number": [[], [], [], ["offer"]],
        "contact": [[], ["parcel"]],
        "answer": [[], [], [], ["weight"], ["offer"], ["tracking_number"]],
    }
    return [cue, *random.choice(beside.get(cue, [[]]))] if cue else []


def _any_time(example: Example, random: Random) -> str:
    if example.intent == "details" and "tracking_number" not in example.text:
        return random.choice(["", "journey", "journey", "journey", "answer", "parcel", *ASKS])
    cue = random.choice(ANY_TIME) if random.random() < 0.4 else ""
    is_bare = len(example.text.split()) < SHORT and "{" not in example.text
    clashes = CASES if cue in ("journey", *ASKS) else {"parcel": JOURNEYS, "offer": ["okay"]}.get(cue, ())
    return "" if is_bare and example.intent in clashes else cue


def _labels(example: Example) -> list[str]:
    return [example.intent, *example.requests[0].flags]
