"""The words of a text that carry its meaning."""

import re
from functools import lru_cache
from pathlib import Path
from threading import Lock

import Stemmer

STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split())
# Scripts written without spaces are taken a character at a time.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_stemmer, _lock = Stemmer.Stemmer("english"), Lock()


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    with _lock:  # the stemmer keeps state
        return str(_stemmer.stemWord(word))


def content_words(text: str) -> list[str]:
    return [word for word in WORD.findall(re.sub("['’]", "", text.casefold())) if word not in STOP_WORDS]


def terms(text: str) -> list[str]:
    return [stem(word) for word in content_words(text)]
