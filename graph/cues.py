"""The patterns of cues.toml."""

import re
import tomllib
from pathlib import Path

WORDS: dict[str, str] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
CUES = {name: re.compile(rf"(?<!\w)(?:{words})(?!\w)", re.IGNORECASE) for name, words in WORDS.items()}
# An email address, or a phone number that is not a date.
CONTACT = re.compile(
    r"[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?<![\w-])(?!\d{4}-\d\d-\d\d\b)\+?\(?(?:\d[ ().-]{0,2}){7,14}\d(?!\w)"
)


def has_cue(cue: str, text: str) -> bool:
    return bool(CUES[cue].search(text))
