"""Decide how a request relates to the ones before it: what it takes over, and what it leaves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from graph.commands import SetSlot, Start
from graph.dialogue.slots import Parameters, distinct, edited, targets
from graph.memory import Request
from graph.needs import Need, Needs
from graph.tool import Tool


@dataclass(frozen=True)
class History:
    tools: Mapping[str, Tool]
    needs: Needs
    groups: Sequence[Sequence[Request]]  # the latest last
    invited: Sequence[str] = ()  # the slots that the last reply asked for

    def start(self, start: Start) -> list[Request]:
        """The customer names what they want. It takes over earlier values only if it leans on them."""
        need = self.needs.get(start.need) or Need(start.need, start.need, "", tools=(start.need,))
        requests = []
        for tool in (self.tools[name] for name in need.tools):
            blank = Request(tool=tool.name, need=need.name)
            fresh = self._edited(blank, start)
            priors = [prior for prior in self._related(tool, start, need) if self._leans_on(prior, fresh[0], start)]
            carried = [prior.model_copy(update={"tool": tool.name, "need": need.name}) for prior in priors]
            requests += [request for prior in carried for request in self._edited(prior, start)] or fresh
        return self._with_extras(distinct(requests), need, start)

    def amend(self, start: Start) -> list[Request]:
        """The customer only gives values: they go to the latest request that has a use for them."""
        for group in reversed(self.groups if start.link != "new" else []):
            own = [r for r in group if r.need not in self.needs or r.tool not in self.needs[r.need].also]
            priors = [request for request in own if request.asked] or own
            if usable := [prior for prior in priors if self._has_use_for(prior, start)]:
                return distinct([request for prior in usable for request in self._amended(prior, start)])
        need = self._implied(start)
        return self.start(start.model_copy(update={"need": need.name})) if need else []

    def parameters(self, tool: Tool) -> Parameters:
        """A tool's own, and those of the built-in tools that are about the same thing."""
        built_in = (self.tools[name] for need in self.needs.values() for name in (*need.tools, *need.also))
        related = (other for other in built_in if tool.keys and other.keys == tool.keys)
        return {name: p for other in (*related, tool) for name, p in other.parameters.items()}

    def _edited(self, prior: Request, start: Start) -> list[Request]:
        return edited(prior, start.edits, self.parameters(self.tools[prior.tool]))

    def _with_extras(self, requests: list[Request], need: Need, start: Start) -> list[Request]:
        """Add the need's further lookups, where this very message gives what they lack."""
        extras = []
        for tool in (self.tools[name] for name in need.also):
            if set(tool.parameters) - set(tool.keys) <= {edit.slot for edit in start.edits}:
                extras += [request.model_copy(update={"tool": tool.name}) for request in requests if not request.asked]
        return [*requests, *(extra for extra in extras if not self.tools[extra.tool].missing(extra.given))]

    def _has_use_for(self, prior: Request, start: Start) -> bool:
        tool = self.tools[prior.tool]
        can_repeat = tool.read_only or bool(prior.asked)  # a bare value never repeats a change
        return can_repeat and any(targets(edit.slot, self.parameters(tool)) for edit in start.edits)

    def _amended(self, prior: Request, start: Start) -> list[Request]:
        tool, need = self.tools[prior.tool], self.needs.get(prior.need)
        blank = Request(tool=prior.tool, need=prior.need)
        fresh = self._edited(blank, start)
        has_all_keys, shared, changed = self._compare_keys(prior, fresh[0])
        is_awaited = bool(prior.asked) or any(key in self.invited for key in tool.keys)
        if need and need.is_case:
            # Another parcel's number doesn't bring the last one's trouble with it.
            need = need if is_awaited or not changed else self._implied(start) or need
            requests = self._edited((blank if changed else prior).model_copy(update={"need": need.name}), start)
            return self._with_extras(requests, need, start)
        is_whole = has_all_keys and changed and not shared and len(fresh[0].given) > changed
        requests = fresh if is_whole and start.link != "same" and not is_awaited else self._edited(prior, start)
        is_used = any(targets(edit.slot, tool.parameters) for edit in start.edits)
        # A weight after a route was checked moves the request on, to the need that takes a weight.
        if not is_used and not prior.asked and (onward := self._implied(start)):
            return [request.model_copy(update={"tool": onward.tools[0], "need": onward.name}) for request in requests]
        return requests

    def _implied(self, start: Start) -> Need | None:
        """The first need whose tool takes the most of these values. Extras alone imply none."""
        slots = {edit.slot for edit in start.edits if isinstance(edit, SetSlot)}

        def taken(need: Need) -> int:
            parameters = self.tools[need.tools[0]].parameters
            return sum(any(not parameters[name].many for name in targets(slot, parameters)) for slot in slots)

        best = max((need for need in self.needs.values() if need.tools), key=taken, default=None)
        return best if best and taken(best) else None

    def _related(self, tool: Tool, start: Start, need: Need) -> list[Request]:
        """The requests that this one could continue: the last turn's, or earlier ones that it points back to."""
        gives_only_details = bool(start.edits) and not any(edit.slot in tool.keys for edit in start.edits)
        points_back = need.is_case or start.link == "same" or gives_only_details
        for age, group in enumerate(reversed(self.groups if start.link != "new" else [])):
            related = [request for request in group if request.tool == tool.name]
            related = related or [request for request in group if request.given.keys() & tool.parameters]
            if related and (age == 0 or points_back or any(request.asked for request in related)):
                return related
        return []

    def _leans_on(self, prior: Request, new: Request, start: Start) -> bool:
        tool, is_same = self.tools[new.tool], start.link == "same"
        has_all_keys, shared, changed = self._compare_keys(prior, new)
        if prior.asked:
            return not (has_all_keys and changed and not shared)
        if tool.needs_model or (has_all_keys and changed):
            return is_same
        if not tool.missing(new.given):
            return is_same
        is_case = start.need in self.needs and self.needs[start.need].is_case
        return is_same or is_case or bool(start.edits) or prior.tool != new.tool

    def _compare_keys(self, prior: Request, new: Request) -> tuple[bool, int, int]:
        """Whether the new request gives every key, and how many it shares with the prior one or changes."""
        keys = self.tools[new.tool].keys
        same = [new.given[k][0].value == prior.given[k][0].value for k in keys if k in new.given and k in prior.given]
        return bool(keys) and all(key in new.given for key in keys), sum(same), len(same) - sum(same)
