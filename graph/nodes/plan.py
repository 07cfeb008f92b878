"""Ask the chat model about the few nearest tools. Whatever it says goes to the guard."""

from dataclasses import asdict

from graph.context import Context
from graph.guard import Evidence, check
from graph.model import Exchange, ask_model
from graph.reading import QUESTION
from graph.state import Doubt, Json, Proposal, Question, Turn
from graph.tool import Tool
from graph.wording import WORDINGS, as_json

CLOSE = 0.1  # readings this near each other, with the model against the likelier one, go to the customer
MAX_CALLS = 5


def plan(turn: Turn, context: Context) -> Json:
    doubts, turn.doubts = turn.doubts, []
    turn.rounds += 1
    exchanges = []
    for doubt in doubts:
        tools = [context.tools.get(name) for name in doubt.scores]
        output = None
        if len(tools) > 1 or (tools[0] and tools[0].needs_model):
            exchange = _ask(doubt, tools, turn, context)
            exchanges.append(asdict(exchange))
            output = exchange.parsed()
        _settle(doubt, output, turn, context)
    return {"model": exchanges}


def _ask(doubt: Doubt, tools: list[Tool | None], turn: Turn, context: Context) -> Exchange:
    turn.model_calls += 1
    exchange = Exchange.of(
        "plan",
        options={_signature(t): t.description if t else WORDINGS["question_tool"] for t in tools},
        results=as_json([result.value for result in turn.results]) if turn.results else "",
        examples=doubt.examples,
        message=doubt.text,
    )
    return ask_model(context.model, exchange, {"anyOf": [_schema(tool) for tool in tools]})


def _settle(doubt: Doubt, output: object, turn: Turn, context: Context) -> None:
    likeliest = next(iter(doubt.scores))
    if not isinstance(output, dict) or not isinstance(output.get("tool"), str):
        output = {"tool": likeliest}
    name, arguments = output["tool"], output.get("arguments")
    if name not in doubt.scores:
        turn.proposals.append(Proposal(name, arguments or {}))
        name, arguments = likeliest, None
    proposals = _proposals(doubt, name, arguments)
    if doubt.is_long_shot and not any(_is_whole(proposal, doubt, context) for proposal in proposals):
        name, proposals = likeliest, _proposals(doubt, likeliest, None)
    if doubt.is_action and name not in doubt.added:
        turn.remarks.append("cannot_act")
    if name == QUESTION:
        if not turn.results:
            turn.questions.append(Question(doubt.text, turn.memory.question))
    elif name != likeliest != QUESTION and doubt.scores[likeliest] - doubt.scores[name] < CLOSE and not arguments:
        turn.choices += [doubt.held[likeliest][0], doubt.held[name][0]]
    else:
        turn.proposals += proposals


def _proposals(doubt: Doubt, name: str, arguments: object) -> list[Proposal]:
    calls = arguments[:MAX_CALLS] if isinstance(arguments, list) and arguments else [arguments]
    return [Proposal(name, call, held) for call in calls for held in doubt.held.get(name, [])]


def _is_whole(proposal: Proposal, doubt: Doubt, context: Context) -> bool:
    verdict = check(context.tools[proposal.tool], proposal.arguments, proposal.held, Evidence([doubt.text]))
    return not verdict.request.asked


def _signature(tool: Tool | None) -> str:
    if not tool or not tool.needs_model:
        return tool.name if tool else QUESTION
    return f"{tool.name}({', '.join(name for name, p in tool.parameters.items() if not p.reader)})"


def _schema(tool: Tool | None) -> Json:
    """The model writes only the arguments that code can't read: each token takes tens of milliseconds."""
    properties: Json = {"tool": {"const": tool.name if tool else QUESTION}}
    if tool and tool.needs_model:
        fields = {
            name: {"type": "array", "items": p.kind.schema} if p.many else p.kind.schema
            for name, p in tool.parameters.items()
            if not p.reader
        }
        required = [name for name in fields if tool.parameters[name].required]
        most = MAX_CALLS if tool.read_only else 1
        call = {"type": "object", "properties": fields, "required": required}
        properties["arguments"] = {"type": "array", "items": call, "minItems": 1, "maxItems": most}
    return {"type": "object", "properties": properties, "required": list(properties)}
