"""Put the tools' results in words."""

import re
from dataclasses import asdict, replace
from textwrap import shorten

from graph.context import Context
from graph.language import Markdown
from graph.memory import PERSON
from graph.model import Exchange, ask_model
from graph.replies.reply import Block, Occasion, Presentation
from graph.state import Json, Result, State
from graph.tool import spoken
from graph.wording import as_json, escape, figures, plain_data

SENTENCE = {"type": "object", "properties": {"sentence": {"type": "string"}}, "required": ["sentence"]}
NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]+")  # a capital that no sentence's start explains
MAX_FACTS = 2000  # characters; a longer result would overflow a small model, and the chat


def presented(state: State, context: Context, exchanges: list[Json]) -> Presentation:
    """All of a turn's results as one."""
    shown = [(result, _presented(result, state, context)) for result in state.results]
    parts = [part for _, part in shown if part]
    unworded = [result for result, part in shown if not part]
    blocks = [_worded(unworded, state.message, context, exchanges)] if unworded else []
    for part in {tuple(block.text for block in part.blocks): part for part in parts}.values():
        blocks += part.blocks
    choices = {choice.id: choice for part in parts for choice in part.choices}
    if len({result.call.request.tool for result in state.results}) < len(state.results):
        # With several results of one tool, a button or an offer wouldn't say which it is for.
        return Presentation(blocks, [choices[PERSON]] if PERSON in choices else [])
    return Presentation(
        blocks,
        list(choices.values()),
        next((part.offer for part in parts if part.offer), ""),
        [slot for part in parts for slot in part.asks],
        [slot for part in parts for slot in part.invites],
    )


def _presented(result: Result, state: State, context: Context) -> Presentation | None:
    """Return nothing for a result that the chat model must word."""
    request = result.call.request
    tool, data = context.tools[request.tool], {"result": plain_data(result.value)}
    if result.error:
        text = context.say("tool_failed" if tool.read_only else "change.failed")
    elif result.value is None:
        text = context.say("no_result" if tool.read_only else "change.done" if tool.is_silent else "change.nothing")
    elif tool.present:
        others = [other.call.request.tool for other in state.results if other is not result]
        shown = tool.present(result.value, Occasion(request.need, state.decision.memory.answered, others))
        leading = [block.model_copy(update={"data": block.data | data}) for block in shown.blocks[:1]]
        return replace(shown, blocks=[*leading, *shown.blocks[1:]])
    elif tool.render:
        return Presentation([Block(text=tool.render(result.value), data=data)])
    elif tool.read_only:
        return None
    else:  # a model could word a refusal as a success
        text = Markdown(escape(_flat(result.value)))
    return Presentation([Block(text=text)])


def _worded(results: list[Result], message: str, context: Context, exchanges: list[Json]) -> Block:
    """Let the model word results that have no template. It may add no figure or name; what it omits is listed."""
    lines = [": ".join(filter(None, [_flat([*r.call.arguments.values()]), _flat(r.value)])) for r in results]
    facts, sentence = "\n".join(lines), ""
    looked_up = " ".join(dict.fromkeys(context.tools[r.call.request.tool].description for r in results))
    if len(facts) <= MAX_FACTS:
        exchange = Exchange.of("word", message=message, looked_up=looked_up, results=facts)
        ask_model(context.model, exchange, SENTENCE)
        exchanges.append(asdict(exchange))
        output = exchange.parsed()
        sentence = str(output.get("sentence") or "").strip() if isinstance(output, dict) else ""
    known = f"{facts} {looked_up} {message} Celsius Fahrenheit".casefold()
    invents_name = any(name.casefold() not in known for name in NAME.findall(sentence))
    if "{" in sentence or invents_name or not figures(sentence) <= figures(facts):
        sentence = ""
    owns = [figures(as_json(result.value)) for result in results]
    left = [
        line for line, own in zip(lines, owns, strict=True) if not sentence or (own and not own & figures(sentence))
    ]
    return Block(text="\n\n".join(filter(None, [escape(sentence), "\n".join(f"- {escape(line)}" for line in left)])))


def _flat(value: object) -> str:
    def words(item: object) -> str:
        if isinstance(item, dict):
            return ", ".join(f"{spoken(str(name))} {words(inner)}" for name, inner in item.items())
        return "; ".join(map(words, item)) if isinstance(item, list) else str(item)

    return shorten(words(plain_data(value)), MAX_FACTS, placeholder=" …")
