"""What a good agent adds unasked: the next step after bad news, and a warning about the contents."""

import re

from graph.tool import Aside
from knowledge.passages import Hit, Passage
from knowledge.terms import content_words, stem, terms
from parceldesk.carrier.domain.results import Quote, Tracking

GOODS = re.compile(
    r"(?i)(?:\b(?:sen[dt]|ship|post|mail)\w*(?: (?:me|her|him|them|us|my \w+(?= (?:a|an|some)\b)))?|\bof|\bcontain\w*"
    r"|\bit['’]?s(?= an? | some )|\bfor(?= an? | some | my | \d+ ))"
    r" (?=((?:(?!(?:to|from|for|in|with|by|on|at|and|that|which|how|what|over|of|is|so|weigh\w*)\b)[\w-]+ ?){1,5}))"
)
NOT_GOODS = set(
    terms("parcel package packet box carton envelope shipment item stuff gift present order shipping sending delivery")
    + terms(
        "price cost quote rate small big large heavy little new old back home abroad today tomorrow bottle bag pair"
    )
    + terms("kg kgs kilo kilogram lb lbs pound gram oz ounce cm inch half quarter two three four five ten couple few")
)
RESTRICTS = re.compile(
    r"(?i)prohibit|restrict|forbid|\bbann?ed|dangerous|\b(?:not|never|cannot|can['’]t|won['’]t|don['’]t) (?:be )?"
    r"(?:accept|allow|carr|permit|sen[dt]|ship|take)|\b(?:accepted|allowed|travel\w*) only|conditions? appl"
    r"|with conditions"
)
TROUBLE = re.compile(
    r"(?i)\bbut\b.*(?:\bno|n['’]?t\b|\bnever)|\bnever\b|missing|damage|broke|smash|crush|crack|stolen|wrong"
)
ALLOWS = re.compile(r"(?i): (?:allowed|permitted|accepted|yes)(?:;|$)")


def next_step(tracking: Tracking, said: str) -> Aside | None:
    parcel = tracking.shipment
    if parcel and parcel.stage == "finished" and TROUBLE.search(said):
        return Aside(f"{parcel.status}. {said}", "I'm sorry about that. Here is what our documents say")
    if not parcel or parcel.stage not in ("problem", "waiting"):
        return None
    news = f"{parcel.status}. {parcel.events[-1].event}" if parcel.events else parcel.status
    return Aside(f"{news}. What happens now, and what do I have to do?", "What happens next")


def restriction(quote: Quote, said: str) -> Aside | None:
    if quote.total is None:
        return None
    known = NOT_GOODS | set(terms(" ".join([quote.journey.origin, quote.journey.destination, *quote.journey.services])))
    phrases = (content_words(found) for found in GOODS.findall(said))
    goods = [word for phrase in phrases for word in phrase if word.isalpha() and stem(word) not in known]
    if not goods:
        return None
    return Aside(" ".join(dict.fromkeys(goods)), "Before you send it, please check", _is_about_restrictions, _forbids)


def _is_about_restrictions(passage: Passage) -> bool:
    return bool(RESTRICTS.search(passage.searched))


def _forbids(hit: Hit) -> bool:
    """A false alarm is worse than none: the passage must name the goods, or be very like them."""
    signals = hit.signals
    named = signals["terms"] + signals["synonyms"] > 0.3 and signals["sentence"] > 0.7
    alike = signals["sentence"] > 1.25 and signals["ranking"] > 0.85
    return (named or alike) and not ALLOWS.search(hit.passage.text)
