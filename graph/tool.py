"""A tool: one typed function, with example requests and a reply template where it has them."""

import asyncio
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints, overload

from graph.replies.reply import Occasion, Presentation
from graph.values import Choice, Kind, Number, Reader, Text
from knowledge.passages import Hit, Passage

PLAIN_KINDS: dict[object, Kind] = {str: Text(), int: Number(whole=True), float: Number(), bool: Choice((True, False))}


@dataclass(frozen=True)
class Argument:
    """What a type hint can't say. Use it as `Annotated[str, Argument(...)]`."""

    kind: Kind | None = None
    ask: str = ""  # completes "I need ..."
    echo: str = "{}"  # how a reply repeats the value
    key: bool = False  # a request whose keys all differ from the last one's is a new request
    inferable: bool = False  # the model may work it out; the reply then says what was assumed


@dataclass(frozen=True, kw_only=True)
class Parameter(Argument):
    name: str
    kind: Kind = field()
    required: bool = True
    many: bool = False
    default: object = None

    @property
    def reader(self) -> Reader | None:
        """The kind, where code can find its values."""
        return self.kind if isinstance(self.kind, Reader) else None


@dataclass(frozen=True)
class Aside:
    """Something to look up in the documents, unasked, because of a tool's result."""

    question: str
    lead: str
    among: Callable[[Passage], bool] | None = None  # the passages that may answer
    accepts: Callable[[Hit], bool] | None = None  # replaces the usual test of whether the best one does


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    function: Callable[..., Any]
    parameters: Mapping[str, Parameter]
    read_only: bool = False  # any other tool runs only once the customer has confirmed the call
    purpose: str = "do that"  # completes "To ..."
    examples: Sequence[str] = ()
    render: Callable[[Any], str] | None = None
    present: Callable[[Any, Occasion], Presentation] | None = None  # in place of `render`, for cards and buttons
    one_of: Sequence[str] = ()  # optional arguments, at least one of which is needed
    aside: Callable[[Any, str], Aside | None] | None = None  # given the result, and the customer's words
    leads_to: Sequence[str] = ()  # tools that may be called on its result
    seconds: float = 10
    is_silent: bool = False  # it is declared to return nothing, so None doesn't mean that nothing was found

    @property
    def needs_model(self) -> bool:
        return any(not parameter.reader for parameter in self.parameters.values())

    @property
    def keys(self) -> list[str]:
        return [name for name, parameter in self.parameters.items() if parameter.key]

    def taking(self, kind: str) -> list[Parameter]:
        return [p for p in self.parameters.values() if p.reader and p.reader.name == kind]

    def missing(self, given: Mapping[str, object]) -> list[str]:
        names = [name for name, p in self.parameters.items() if p.required and name not in given]
        if self.one_of and not any(name in given for name in self.one_of):
            names.append(self.one_of[0])
        return names


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...
@overload
def tool(**options: Any) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Make a tool of a typed function. Its docstring describes it; the options are Tool's fields."""

    def make(function: Callable[..., Any]) -> Tool:
        hints = get_type_hints(function, include_extras=True)
        declared = inspect.signature(function).parameters
        parameters = {name: _parameter(written, hints.get(name)) for name, written in declared.items()}
        description = " ".join((inspect.getdoc(function) or "").split())
        if not description:
            raise TypeError(f"{function.__name__} needs a docstring that says what it does")
        run = (lambda **given: asyncio.run(function(**given))) if inspect.iscoroutinefunction(function) else function
        is_silent = hints.get("return", NoneType) is NoneType
        return Tool(function.__name__, description, run, parameters, is_silent=is_silent, **options)

    return make(function) if function else make


def _parameter(written: inspect.Parameter, hint: Any) -> Parameter:
    argument, many = Argument(), False
    while (origin := get_origin(hint)) in (Annotated, Union, UnionType, list, Sequence):
        hint, *rest = (part for part in get_args(hint) if part is not NoneType)
        argument = next((note for note in rest if isinstance(note, Argument)), argument)
        many = many or origin in (list, Sequence)
    kind = argument.kind or (Choice(get_args(hint)) if origin is Literal else PLAIN_KINDS.get(hint))
    if not kind:
        raise TypeError(f"{written.name} needs a type: str, int, float, bool, a Literal, or a list of one of those")
    required = written.default is written.empty
    return Parameter(
        **vars(replace(argument, kind=kind, ask=argument.ask or f"the {spoken(written.name)}")),
        name=written.name,
        required=required,
        many=many,
        default=None if required else written.default,
    )


def spoken(name: str) -> str:
    """Put a programmer's name in words."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()
