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
from graph.state import Json, Memory, State, Step, Turn

Graph = CompiledStateGraph[State, Context, State, State]
Node = Callable[[Turn, Context], Json]
MAX_STEPS = 16
NOT_RUN = "(The change would be made here. This is only a trial.)"

NODES: dict[Node, list[str]] = {
    understand: ["plan", "guard", "retrieve", "respond"],
    plan: ["guard", "retrieve", "respond"],
    guard: ["tools", "retrieve", "respond"],
    tools: ["plan", "retrieve", "respond"],
    retrieve: ["plan", "guard", "respond"],
    respond: [],
}


def build_graph(checkpointer: BaseCheckpointSaver[str] | None = None) -> Graph:
    builder = StateGraph(State, context_schema=Context)
    for node, successors in NODES.items():
        builder.add_node(node.__name__, _recorded(node))  # type: ignore[call-overload]
        if successors:
            builder.add_conditional_edges(node.__name__, _next_node, successors)
    builder.add_edge(START, "understand")
    builder.add_edge("respond", END)
    return builder.compile(checkpointer)


def run_turn(graph: Graph, context: Context, thread: str, turn: Turn, *, trace: str = "") -> None:
    """Fill in the turn's reply. Its steps grow as nodes run, so they are there even when one raises."""
    graph.invoke(
        {"turn": turn},
        {"configurable": {"thread_id": thread}, "recursion_limit": MAX_STEPS, "metadata": {"trace": trace}},
        context=context,
        durability="exit" if graph.checkpointer else None,
    )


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
    turn = state["turn"]
    waiting = {"plan": turn.doubts, "guard": turn.proposals, "tools": turn.calls, "retrieve": turn.questions}
    return next((node for node, work in waiting.items() if work), "respond")


def _recorded(node: Node) -> Callable[[State, Runtime[Context]], State]:
    """Record a node's run as a step. The first node is handed the checkpoint's memory, and the last hands it back."""

    def run(state: State, runtime: Runtime[Context]) -> State:
        turn = state["turn"]
        if node is understand:
            turn.memory_before = state.get("memory", turn.memory_before)  # a rehearsal brings its own
            turn.memory = Memory.model_validate(turn.memory_before)
        turn.on_step(node.__name__)
        step = Step(node=node.__name__, started=time.time())
        turn.steps.append(step)
        try:
            step.detail = node(turn, runtime.context)
            turn.faults += [f"the chat model failed ({e['error']})" for e in step.detail.get("model", []) if e["error"]]
        finally:
            step.ms = round((time.time() - step.started) * 1000, 2)
        return {"memory": turn.memory.model_dump()} if node is respond else {}

    return run
