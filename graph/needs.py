"""What customers come for. An application lists its own needs; these intents are the same for any."""

from collections.abc import Mapping
from dataclasses import dataclass

DETAILS, QUESTION, OFF_TOPIC, ACTION = "details", "question", "off_topic", "action"
COMPLAINT, MISUNDERSTOOD, PERSON, ASSISTANT = "complaint", "misunderstood", "person", "assistant"
SMALL_TALK, UNCLEAR = "small_talk", "unclear"
CHAT = ("greeting", "how_are_you", "about", "thanks", "okay", "goodbye", "cannot_say", ASSISTANT, UNCLEAR)
ANSWERS = ("yes", "no", "first", "second", "cancel")


@dataclass(frozen=True)
class Need:
    name: str  # the intent that starts it
    reported: str  # its name in a reply's `needs`
    description: str  # for the chat model; it completes "The customer ..."
    topic: str = ""  # the examples' @ label for what comes after its reply
    tools: tuple[str, ...] = ()  # with none, the documents answer
    also: tuple[str, ...] = ()  # tools that run too, where the message gives what they add
    is_case: bool = False  # it is about the thing in focus, which need not be named again


Needs = Mapping[str, Need]


def reported(intent: str, needs: Needs) -> str:
    if intent in needs:
        return needs[intent].reported
    if intent in (*CHAT, *ANSWERS):
        return SMALL_TALK
    return {OFF_TOPIC: QUESTION, ACTION: QUESTION, MISUNDERSTOOD: COMPLAINT}.get(intent, intent)


def agree(first: str, second: str, needs: Needs) -> bool:
    """Whether taking one intent for the other would do no harm, as the replies would be much the same."""
    return bool(_handling(first, needs) & _handling(second, needs))


def _handling(intent: str, needs: Needs) -> set[str]:
    if intent == DETAILS:
        return {SMALL_TALK, *(tool for need in needs.values() for tool in need.tools)}
    if need := needs.get(intent):
        return {*need.tools, *([COMPLAINT] if need.is_case else [])} or {QUESTION}
    return {COMPLAINT if intent == PERSON else reported(intent, needs)}
