"""The local interpreter: readers find candidates, and the tagger says what is asked and which of them count."""

from collections import defaultdict
from dataclasses import replace

from graph import commands as c
from graph.memory import CHANGE, FILING, PERSON, Memory
from graph.needs import ACTION, CHAT, COMPLAINT, DETAILS, OFF_TOPIC, QUESTION, UNCLEAR, Needs, agree, reported
from graph.understanding.domain import Domain
from graph.understanding.entities import Entities
from graph.understanding.parts import Interpretation, Part
from graph.understanding.shortlist import Shortlist
from graph.understanding.tagger import Tagger
from graph.understanding.tokens import candidates, codes
from graph.understanding.translation import to_commands

MAX_OPTIONS = 3


def likeliest(intents: dict[str, float], needs: Needs) -> tuple[str, float]:
    """The best intent of the likeliest need, and the chance that acting on it does no harm."""
    pooled: dict[str, float] = defaultdict(float)
    for intent, chance in intents.items():
        pooled[reported(intent, needs)] += chance
    need = max(pooled, key=pooled.__getitem__)
    best = next(intent for intent in intents if reported(intent, needs) == need)
    return best, sum(chance for intent, chance in intents.items() if agree(best, intent, needs))


def bar(intent: str, needs: Needs) -> str:
    """Which threshold applies. A lookup shows what it took the message for, so its mistakes cost less."""
    return "sure_of_lookup" if intent in needs and needs[intent].tools else "sure"


def cues(memory: Memory) -> list[str]:
    """What came before, in the words of the examples' @ labels."""
    asked = [name for request in memory.pending for name in request.asked]
    offer = ["offer"] if memory.offer in (PERSON, CHANGE, FILING) else []
    return [*dict.fromkeys([memory.topic, *memory.asked, *asked, *offer])]


class LocalInterpreter:
    def __init__(self, tagger: Tagger, domain: Domain) -> None:
        self.tagger, self.domain = tagger, domain
        self._shortlist = Shortlist(tagger, domain) if domain.added_tools else None

    def interpret(self, message: str, memory: Memory) -> Interpretation:
        mentions = candidates(message, self.domain.readers)
        tagging = self.tagger.tag(message, cues(memory), mentions, codes(self.domain.readers))
        entities = Entities(self.domain, self.tagger.facts, message, tagging, memory.asked).among(mentions)
        commands, account = [], []
        for segment in tagging.segments:
            intents = segment.said
            intent, sureness = likeliest(intents, self.domain.needs)
            own = [entity for entity in entities if segment.start <= entity.mention.start < segment.end]
            if len(own) == 1 and own[0].words == message:  # a value alone tells of no need
                intent, sureness = DETAILS, 1
            part = Part(message[segment.start : segment.end].strip(), self._known(intent, intents), segment.flags, own)
            made = to_commands(self.domain, part, memory)
            # A number in the company's own form is worth its lookup, whatever else is meant.
            has_key = any(entity.slot in self.domain.case_keys and entity.mention.value for entity in own)
            if sureness < self.tagger.facts[bar(intent, self.domain.needs)] and not (has_key or PERSON in part.flags):
                made = self._options(part, intents, memory) or made
            if self._shortlist:
                made = self._shortlist.consider(part, intents, made, memory)
            commands += made
            scores = {intent: round(chance, 3) for intent, chance in list(intents.items())[:MAX_OPTIONS]}
            account.append(part.account | {"scores": scores})
        return Interpretation(commands, account)

    def _known(self, intent: str, intents: dict[str, float]) -> str:
        if intent == OFF_TOPIC and intents[intent] < self.tagger.facts["sure"]:
            return QUESTION  # the documents are the better judge
        # An application without the need has no use for its intent.
        is_need = intent in self.tagger.facts["needs"]
        return OFF_TOPIC if is_need and intent not in self.domain.needs else intent

    def _options(self, part: Part, intents: dict[str, float], memory: Memory) -> list[c.Command]:
        """The likeliest needs that call for different replies. A doubtful pleasantry may hide bad news."""
        needs, chosen = self.domain.needs, list[str]()
        for intent in (part.intent, *list(intents)[: 2 * MAX_OPTIONS]):
            is_need = intent in (*needs, QUESTION, OFF_TOPIC, ACTION, COMPLAINT)
            if is_need and not any(agree(intent, other, needs) for other in chosen):
                chosen.append(intent)
        if part.intent not in (*chosen, *CHAT):
            return []
        if len(chosen) < 2:
            return [c.Chat(act=UNCLEAR)] if part.intent in CHAT else []
        options = {i: to_commands(self.domain, replace(part, intent=i), memory) for i in chosen[:MAX_OPTIONS]}
        doubt = c.Unsure(words=part.text, options=options)
        if part.intent == QUESTION:  # a sure answer in the documents settles it
            return [c.AskDocuments(question=part.text, is_doubtful=True, otherwise=[doubt])]
        return [doubt]
