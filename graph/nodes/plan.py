"""Have the chat model settle any doubt, then let the dialogue decide what to do."""

from collections.abc import Sequence
from dataclasses import asdict

from graph.commands import Command, Start, Unsure
from graph.context import Context
from graph.dialogue.dialogue import decide
from graph.guard import Evidence, check
from graph.model import Exchange
from graph.state import Proposal, State, Update
from graph.turn import Run
from graph.understanding import doubts
from graph.wording import as_json


def plan(state: State, run: Run) -> Update:
    context, commands, exchanges, strays = run.context, list[Command](), [], []
    results = as_json([result.value for result in state.results]) if state.results else ""
    for command in state.commands:
        if not (doubt := _doubt(command, context)):
            commands.append(command)
        elif len(doubt.options) == 1 and not context.tools[next(iter(doubt.options))].needs_model:
            commands += next(iter(doubt.options.values()))
        else:
            exchange = doubts.ask(doubt, context.local.domain, state.decision.memory, results, context.model)
            name, arguments = _chosen(exchange)
            exchanges.append(asdict(exchange))
            strays += [Proposal(name, arguments or {})] if name and name not in doubt.options else []
            commands += _settled(doubt, name, arguments, state, context)
    made = decide(commands, state.decision, context.tools, context.needs)
    return {
        "commands": (),
        "decision": made.decision,
        "proposals": [*strays, *made.proposals],
        "questions": [*state.questions, *made.questions],
        "detail": {"model": exchanges, "needs": made.decision.needs, "remarks": made.decision.remarks},
    }


def _doubt(command: Command, context: Context) -> Unsure | None:
    if isinstance(command, Start) and command.need in context.tools:
        return Unsure(words=command.words, options={command.need: [command]})
    return command if isinstance(command, Unsure) else None


def _chosen(exchange: Exchange) -> tuple[str, object]:
    output = exchange.parsed()
    if isinstance(output, dict) and isinstance(output.get("tool"), str):
        return output["tool"], output.get("arguments")
    return "", None


def _settled(doubt: Unsure, name: str, arguments: object, state: State, context: Context) -> Sequence[Command]:
    likeliest = next(iter(doubt.options))
    if not doubt.options.keys() & context.tools.keys():
        # Two guesses that agree are worth acting on. Otherwise the customer chooses.
        return doubt.options[name] if name == likeliest else [doubt]
    if name not in doubt.options:
        return doubt.options[likeliest]
    chosen = doubts.with_arguments(doubt.options[name], arguments)
    if doubt.is_long_shot and not _is_whole(chosen, doubt, state, context):
        return next(commands for option, commands in doubt.options.items() if option not in context.tools)
    return chosen


def _is_whole(commands: Sequence[Command], doubt: Unsure, state: State, context: Context) -> bool:
    proposals = decide(commands, state.decision, context.tools, context.needs).proposals
    evidence = Evidence([*state.decision.memory.said, doubt.words])
    verdicts = [check(context.tools[each.tool], each.arguments, each.held, evidence) for each in proposals]
    return not verdicts or any(not verdict.request.asked and not verdict.faults for verdict in verdicts)
