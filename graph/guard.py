"""The guard's rules: no call runs on a value that is empty, mistyped, or that nobody gave."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from graph.memory import Request, SlotValue
from graph.tool import Parameter, Tool, spoken
from graph.values import Text, Value
from knowledge.terms import terms

PLACEHOLDER = re.compile(
    r"\W*|unknown|none|null|nil|n/?a|tbd|undefined|string|not (?:given|provided|specified|known)|unspecified"
    r"|x{3,}|<.*>|\[.*\]|\{.*\}|0+(?:\.0+)? \w+",
    re.IGNORECASE,
)
DEFAULT, RESULT, INFERRED = "(the default)", "(an earlier result)", "(inferred)"


@dataclass(frozen=True)
class Evidence:
    said: Sequence[str]  # the customer's messages that are still in play
    results: str = ""


@dataclass
class Verdict:
    """What is left of a call once each value is checked and the conversation's own are filled in."""

    request: Request
    faults: list[str] = field(default_factory=list)


def check(tool: Tool, proposed: object, held: Request | None, evidence: Evidence) -> Verdict:
    held = held or Request(tool=tool.name)
    carried = {name: values for name, values in held.given.items() if name not in tool.parameters}
    verdict = Verdict(Request(tool=tool.name, need=held.need, given=carried))
    if proposed is not None and not isinstance(proposed, dict):
        verdict.faults.append("the arguments are not an object")
    arguments = proposed if isinstance(proposed, dict) else {}
    verdict.faults += [f"{name} is not an argument" for name in arguments if name not in tool.parameters]
    for name, parameter in tool.parameters.items():
        values = own = [given for given in held.given.get(name, []) if _holds(given, evidence)]
        verdict.faults += [f"{name} {_not_given(parameter, g.value)}" for g in held.given.get(name, []) if g not in own]
        if name in arguments and (parameter.required or name in tool.one_of or not is_empty(arguments[name])):
            try:
                proposal = _checked(parameter, arguments[name], own, evidence)
                if any(given.words == INFERRED and _is_baseless(given, tool, evidence) for given in proposal):
                    raise ValueError("was inferred from nothing that the customer said")
                if not parameter.reader and any(_is_taken(given, tool, held, evidence) for given in proposal):
                    raise ValueError("is what the customer gave for another argument")
                values = own if parameter.reader and own else proposal
            except ValueError as fault:
                verdict.faults.append(f"{name} {fault}")
        if values:
            verdict.request.given[name] = values
    lacking = {*tool.missing(verdict.request.given), *held.asked} - verdict.request.given.keys()
    verdict.request.asked = [name for name in tool.parameters if name in lacking]
    return verdict


def is_empty(value: object) -> bool:
    if isinstance(value, str):
        return bool(PLACEHOLDER.fullmatch(value.strip()))
    return value is None or value in ([], {})


def _holds(given: SlotValue, evidence: Evidence) -> bool:
    was_said = given.words in (DEFAULT, RESULT, INFERRED) or any(given.words in message for message in evidence.said)
    return was_said and bool(given.words) and not is_empty(given.value)


def _is_taken(given: SlotValue, tool: Tool, held: Request, evidence: Evidence) -> bool:
    """A model that must fill a field takes whatever is at hand, such as the tracking number for a postcode."""
    read = [g.words for name, p in tool.parameters.items() if p.reader for g in held.given.get(name, [])]
    rest = "\n".join(evidence.said)
    for words in read:
        rest = rest.replace(words, " ")
    return any(given.words in words for words in read) and given.words not in rest


def _is_baseless(given: SlotValue, tool: Tool, evidence: Evidence) -> bool:
    """With nothing to go on, a model copies an example or makes something up."""
    clues = set(terms(evidence.said[-1])) - set(terms(f"{spoken(tool.name)} {tool.description}"))
    return not clues or bool(Text().locate(given.value, "\n".join(tool.examples)))


def _checked(parameter: Parameter, proposed: object, own: list[SlotValue], evidence: Evidence) -> list[SlotValue]:
    items = proposed if parameter.many and isinstance(proposed, list) else [proposed]
    if is_empty(proposed) or any(map(is_empty, items)):
        raise ValueError("is empty")
    return [_traced(parameter, item, own, evidence) for item in items]


def _traced(parameter: Parameter, proposed: object, own: list[SlotValue], evidence: Evidence) -> SlotValue:
    kind = parameter.kind
    value = next((given.value for given in own if given.value == proposed), None) or kind.parse(proposed)
    if match := next((given for given in own if given.value == value), None):
        return match
    # Code has already placed each readable value: finding it in the text would let the model swap two ends.
    if not parameter.reader:
        for message in reversed(evidence.said):
            if words := kind.locate(value, message):
                return SlotValue(value=value, words=words if words in message else message)
    if evidence.results and kind.locate(value, evidence.results):
        return SlotValue(value=value, words=RESULT)
    if not parameter.required and value == parameter.default:
        return SlotValue(value=value, words=DEFAULT)
    if parameter.inferable:
        return SlotValue(value=value, words=INFERRED)
    raise ValueError(_not_given(parameter, value))


def _not_given(parameter: Parameter, value: Value) -> str:
    return f"is {parameter.kind.show(value)!r}, which the customer didn't give"
