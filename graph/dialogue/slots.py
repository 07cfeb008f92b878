"""Apply a message's edits to a request's slots."""

from collections.abc import Mapping, Sequence
from itertools import islice, permutations, product

from graph.commands import ClearSlot, Edit, SetSlot
from graph.memory import Request, Slots, SlotValue
from graph.tool import Parameter

MAX_CALLS = 10
Parameters = Mapping[str, Parameter]


def targets(slot: str, parameters: Parameters) -> list[str]:
    """The arguments that a slot may stand for."""
    if slot in parameters:
        return [slot]
    return [name for name, parameter in parameters.items() if parameter.reader and parameter.reader.name == slot]


def edited(prior: Request, edits: Sequence[Edit], parameters: Parameters) -> list[Request]:
    """Return one request, or several where the message lists alternatives."""
    edits = [edit for edit in edits if targets(edit.slot, parameters)]
    held = _cleared(prior.given, [edit for edit in edits if isinstance(edit, ClearSlot)], parameters)
    placed = _placed([edit for edit in edits if isinstance(edit, SetSlot)], held, prior, parameters)
    alternatives: Slots = {}
    unread = [name for name in prior.asked if name in parameters and not parameters[name].key]
    for name, sets in placed.items():
        values = [SlotValue(value=s.value, words=s.words, note=s.note) for s in sets if s.value is not None]
        if parameters[name].many:
            held[name] = list({each.value: each for each in [*held.get(name, []), *values]}.values())
        elif values:
            alternatives[name] = values
        else:  # the old value must not stand in for one that couldn't be read
            held[name] = []
            unread.append(name)
    alternatives = _without_other_end(alternatives, parameters)
    held |= _swapped(held, alternatives, parameters)
    variants = [held]
    if optional := {s.value for sets in placed.values() for s in sets if s.both_ways}:
        variants.append(
            {name: [each for each in values if each.value not in optional] for name, values in held.items()}
        )
    return [
        prior.model_copy(update={"given": {name: values for name, values in slots.items() if values}, "asked": unread})
        for row in _rows(alternatives)
        for slots in (variant | row for variant in variants)
    ]


def _cleared(given: Slots, clears: Sequence[ClearSlot], parameters: Parameters) -> Slots:
    held = dict(given)
    for clear in clears:
        for name in targets(clear.slot, parameters):
            held[name] = [each for each in held.get(name, []) if clear.value not in (None, each.value)]
    return held


def _placed(sets: Sequence[SetSlot], held: Slots, prior: Request, parameters: Parameters) -> dict[str, list[SetSlot]]:
    """Where the words don't say which argument, a value goes to the first open one, or else corrects the last."""
    placed: dict[str, list[SetSlot]] = {}
    vague = [each for each in sets if len(targets(each.slot, parameters)) > 1]
    freed = [name for name in prior.given if not held.get(name) and name in parameters and parameters[name].key]
    keyed = [each for each in sets if parameters[targets(each.slot, parameters)[0]].key]
    if len(freed) == len(keyed) == 1:  # "Austria, not Australia" goes where Australia was
        placed[freed[0]] = keyed
        sets, vague = ([each for each in group if each not in keyed] for group in (sets, vague))
    for each in sets:
        if each not in vague:
            placed.setdefault(targets(each.slot, parameters)[0], []).append(each)
    for each in vague:
        names = targets(each.slot, parameters)
        free = [name for name in names if name not in placed]
        open_names = [name for name in free if not held.get(name)]
        if prior.given and not prior.asked:  # an end that a finished request never had is not waiting for a value
            open_names = [name for name in open_names if name in prior.given]
        if len(vague) == len(free) > 1:
            name = free[0]
        elif open_names and (prior.asked or len(vague) > 1):
            name = open_names[0]
        else:
            name = (open_names or free or names)[-1]
        placed.setdefault(name, []).append(each)
    return placed


def _without_other_end(alternatives: Slots, parameters: Parameters) -> Slots:
    """In "between A and B, starting in A", A is no alternative to B."""
    settled = {values[0].value for name, values in alternatives.items() if parameters[name].key and len(values) == 1}
    return {
        name: [each for each in values if each.value not in settled] or values for name, values in alternatives.items()
    }


def _swapped(held: Slots, alternatives: Slots, parameters: Parameters) -> Slots:
    """ "No, it starts in Rome", when Rome was the other end: the two were mixed up."""
    keys = [name for name, parameter in parameters.items() if parameter.key and held.get(name)]
    for moved, other in permutations(keys, 2):
        new = alternatives.get(moved)
        if new and other not in alternatives and new[0].words.casefold() == held[other][0].words.casefold():
            return {other: held[moved]}
    return {}


def _rows(alternatives: Slots) -> list[Slots]:
    """Arguments that are each given several times pair up, as in "A to B and C to D". Others multiply."""
    counts = [len(values) for values in alternatives.values() if len(values) > 1]
    if len(counts) > 1 and len(set(counts)) == 1:
        rows = [[values[n % len(values)] for values in alternatives.values()] for n in range(counts[0])]
    else:
        unique = ({each.value: each for each in values}.values() for values in alternatives.values())
        rows = [list(row) for row in islice(product(*unique), MAX_CALLS + 1)]
    return [{name: [each] for name, each in zip(alternatives, row, strict=True)} for row in rows[: MAX_CALLS + 1]]


def distinct(requests: Sequence[Request]) -> list[Request]:
    def identity(request: Request) -> str:
        return repr((request.tool, sorted((name, [g.value for g in given]) for name, given in request.given.items())))

    firsts: dict[str, Request] = {}
    for request in requests:
        firsts.setdefault(identity(request), request)
    return list(firsts.values())
