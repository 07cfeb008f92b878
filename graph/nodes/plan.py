"""Ask the chat model about the few nearest tools. Whatever it says goes to the guard."""

from dataclasses import asdict

from graph.context import Context
from graph.model import ask_model
from graph.reading import QUESTION
from graph.state import Doubt, Json, Proposal, Question, Turn
from graph.tool import Tool
from graph.wording import WORDINGS, as_json

CLOSE = 0.1  # readings this near each other, with the model against the likelier one, go to the customer
MAX_CALLS = 5


def plan(turn: Turn, context: Context) -> Json:
    doubts, turn.doubts = turn.doubts, []
    turn.rounds += 1
    return {"model": [_settle(doubt, turn, context) for doubt in doubts]}


def _settle(doubt: Doubt, turn: Turn, context: Context) -> Json:
    tools = [context.tools.get(name) for name in doubt.scores]
    exchange = ask_model(
        context.model,
        "plan",
        {"anyOf": [_schema(tool) for tool in tools]},
        options={t.name if t else QUESTION: t.description if t else WORDINGS["question_tool"] for t in tools},
        results=as_json([result.value for result in turn.results]) if turn.results else "",
        examples=doubt.examples,
        message=doubt.text,
    )
    turn.model_calls += 1
    output = exchange.parsed()
    likeliest = next(iter(doubt.scores))
    if not isinstance(output, dict) or not isinstance(output.get("tool"), str):
        output = {"tool": likeliest}
    name, arguments = output["tool"], output.get("arguments")
    if name not in doubt.scores:
        turn.proposals.append(Proposal(name, arguments or {}))
        name, arguments = likeliest, None
    if name == QUESTION:
        if not turn.results:
            turn.questions.append(Question(doubt.text, turn.memory.question))
    elif name != likeliest != QUESTION and doubt.scores[likeliest] - doubt.scores[name] < CLOSE:
        turn.choices += [doubt.held[likeliest][0], doubt.held[name][0]]
    else:
        calls = arguments[:MAX_CALLS] if isinstance(arguments, list) and arguments else [arguments]
        turn.proposals += [Proposal(name, call, held) for call in calls for held in doubt.held[name]]
    return asdict(exchange)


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
        call = {"type": "object", "properties": fields, "required": required}
        properties["arguments"] = {"type": "array", "items": call, "minItems": 1, "maxItems": MAX_CALLS}
    return {"type": "object", "properties": properties, "required": list(properties)}
