"""Decide how a part of a message relates to the requests before it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from graph.cues import has_cue
from graph.filling import fill
from graph.reading import MessageReader, Part
from graph.state import Request
from graph.tool import Tool


@dataclass(frozen=True)
class Dialogue:
    tools: Mapping[str, Tool]
    reader: MessageReader
    groups: Sequence[Sequence[Request]]  # the latest last

    @property
    def pending(self) -> list[Request]:
        """The requests that wait for something that the customer was asked for."""
        return [request for request in self.groups[-1] if request.asked] if self.groups else []

    def request(self, name: str, part: Part) -> list[Request]:
        """The customer names what they want. It takes over earlier values only if it leans on them."""
        tool = self.tools[name]
        priors = self._related(tool, part)
        part = self._with_guesses(tool, part, priors)
        fresh = fill(tool, part, None)
        if has_cue("back", part.text) and not any(tool.parameters[given].key for given in fresh[0].given):
            priors = [*filter(None, map(self._swapped, priors))]
        else:
            priors = [prior for prior in priors if self._leans_on(prior, fresh[0], part)]
        return distinct([request for prior in priors for request in fill(tool, part, prior)]) or fresh

    def amend(self, part: Part) -> list[Request]:
        """The customer only gives values: they go to the latest request that has a use for them."""
        for group in reversed(self.groups):
            requests = []
            for prior in picked(part.text, group) or [request for request in group if request.asked] or group:
                tool = self._tool_for(prior, part)
                if not (tool.read_only or prior.asked):  # a bare value never repeats a change
                    continue
                read = self._with_guesses(tool, part, [prior], answering=True)
                kinds = {mention.kind for mention in read.mentions}
                if any(tool.taking(kind) for kind in kinds):
                    requests += fill(tool, read, None if self._replaces(prior, read) else prior)
            if requests:
                return distinct(requests)
        return []

    def _tool_for(self, prior: Request, part: Part) -> Tool:
        """A weight after a route was checked moves the request on, to the tool that needs a weight."""
        own = self.tools[prior.tool]
        unused = {m.kind for m in part.mentions if m.value and not m.rejected and not own.taking(m.kind)}
        needing = (
            tool
            for tool in self.tools.values()
            if tool.keys == own.keys and any(p.required for kind in unused for p in tool.taking(kind))
        )
        return own if prior.asked or len(own.parameters) > len(own.keys) + 1 else next(needing, own)

    def answers_ask(self, amended: Sequence[Request]) -> bool:
        asked = {(prior.tool, name) for prior in self.pending for name in prior.asked}
        return any((request.tool, name) in asked for request in amended for name in request.given)

    def reversed(self, part: Part) -> list[Request]:
        return self._latest(part, self._swapped)

    def plain(self, part: Part) -> list[Request]:
        return self._latest(part, self._without_extras)

    def _latest(self, part: Part, change: Callable[[Request], Request | None]) -> list[Request]:
        """Make a change to the latest requests that allow it."""
        for group in reversed(self.groups):
            if changed := [*filter(None, map(change, group))]:
                return distinct([r for prior in changed for r in fill(self.tools[prior.tool], part, prior)])
        return []

    def _swapped(self, prior: Request) -> Request | None:
        ends = self.tools[prior.tool].keys
        if len(ends) != 2:
            return None
        swap = dict(zip(ends, reversed(ends), strict=True))
        return Request(tool=prior.tool, given={swap.get(name, name): values for name, values in prior.given.items()})

    def _without_extras(self, prior: Request) -> Request | None:
        extras = {name for name, parameter in self.tools[prior.tool].parameters.items() if parameter.many}
        given = {name: values for name, values in prior.given.items() if name not in extras}
        return prior.model_copy(update={"given": given}) if extras else None

    def _related(self, tool: Tool, part: Part) -> list[Request]:
        """The requests that this one could continue: the last turn's, or earlier ones that it points back to."""
        for age, group in enumerate(reversed(self.groups)):
            related = [r for r in group if r.tool == tool.name] or [
                r for r in group if r.given.keys() & tool.parameters
            ]
            if related and (age == 0 or has_cue("same", part.text) or any(r.asked for r in related)):
                return related
        return []

    def _with_guesses(self, tool: Tool, part: Part, priors: Sequence[Request], *, answering: bool = False) -> Part:
        """Read the message again, now that the tool is known, and what was asked for, and what may be corrected."""
        for name, parameter in tool.parameters.items():
            if not (kind := parameter.reader):
                continue
            held = next((prior.given[name][0].value for prior in priors if name in prior.given), None)
            if parameter.many or all(m.kind != kind.name for m in part.mentions):
                expected = any(name in prior.asked for prior in priors)
                part = self.reader.guess(part, kind, expected=expected, held=held)
            elif held is not None and answering:
                part = replace(
                    part, mentions=[kind.following(m, held) if m.kind == kind.name else m for m in part.mentions]
                )
        return part

    def _keys(self, prior: Request, new: Request) -> tuple[bool, int, int]:
        """Whether the new request gives every key, and how many it shares with the prior one or changes."""
        keys = self.tools[new.tool].keys
        same = [new.given[k][0].value == prior.given[k][0].value for k in keys if k in new.given and k in prior.given]
        return bool(keys) and all(key in new.given for key in keys), sum(same), len(same) - sum(same)

    def _leans_on(self, prior: Request, new: Request, part: Part) -> bool:
        tool = self.tools[new.tool]
        if has_cue("another", part.text) and "same" not in part.text.lower():
            return False
        all_keys, shared, changed = self._keys(prior, new)
        if prior.asked:
            return not (all_keys and changed and not shared)
        if tool.needs_model:
            return False
        if not tool.missing(new.given):
            return has_cue("same", part.text) and not (all_keys and changed and "same" not in part.text.lower())
        if has_cue("same", part.text):
            return True
        if all_keys:
            return not changed
        return not (has_cue("indefinite", part.text) and (changed or (prior.tool == new.tool and not new.given)))

    def _replaces(self, prior: Request, part: Part) -> bool:
        """Whether bare values make a whole new request, which must not inherit the last one's extras."""
        if "same" in part.text.lower():
            return False
        tool = self.tools[prior.tool]
        new = fill(tool, part, None)[0]
        all_keys, shared, changed = self._keys(prior, new)
        whole = all_keys and changed and not shared and len(new.given) > changed and not tool.missing(new.given)
        return has_cue("another", part.text) or bool(whole and not has_cue("correction", part.text))


def picked(text: str, requests: Sequence[Request]) -> list[Request]:
    """The ones that "the first", "the second" or "both" points to."""
    picks = {"both": requests, "first": requests[:1], "second": requests[1:2]}
    return next((list(chosen) for cue, chosen in picks.items() if len(requests) > 1 and has_cue(cue, text)), [])


def distinct(requests: Sequence[Request]) -> list[Request]:
    def identity(request: Request) -> str:
        return repr((request.tool, sorted((name, [g.value for g in given]) for name, given in request.given.items())))

    return list({identity(request): request for request in requests}.values())
