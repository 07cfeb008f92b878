"""Messages that need no interpreting: a button's label, or plain consent to a change."""

import re

from graph.commands import Choose, Command, Confirm
from graph.language import Language
from graph.memory import CHANGE, Memory
from graph.understanding.parts import Interpretation


def interpret(message: str, memory: Memory, language: Language) -> Interpretation | None:
    words = _bare(message)
    pressed: list[Command] = [Choose(id=choice.id) for choice in memory.choices if _bare(choice.label) == words]
    if not pressed and memory.offer == CHANGE and _is_consent(words, language):
        pressed = [Confirm(is_plain=True)]
    return Interpretation(pressed[:1], [{"text": message, "read_as": "a button"}]) if pressed else None


def _is_consent(words: str, language: Language) -> bool:
    """No model's guess may make a change: "yes, but on Friday" and "ok?" are not consent."""
    yes, polite = (language.plain(key).replace("; ", "|") for key in ("change.consent", "change.courtesies"))
    return bool(re.fullmatch(rf"(?:(?:{polite}) )?(?:{yes}) (?:(?:{yes}|{polite}) ){{0,3}}", f"{words} "))


def _bare(text: str) -> str:
    return " ".join(re.sub(r"[.,!]", " ", text.casefold()).split())
