"""A language's words for numbers, units and days, from its readers.toml."""

import re
import tomllib
from functools import cache
from pathlib import Path

LOCALES = Path(__file__).parents[1] / "locales"
REFERENCE = re.compile(r"\{([a-z_]+(?:\.\w+)?)\}")


class Vocabulary:
    def __init__(self, code: str, tables: dict[str, dict[str, str]]) -> None:
        self.code, self.tables = code, tables
        self._patterns: dict[str, re.Pattern[str]] = {}

    def source(self, name: str) -> str:
        """Return an entry, or any entry of a table, with its references filled in."""
        table, _, key = name.partition(".")
        written = self.tables[table][key] if key else "|".join(self.tables[table].values())
        # An entry keeps its spaces, even inside one that is laid out over several lines.
        return REFERENCE.sub(lambda reference: f"(?-x:{self.source(reference[1])})", written)

    def pattern(self, name: str) -> re.Pattern[str]:
        if name not in self._patterns:
            self._patterns[name] = re.compile(self.source(name), re.IGNORECASE)
        return self._patterns[name]

    def meaning(self, table: str, written: str) -> str:
        """Return the key of the entry that spells these words: "kg" for "kilos"."""
        for key in self.tables[table]:
            if self.pattern(f"{table}.{key}").fullmatch(written):
                return key
        raise KeyError(f"{written!r} is not in [{table}] of {self.code}/readers.toml")


@cache
def load_vocabulary(code: str) -> Vocabulary:
    return Vocabulary(code, tomllib.loads((LOCALES / code / "readers.toml").read_text("utf-8")))
