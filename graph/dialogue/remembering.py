"""What a conversation keeps of a turn."""

from collections.abc import Sequence

from graph.memory import Memory, Request
from graph.needs import Needs
from graph.replies.ending import Ending
from graph.state import State

GROUPS_KEPT = 4
TURNS_KEPT, TURN_LENGTH = 3, 300
ANSWER = "answer"


def remembered(state: State, end: Ending, reply: str, needs: Needs) -> Memory:
    decision, held = state.decision, state.held
    memory, results = decision.memory, [result.call.request for result in state.results]
    requests = list(held.unconfirmed) or [*results, *held.incomplete]
    groups = _with_group(memory.requests, requests)
    # A reply that invites a lookup's own value again has found nothing.
    found = (r.call.request for r in state.results if not (r.error or r.call.arguments.keys() & set(end.invites)))
    cases = [request.need for request in found if request.need in needs and needs[request.need].is_case]
    asked = [answer.question for answer in state.answers if not answer.question.aside]
    return memory.model_copy(
        update={
            "requests": groups,
            "said": _evidence(groups, memory.said, state.message, is_needed=bool(held.incomplete or decision.options)),
            "recent": [*memory.recent, (state.message[:TURN_LENGTH], reply[:TURN_LENGTH])][-TURNS_KEPT:],
            "question": asked[-1].subject if asked else "" if requests else memory.question,
            "topic": _topic(requests, needs) if requests else ANSWER if asked else memory.topic,
            "asked": [*end.asks, *end.invites],
            "choices": end.choices,
            "offer": end.offer,
            "filing": end.filing,
            "answered": list(dict.fromkeys([*memory.answered, *cases])),
            "handed_off": memory.handed_off or decision.hands_off,
            "failures": end.failures,
        }
    )


def _with_group(groups: list[list[Request]], requests: list[Request]) -> list[list[Request]]:
    """A request that waited for an answer, or that is made again, is replaced by its own continuation."""
    if not requests:
        return groups
    tools, made = {request.tool for request in requests}, [(request.tool, request.given) for request in requests]
    earlier = (
        [r for r in group if not (r.asked and r.tool in tools) and (r.tool, r.given) not in made] for group in groups
    )
    return [*filter(None, earlier), requests][-GROUPS_KEPT:]


def _evidence(groups: list[list[Request]], said: list[str], message: str, *, is_needed: bool) -> list[str]:
    """The messages that hold the words behind the values that are kept."""
    words = {each.words for group in groups for r in group for values in r.given.values() for each in values}
    messages = [*said, message]
    needed = {next((each for each in reversed(messages) if phrase in each), "") for phrase in words}
    return list(dict.fromkeys(each for each in messages if each in needed or (each is message and is_needed)))


def _topic(requests: Sequence[Request], needs: Needs) -> str:
    need = needs.get(requests[-1].need)
    return "" if not need or (need.is_case and requests[-1].asked) else need.topic
