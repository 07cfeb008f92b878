"""What a good agent adds unasked: a warning about the contents."""

import re

from graph.tool import Aside
from knowledge.passages import Hit, Passage
from knowledge.terms import content_words, stem, terms
from parceldesk.carrier.domain.results import Quote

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
ALLOWS = re.compile(r"(?i): (?:allowed|permitted|accepted|yes)(?:;|$)")


def restriction(quote: Quote, said: str, lead: str) -> Aside | None:
    if quote.total is None:
        return None
    known = NOT_GOODS | set(terms(" ".join([quote.journey.origin, quote.journey.destination, *quote.journey.services])))
    phrases = (content_words(found) for found in GOODS.findall(said))
    goods = [word for phrase in phrases for word in phrase if word.isalpha() and stem(word) not in known]
    if not goods:
        return None
    return Aside(" ".join(dict.fromkeys(goods)), lead, _is_about_restrictions, _forbids)


def _is_about_restrictions(passage: Passage) -> bool:
    return bool(RESTRICTS.search(passage.searched))


def _forbids(hit: Hit) -> bool:
    """A false alarm is worse than none: the passage must name the goods, or be very like them."""
    signals = hit.signals
    named = signals["terms"] + signals["synonyms"] > 0.3 and signals["sentence"] > 0.7
    alike = signals["sentence"] > 1.25 and signals["ranking"] > 0.85
    return (named or alike) and not ALLOWS.search(hit.passage.text)
