"""Make a message fit to read and to store."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from stdnum import luhn

from graph.values import Mention
from parceldesk.errors import MessageError

MAX_MESSAGE = 2000
MASK = "[card number]"
GAP = r"[ .\-–\n]{1,3}"
# Overlapping, since a card's digits may run on into its expiry date or follow another number. Not after a phone's plus.
CARD_SHAPES = [
    re.compile(rf"(?<![\d+])(?=({shape})(?!\d))")
    for shape in (
        r"\d{13,19}",
        rf"\d{{4}}(?:{GAP}\d{{4}}){{3}}{GAP}\d{{3}}",
        rf"\d{{4}}(?:{GAP}\d{{4}}){{2}}{GAP}\d{{1,4}}",
        rf"\d{{4}}{GAP}\d{{6}}{GAP}\d{{4,5}}",
    )
]
# What may stand between a word such as "card" and the number that it names: no new sentence, and no parcel.
NAMING = r"(?:(?![.?!] +[a-z]|track|parcel|package|shipment|where|say|said|show)\D){0,16}$"
CARD_WORDS = re.compile(rf"(?i)\b(?:card|visa|master ?card|amex|maestro|debit|credit|cc)\b{NAMING}")
CARD_DETAILS = re.compile(r"(?i)\W*(?:exp|cv[vc]|\d\d ?/ ?\d\d\b)")
SECURITY_CODE = re.compile(r"(?i)\b(cv[vc]2?|security code)(\W{0,3}(?:is )?)\d{3,4}\b")
OF_A_CARD = re.compile(r"(?i)\b(?:card|visa|master ?card|amex|maestro|exp\w*y|cv[vc]2?)\b")  # a locker has a code too


def checked(message: str) -> str:
    if len(message) > MAX_MESSAGE:
        raise MessageError(
            f"Your message has {len(message):,} characters, and the limit is {MAX_MESSAGE:,}. Please shorten it."
        )
    # Pasted text brings invisible marks and odd spaces, which would split a tracking number.
    kept = (
        " " if c.isspace() and c != "\n" else c
        for c in message
        if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf", "Cs")
    )
    lines = (
        " ".join(line.split()) for line in unicodedata.normalize("NFC", "".join(kept)).replace("’", "'").split("\n")
    )
    if not (text := "\n".join(filter(None, lines))):
        raise MessageError("Your message is empty. Please type a question.")
    return text


def without_cards(message: str, tracking_numbers: Iterable[Mention]) -> str:
    """Mask card numbers. One that is also a whole tracking number stays, unless the words around call it a card."""
    if cards := sorted(_cards(message), key=lambda span: (span[0], -span[1])):
        parcels, pieces, done = [number for number in tracking_numbers if number.value], [], 0
        for start, end in cards:
            is_called_card = CARD_WORDS.search(message[:start]) or CARD_DETAILS.match(message, end)
            if start >= done and (is_called_card or not any(p.start <= start and end <= p.end for p in parcels)):
                pieces += [message[done:start], MASK]
                done = end
        message = "".join([*pieces, message[done:]])
    return SECURITY_CODE.sub(r"\1\2[hidden]", message) if OF_A_CARD.search(message) else message


def _cards(message: str) -> Iterator[tuple[int, int]]:
    for found in (found for shape in CARD_SHAPES for found in shape.finditer(message)):
        digits = "".join(str(int(digit)) for digit in re.findall(r"\d", found[1]))
        # A mistyped card fails its check digit, and is still worth hiding.
        if (digits[0] in "23456" and luhn.is_valid(digits)) or CARD_WORDS.search(message[: found.start(1)]):
            yield found.span(1)
