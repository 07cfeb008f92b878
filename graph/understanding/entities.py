"""Of a message's candidates, keep those that the tagger gives a role."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from graph.needs import DETAILS
from graph.understanding.domain import Domain
from graph.understanding.parts import ADDED, CONTACT, REFUSED, SUBTRACTED, Entity
from graph.understanding.tagger import Tagging
from graph.values import Mention

COUNT = "count"  # the role of a number that multiplies a value
BESIDE = re.compile(r" ?\(?")


@dataclass(frozen=True)
class Entities:
    domain: Domain
    facts: Mapping[str, Any]
    message: str
    tagging: Tagging
    asked: Sequence[str]  # the slots that the customer was just asked for

    def among(self, mentions: Sequence[Mention]) -> list[Entity]:
        # Words that could be of several kinds are of the likeliest.
        by_span = {(m.start, m.end): entity for m in sorted(mentions, key=self._chance) if (entity := self._entity(m))}
        entities = list(by_span.values()) or self._answers(mentions)
        unknown = [each for each in self._phrases() if not any(each.mention.overlaps(e.mention) for e in entities)]
        entities = sorted([*entities, *unknown], key=lambda entity: entity.mention.start)
        repeated = [first for first, second in pairwise(entities) if self._is_restated(first, second)]
        return self._counted([entity for entity in entities if entity not in repeated], mentions)

    def _fitting(self, mention: Mention) -> dict[tuple[str, str], float]:
        """The chance of each sign and slot that a mention of this kind can have."""
        slots, fitting = self.domain.slots, defaultdict[tuple[str, str], float](float)
        for role, chance in self.tagging.roles_of(mention).items():
            sign, slot, _ = _parsed(role)
            if slot in slots and slots[slot].name == mention.kind:
                fitting[sign, slot] += chance
        return fitting

    def _chance(self, mention: Mention) -> float:
        return sum(self._fitting(mention).values())

    def _answers(self, mentions: Sequence[Mention]) -> list[Entity]:
        """A message's one plain value is the answer, when a value of its kind was asked for."""
        kinds = {self.domain.slots[slot].name for slot in self.asked if slot in self.domain.slots and slot != CONTACT}
        plain = [mention for mention in mentions if mention.value is not None and not mention.tentative]
        if len(plain) != 1 or plain[0].kind not in kinds or next(iter(self.tagging.segments[0].said)) != DETAILS:
            return []
        return [Entity("", plain[0].kind, plain[0], self.message[plain[0].start : plain[0].end])]

    def _entity(self, mention: Mention) -> Entity | None:
        fitting, chances = self._fitting(mention), self.tagging.roles_of(mention)
        words = self.message[mention.start : mention.end]
        if sum(fitting.values()) > self.facts["wanted"]:
            return Entity(*max(fitting, key=fitting.__getitem__), mention, words)
        # The tagger never saw an operator's own kind. And a number in the company's own form can be little else.
        is_unknown = not fitting and mention.kind not in self.facts["marks"]
        is_own_code = mention.kind in self.domain.case_keys and mention.value and not mention.tentative
        is_contact = bool(chances) and max(chances, key=chances.__getitem__) == CONTACT
        return Entity("", mention.kind, mention, words) if is_unknown or (is_own_code and not is_contact) else None

    def _phrases(self) -> Iterator[Entity]:
        """Words that play a role though no reader knew them: a described extra, or a value to ask for again."""
        for role, start, end, chance in self.tagging.phrases():
            sign, slot, description = _parsed(role)
            if slot in self.domain.slots and chance >= self.facts["described" if description else "phrase"]:
                for value in self.domain.described(f"{slot}.{description}") if description else [None]:
                    yield Entity(
                        sign, slot, Mention(self.domain.slots[slot].name, start, end, value), self.message[start:end]
                    )

    def _is_restated(self, first: Entity, second: Entity) -> bool:
        """ "Queenstown NZ" and "2 stone (28 lb)" each give one value."""
        reader, between = self.domain.slots[first.slot], self.message[first.mention.end : second.mention.start]
        is_same_role = (first.sign, first.slot) == (second.sign, second.slot)
        is_single = not (reader.is_code or self.domain.takes_several(first.slot))
        return is_same_role and is_single and second.mention.value is not None and bool(BESIDE.fullmatch(between))

    def _counted(self, entities: list[Entity], mentions: Sequence[Mention]) -> list[Entity]:
        """A count is a bare number, which the reader of the value nearest to it has also found."""
        for mention in mentions:
            count = re.match(r"\d+(?= )", str(mention.value))
            same_kind = [entity for entity in entities if entity.mention.kind == mention.kind]
            if count and same_kind and self.tagging.roles_of(mention).get(COUNT, 0) > self.facts["wanted"]:
                nearest = min(same_kind, key=lambda entity: abs(entity.mention.start - mention.end))
                entities[entities.index(nearest)] = replace(nearest, times=int(count[0]))
        return entities


def _parsed(role: str) -> tuple[str, str, str]:
    """A role's sign, its slot, and what it describes."""
    name = role.lstrip(REFUSED + ADDED + SUBTRACTED)
    slot, _, description = name.partition(".")
    return role.removesuffix(name), slot, description
