"""Read a carrier's own free text, its scans and statuses, so that none of it need be shown.

Anyone with the number can read a parcel's story, and drivers write names, door codes and worse into it. So a scan
is shown as its time, its town and one of a fixed list of kinds.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import cast

from graph.language import Language
from graph.understanding.tagger import Tagger
from parceldesk.carrier.domain.shipments import Event, Shipment
from parceldesk.carrier.domain.tariff import Situation, Stage, Tariff
from parceldesk.carrier.readers.gazetteer import Gazetteer, fold

OTHER = "other"
ON_THE_WAY = ("collected", "at_depot", "left_depot")
ENDINGS = ("delivered", "returning", "cancelled", "lost", "damaged")
POSSIBLE: dict[Stage, tuple[str, ...]] = {
    "underway": ("not_handed_in", "moving", "out_for_delivery", "customs", "delayed", "returning"),
    "waiting": ("not_handed_in", "missed_delivery", "ready_to_collect", "customs", "address_problem", "delayed"),
    "problem": ("missed_delivery", "customs", "delayed", "address_problem", *ENDINGS[1:]),
    "finished": ENDINGS,
}
MAY_BE_A_CODE = re.compile(r"\d{4}")
LONGEST_TOWN = 4  # words


@dataclass(frozen=True)
class Scan:
    kind: str
    phrases: Mapping[str, str]  # `left`, `taker` and `point`, where the text has them


def propose_situations(tagger: Tagger, stages: dict[str, Stage]) -> dict[str, Situation]:
    """Leave out a status that is doubtful."""
    proposed = {}
    for status, stage in stages.items():
        chances: dict[str, float] = defaultdict(float)
        for intent, chance in tagger.tag(status, ["scan"]).segments[0].intents.items():
            kind = intent.removeprefix("scan.")
            if kind != intent and (situation := "moving" if kind in ON_THE_WAY else kind) in (*POSSIBLE[stage], OTHER):
                chances[situation] += chance
        best = max(chances, key=chances.__getitem__)
        if best != OTHER and chances[best] >= tagger.facts["scan"] * sum(chances.values()):
            proposed[status] = cast(Situation, best)
    return proposed


class Scans:
    def __init__(self, tagger: Tagger, world: Gazetteer, language: Language) -> None:
        self._tagger, self._world, self._language = tagger, world, language
        self._read = lru_cache(maxsize=4096)(self._tagged)

    def public(self, shipment: Shipment, tariff: Tariff) -> Shipment:
        """The parcel as anyone with its number may see it."""
        towns = {fold(city) for cities in tariff.depots.values() for city in cities}
        names = ("origin_country", "origin_city", "destination_country", "destination_city")
        ends = {name: self._end(getattr(shipment, name), towns) for name in names}
        towns |= set(map(fold, ends.values()))
        events = tuple(
            Event(
                event.time, self._town(event.place, towns), self._language.plain(f"scan.{self._kind(event, shipment)}")
            )
            for event in shipment.events
        )
        is_waiting = shipment.situation == "ready_to_collect"
        point = shipment.point or (self._phrases(shipment, "ready_to_collect").get("point", "") if is_waiting else "")
        return replace(shipment, **ends, events=events, point=point, destination_postcode="")  # type: ignore[arg-type]

    def delivery(self, shipment: Shipment) -> tuple[str, str]:
        """Where it was left and who took it, for someone who has given its postcode."""
        phrases = self._phrases(shipment, "delivered")
        return phrases.get("left", ""), phrases.get("taker", "")

    def _phrases(self, shipment: Shipment, kind: str) -> Mapping[str, str]:
        scans = (self._read(event.event) for event in reversed(shipment.events))
        return next((scan.phrases for scan in scans if scan.kind == kind and scan.phrases), {})

    def _kind(self, event: Event, shipment: Shipment) -> str:
        """A misread scan must not announce an ending that the status doesn't bear out."""
        kind = self._read(event.event).kind
        is_borne_out = kind == shipment.situation or (not shipment.situation and kind in POSSIBLE[shipment.stage])
        return kind if kind not in ENDINGS or is_borne_out else OTHER

    def _tagged(self, text: str) -> Scan:
        tagging, facts = self._tagger.tag(text, ["scan"]), self._tagger.facts
        intent, chance = next(iter(tagging.segments[0].intents.items()))
        phrases: dict[str, str] = {}
        for role, start, end, sureness in tagging.phrases():
            if sureness >= facts["scan_phrase"] and not MAY_BE_A_CODE.search(text[start:end]):
                phrases.setdefault(role, text[start:end].strip(" ,.;:"))
        is_sure = intent.startswith("scan.") and chance >= facts["scan"]
        return Scan(intent.removeprefix("scan.") if is_sure else OTHER, phrases)

    def _end(self, text: str, towns: Set[str]) -> str:
        """A column of cities or countries is trusted with villages, unless it holds a whole address."""
        return self._town(text, towns) if re.search(r"[\d,]", text) else text

    def _town(self, text: str, towns: Set[str]) -> str:
        """The parcel's own towns come first. An addressee or a street may share another town's name."""
        parts = [part.split() for part in text.split(",")]
        numbered = [n for n, words in enumerate(parts[:-1]) if any(word[0].isdigit() for word in words)]
        for words in parts[numbered[0] + 1 if numbered else 0 :]:
            runs = [
                " ".join(words[at : at + n]) for n in range(LONGEST_TOWN, 0, -1) for at in range(len(words) - n + 1)
            ]
            opening = (run for run in runs if run.split()[0] == words[0] and self._is_town(run, len(words)))
            if town := next((run for run in runs if fold(run) in towns), None) or next(opening, None):
                return town
        return ""

    def _is_town(self, run: str, words: int) -> bool:
        name = fold(run)
        return name in self._world.places and (len(run.split()) == words or not self._world.is_ordinary(name))
