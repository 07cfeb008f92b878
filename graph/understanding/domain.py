"""What an application can be asked for, as the interpreters need to know it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from graph.needs import Needs
from graph.tool import Tool
from graph.values import Reader, Value


@dataclass(frozen=True)
class Domain:
    tools: Mapping[str, Tool]
    needs: Needs
    other_readers: Sequence[Reader] = ()  # for values that no tool takes, such as a contact
    described: Callable[[str], Sequence[Value]] = lambda _: ()  # the values that a role such as `service.pickup` means

    @cached_property
    def slots(self) -> dict[str, Reader]:
        """The reader of each slot, under its argument's name and its kind's."""
        slots = {reader.name: reader for reader in self.other_readers}
        for parameter in (parameter for tool in self.tools.values() for parameter in tool.parameters.values()):
            if parameter.reader:
                slots = {parameter.name: parameter.reader, parameter.reader.name: parameter.reader} | slots
        return slots

    @cached_property
    def readers(self) -> list[Reader]:
        return list({reader.name: reader for reader in self.slots.values()}.values())

    @cached_property
    def added_tools(self) -> list[Tool]:
        built_in = {name for need in self.needs.values() for name in (*need.tools, *need.also)}
        return [tool for tool in self.tools.values() if tool.name not in built_in]

    @cached_property
    def case_keys(self) -> set[str]:
        return {key for need in self.needs.values() if need.is_case for key in self.tools[need.tools[0]].keys}

    def takes_several(self, slot: str) -> bool:
        """Whether it is a list, or names a kind that two arguments have."""
        return self.is_list(slot) or any(len(tool.taking(slot)) > 1 for tool in self.tools.values())

    def is_list(self, slot: str) -> bool:
        return any(p.many for tool in self.tools.values() for p in tool.taking(self.slots[slot].name))
