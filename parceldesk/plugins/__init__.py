"""The operator's own tools: Python functions in the company's tools/ folder, and MCP servers."""

import runpy
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from graph.tool import Tool
from graph.values import Text
from parceldesk.carrier.domain.company import Company
from parceldesk.errors import OperatorError


@contextmanager
def added_tools(folder: Path, company: Company, built_in: Sequence[Tool]) -> Iterator[list[Tool]]:
    tools = [tool for path in sorted(folder.glob("tools/[!._]*.py")) for tool in _functions(path)]
    with ExitStack() as stack:
        if company.mcp:
            from parceldesk.plugins.mcp_servers import server_tools  # noqa: PLC0415 - slow to import

            tools += stack.enter_context(server_tools(company.mcp, folder))
        if twice := [name for name, count in Counter(tool.name for tool in (*built_in, *tools)).items() if count > 1]:
            raise OperatorError(f"Two tools are named {twice[0]}. Rename one, or list a server's tools under `only`.")
        yield [_with_tracking_numbers(tool, built_in) for tool in tools]


def _functions(path: Path) -> list[Tool]:
    try:
        defined = runpy.run_path(str(path))
    except Exception as error:  # the operator's own code may raise anything
        raise OperatorError(f"{path} can't be loaded: {type(error).__name__}: {error}") from error
    if not (tools := [value for value in defined.values() if isinstance(value, Tool)]):
        raise OperatorError(f"{path} has no tool. Put @tool above a function, or start the file's name with _.")
    return tools


def _with_tracking_numbers(tool: Tool, built_in: Sequence[Tool]) -> Tool:
    """An argument named tracking_number is read by code, in the company's form, and carried between requests."""
    name = "tracking_number"
    if not (own := tool.parameters.get(name)) or not isinstance(own.kind, Text):
        return tool
    kind = next(other.parameters[name].kind for other in built_in if name in other.parameters)
    return replace(tool, parameters={**tool.parameters, name: replace(own, kind=kind, key=True, inferable=False)})
