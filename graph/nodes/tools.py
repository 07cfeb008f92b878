"""Run the accepted calls side by side, each with a deadline."""

import re
import time
from concurrent.futures import Future
from threading import Thread

from graph.context import Context
from graph.reading import QUESTION
from graph.state import Call, Doubt, Json, Question, Request, Result, Turn
from graph.tool import Tool
from graph.wording import plain_data

MAX_ROUNDS = 3


def tools(turn: Turn, context: Context) -> Json:
    calls, turn.calls = turn.calls, []
    started = time.monotonic()
    turn.has_changed |= any(not context.tools[call.request.tool].read_only for call in calls)
    running = [(call, _start(context.tools[call.request.tool], call)) for call in calls]
    results, onward = [], dict[str, float]()
    for call, future in running:
        tool = context.tools[call.request.tool]
        try:
            result = Result(call, future.result(max(0, started + tool.seconds - time.monotonic())))
        except Exception as error:  # a tool may raise anything, and the conversation must go on
            result = Result(call, error=f"{type(error).__name__}: {error}" if future.done() else "no answer in time")
            turn.faults.append(f"{tool.name} failed ({result.error})")
        else:
            onward |= dict.fromkeys(tool.leads_to, 1.0)
            if (
                tool.aside
                and len(calls) == 1
                and not turn.questions
                and (aside := tool.aside(result.value, _words(turn, call)))
            ):
                turn.questions.append(Question(aside.question, aside=aside))
        results.append(result)
    turn.results += results
    if onward and turn.rounds < MAX_ROUNDS:
        turn.doubts.append(Doubt(turn.message, onward | {QUESTION: 0}, {name: [Request(tool=name)] for name in onward}))
    return {
        "calls": [
            {
                "tool": r.call.request.tool,
                "arguments": r.call.arguments,
                "result": plain_data(r.value),
                "error": r.error,
            }
            for r in results
        ]
    }


def _words(turn: Turn, call: Call) -> str:
    """What the customer has said about this call since its last result, less the values themselves."""
    memory = turn.memory
    was_waiting = any(r.asked and r.tool == call.request.tool for group in memory.requests for r in group)
    said = "\n".join([*memory.said[-3:], turn.message] if was_waiting else [turn.message])
    for given in (given for values in call.request.given.values() for given in values):
        said = re.sub(rf"(?<!\w){re.escape(given.words)}(?!\w)", "0", said)
    return said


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
