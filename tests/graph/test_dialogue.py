"""The dialogue alone: commands and memory in, the next step out."""

from copy import deepcopy

from hypothesis import given
from hypothesis import strategies as st

from graph import commands as c
from graph.dialogue.dialogue import decide
from graph.dialogue.slots import MAX_CALLS
from graph.memory import Memory, Request, SlotValue
from graph.state import Decision
from parceldesk.carrier.needs import NEEDS

VALUES = {"origin": "France", "destination": "Italy", "place": "Spain", "weight": "9 lb", "service": "Express", "tracking_number": "N1"}  # fmt: skip
EDITS = st.sampled_from(list(VALUES)).flatmap(
    lambda slot: (
        st.builds(c.SetSlot, slot=st.just(slot), value=st.sampled_from([VALUES[slot], None]), words=st.just("…"))
        | st.just(c.ClearSlot(slot=slot))
    )
)
COMMANDS = st.builds(
    c.Start,
    need=st.sampled_from([*(name for name, need in NEEDS.items() if need.tools), "details"]),
    edits=st.lists(EDITS, max_size=6),
    link=st.sampled_from(["", "new", "same"]),
) | st.sampled_from([c.Confirm(), c.Deny(), c.Cancel(), c.HandOff(), c.File(kind="claim"), c.Chat(act="cannot_say")])


def quoted(**values):
    given = {name: [SlotValue(value=value, words=value)] for name, value in values.items()}
    return Decision(Memory(requests=[[Request(tool="quote_shipping", need="price", given=given)]]))


@given(commands=st.lists(COMMANDS, min_size=1, max_size=3))
def test_it_is_pure_and_invents_no_value(desk, commands):
    before = quoted(origin="Japan", destination="Canada", weight="1 lb")
    untouched, tools = deepcopy(before), desk.context().tools
    plan = decide(commands, before, tools, NEEDS)
    assert before == untouched and plan == decide(commands, before, tools, NEEDS)
    used = {each.value for proposal in plan.proposals for values in proposal.held.given.values() for each in values}
    assert used <= {*VALUES.values(), "Japan", "Canada", "1 lb"}
    assert not plan.decision.filing and plan.decision.hands_off == (c.HandOff() in commands)


def test_alternatives_never_multiply_past_the_limit(desk):
    counts = {"origin": 40, "destination": 41, "weight": 42, "size": 43}
    edits = [c.SetSlot(slot=slot, value=str(n), words="…") for slot, count in counts.items() for n in range(count)]
    plan = decide([c.Start(need="price", edits=edits)], Decision(), desk.context().tools, NEEDS)
    assert len(plan.proposals) == MAX_CALLS + 1
