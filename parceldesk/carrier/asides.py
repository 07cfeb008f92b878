"""What a good agent adds unasked: the next step after bad news, and a warning about the contents."""

import re

from graph.tool import Aside
from knowledge.passages import Hit, Passage
from knowledge.terms import content_words, stem, terms
from parceldesk.carrier.results import Quote, Tracking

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
    r"(?:accept|allow|carr|permit|sen[dt]|ship|take)|\b(?:accepted|allowed|travel\w*) only|conditions? appl|with conditions"
)
ALLOWS = re.compile(r"(?i): (?:allowed|permitted|accepted|yes)(?:;|$)")
LIKE_A_CATEGORY = 1.0  # "rum" isn't in "spirits", so a passage as near as the usual right answer counts too


def next_step(tracking: Tracking, said: str) -> Aside | None:
    parcel = tracking.shipment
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
    named = set(map(stem, goods))

    def forbids(passage: Passage) -> bool:
        return bool(RESTRICTS.search(passage.searched)) and not ALLOWS.search(passage.text)

    def is_about_them(hit: Hit) -> bool:
        return bool(named & set(terms(hit.passage.text))) or hit.signals["ranking"] > LIKE_A_CATEGORY

    return Aside(
        f"Can I send {' '.join(dict.fromkeys(goods))}?", "Before you send it, please check", forbids, is_about_them
    )
