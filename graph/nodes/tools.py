"""Run the accepted calls side by side, each with a deadline."""

import re
import time
from collections.abc import Sequence
from concurrent.futures import Future
from threading import Thread

from graph.commands import Command, Start, Unsure
from graph.context import Context
from graph.needs import QUESTION
from graph.state import Call, Question, Result, State, Update
from graph.tool import Tool
from graph.turn import Run
from graph.wording import plain_data

MAX_ROUNDS = 3


def tools(state: State, run: Run) -> Update:
    known, started = run.context.tools, time.monotonic()
    run.turn.has_changed |= any(not known[call.request.tool].read_only for call in state.calls)
    running = [(call, _start(known[call.request.tool], call)) for call in state.calls]
    results = [_result(call, future, started + known[call.request.tool].seconds) for call, future in running]
    calls = [
        {"tool": r.call.request.tool, "arguments": r.call.arguments, "result": plain_data(r.value), "error": r.error}
        for r in results
    ]
    return {
        "calls": (),
        "results": [*state.results, *results],
        "rounds": state.rounds + 1,
        "commands": _onward(results, state, run.context),
        "questions": state.questions or _asides(results, state, run.context),
        "detail": {"calls": calls, "faults": [f"{c['tool']} failed ({c['error']})" for c in calls if c["error"]]},
    }


def _start(tool: Tool, call: Call) -> Future[object]:
    """Give each call a thread of its own: in a pool, calls that hang would take every worker."""
    future: Future[object] = Future()

    def run() -> None:
        try:
            future.set_result(tool.function(**call.arguments))
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def _result(call: Call, future: Future[object], deadline: float) -> Result:
    try:
        return Result(call, future.result(max(0, deadline - time.monotonic())))
    except Exception as error:  # a tool may raise anything, and the conversation must go on
        return Result(call, error=f"{type(error).__name__}: {error}" if future.done() else "no answer in time")


def _onward(results: Sequence[Result], state: State, context: Context) -> list[Command]:
    """Let the chat model call the tools that these results lead to, or none."""
    names = [name for r in results if not r.error for name in context.tools[r.call.request.tool].leads_to]
    if not names or state.rounds + 1 >= MAX_ROUNDS:
        return []
    options: dict[str, list[Command]] = {name: [Start(need=name, link="new")] for name in names}
    return [Unsure(words=state.message, options=options | {QUESTION: []})]


def _asides(results: Sequence[Result], state: State, context: Context) -> list[Question]:
    result, *others = results
    find = context.tools[result.call.request.tool].aside
    aside = find(result.value, _words(state, result.call)) if find and not (others or result.error) else None
    return [Question(aside.question, aside=aside)] if aside else []


def _words(state: State, call: Call) -> str:
    """What the customer has said about this call since its last result, less the values themselves."""
    memory = state.decision.memory
    was_waiting = any(r.asked and r.tool == call.request.tool for group in memory.requests for r in group)
    said = "\n".join([*memory.said[-3:], state.message] if was_waiting else [state.message])
    for given in (given for values in call.request.given.values() for given in values):
        said = re.sub(rf"(?<!\w){re.escape(given.words)}(?!\w)", "0", said)
    return said
