"""The wiring."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from graph.context import Context
from graph.nodes.guard import guard
from graph.nodes.plan import plan
from graph.nodes.respond import respond
from graph.nodes.retrieve import retrieve
from graph.nodes.tools import tools
from graph.nodes.understand import understand
from graph.state import Json, State, Update
from graph.turn import Run, Step, Turn

Graph = CompiledStateGraph[State, Run, State, State]
Node = Callable[[State, Run], Update]
MAX_STEPS = 24
NOT_RUN = "(The change would be made here. This is only a trial.)"

NODES: dict[Node, list[str]] = {
    understand: ["plan", "respond"],
    plan: ["guard", "retrieve", "respond"],
    guard: ["tools", "retrieve", "respond"],
    tools: ["plan", "retrieve", "respond"],
    retrieve: ["plan", "respond"],
    respond: [],
}


def build_graph(checkpointer: BaseCheckpointSaver[str] | None = None) -> Graph:
    builder = StateGraph(State, context_schema=Run)
    for node, successors in NODES.items():
        builder.add_node(node.__name__, _recorded(node))  # type: ignore[call-overload]
        if successors:
            builder.add_conditional_edges(node.__name__, _next_node, successors)
    builder.add_edge(START, "understand")
    builder.add_edge("respond", END)
    return builder.compile(checkpointer)


def run_turn(graph: Graph, context: Context, thread: str, turn: Turn, *, trace: str = "") -> None:
    """Fill in the turn's reply and its record."""
    given = {"message": turn.message, "commands": turn.commands}
    ended = graph.invoke(
        given if graph.checkpointer else given | {"memory": turn.memory_before},  # type: ignore[call-overload]
        {"configurable": {"thread_id": thread}, "recursion_limit": MAX_STEPS, "metadata": {"trace": trace}},
        context=Run(context, turn),
        durability="exit" if graph.checkpointer else None,
    )
    turn.reply, turn.decision = ended["reply"], ended["decision"]
    turn.reply.model_calls = sum(len(step.detail.get("model", [])) for step in turn.steps)
    turn.unanswered = next((answer.question.text for answer in ended.get("answers", ()) if not answer.quotes), "")


def rehearse(context: Context, message: str, memory: Json | None = None) -> Turn:
    """Take a turn that stores nothing and changes nothing."""
    harmless = {
        name: tool if tool.read_only else replace(tool, function=lambda **_: NOT_RUN, render=None, aside=None)
        for name, tool in context.tools.items()
    }
    turn = Turn(message, memory_before=memory or {})
    run_turn(_forgetful_graph(), replace(context, tools=harmless), "rehearsal", turn)
    return turn


@cache
def _forgetful_graph() -> Graph:
    return build_graph()


def _next_node(state: State) -> str:
    """Go to the first node that has work waiting, so that one message can take several branches."""
    waiting = {"plan": state.commands, "guard": state.proposals, "tools": state.calls, "retrieve": state.questions}
    return next((node for node, work in waiting.items() if work), "respond")


def _recorded(node: Node) -> Callable[[State, Runtime[Run]], Update]:
    def run(state: State, runtime: Runtime[Run]) -> Update:
        turn = runtime.context.turn
        if not turn.steps:
            turn.memory_before = state.memory
        turn.on_step(node.__name__)
        turn.steps.append(step := Step(node=node.__name__, started=time.time()))
        try:
            update = node(state, runtime.context)
        finally:
            step.ms = round((time.time() - step.started) * 1000, 2)
        step.detail = update["detail"]
        turn.faults += step.detail.get("faults", [])
        turn.faults += [f"the chat model failed ({e['error']})" for e in step.detail.get("model", []) if e["error"]]
        return update

    return run
