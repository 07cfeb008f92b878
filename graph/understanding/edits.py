"""Turn a request's entities and flags into edits of its slots."""

from graph import commands as c
from graph.memory import Memory
from graph.understanding.domain import Domain
from graph.understanding.parts import ADDED, CONTACT, REFUSED, SUBTRACTED, Entity, Part


def to_edits(domain: Domain, part: Part, memory: Memory) -> list[c.Edit]:
    edits: list[c.Edit] = []
    if "plain" in part.flags:
        lists = {p.name for tool in domain.tools.values() for p in tool.parameters.values() if p.many and p.reader}
        edits += [c.ClearSlot(slot=slot) for slot in sorted(lists)]
    if "reverse" in part.flags:
        edits += _reversal(domain, memory, {entity.slot for entity in part.entities})
    for entity in _in_order([entity for entity in part.entities if entity.slot != CONTACT]):
        edits = _with(domain, entity, edits, memory, both_ways="compare" in part.flags and domain.is_list(entity.slot))
    return edits


def _in_order(entities: list[Entity]) -> list[Entity]:
    """In "500 g of packing on top of 2 kg", the addition waits for what it is added to."""

    def waits(entity: Entity) -> bool:
        before = entities[: entities.index(entity)]
        return entity.sign in (ADDED, SUBTRACTED) and not any(e.slot == entity.slot and not e.sign for e in before)

    return sorted(entities, key=waits)


def _with(domain: Domain, entity: Entity, edits: list[c.Edit], memory: Memory, *, both_ways: bool) -> list[c.Edit]:
    reader = domain.slots[entity.slot]
    earlier = [e for e in edits if isinstance(e, c.SetSlot) and e.slot == entity.slot and e.value is not None][-1:]
    held = earlier[0].value if earlier else next((each.value for each in memory.held(entity.slot)), None)
    mention = reader.settle(entity.mention, entity.words, held)
    value = mention.value
    if entity.sign == REFUSED and not both_ways:
        return edits if value is None else [*edits, c.ClearSlot(slot=reader.name, value=value)]
    if value is not None and entity.times > 1:
        value = reader.add(value, value, entity.times - 1)
    if value is not None and held is not None and entity.sign in (ADDED, SUBTRACTED):
        value = reader.add(held, value, 1 if entity.sign == ADDED else -1)
        edits = [edit for edit in edits if edit not in earlier]
    return [
        *edits,
        c.SetSlot(slot=entity.slot, value=value, words=entity.words, note=mention.note, both_ways=both_ways),
    ]


def _reversal(domain: Domain, memory: Memory, named: set[str]) -> list[c.Edit]:
    """Swap the keys of the latest request that has two, unless the message names them itdomain."""
    requests = (request for group in reversed(memory.requests) for request in group if request.tool in domain.tools)
    if not (request := next((r for r in requests if len(domain.tools[r.tool].keys) == 2), None)):
        return []
    keys = domain.tools[request.tool].keys
    edits: list[c.Edit] = [c.ClearSlot(slot=key) for key in keys]
    for key, other in zip(keys, reversed(keys), strict=True):
        edits += [c.SetSlot(slot=other, value=each.value, words=each.words) for each in request.given.get(key, [])]
    return [edit for edit in edits if edit.slot not in named]
