"""Put the tools' results in words."""

import re
from dataclasses import asdict
from textwrap import shorten

from graph.context import Context
from graph.model import Exchange, ask_model
from graph.state import Block, Json, Result, Turn
from graph.tool import spoken
from graph.wording import WORDINGS, as_json, escape, figures, plain_data

SENTENCE = {"type": "object", "properties": {"sentence": {"type": "string"}}, "required": ["sentence"]}
NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]+")  # a capital that no sentence's start explains
MAX_FACTS = 2000  # characters; a longer result would overflow a small model, and the chat


def stock_block(wording: str, context: Context) -> Block:
    name, contact = escape(context.name), escape(context.contact)
    return Block(text=WORDINGS[wording].format(name=name, contact=contact, abilities=context.abilities))


def result_blocks(turn: Turn, context: Context, detail: Json) -> list[Block]:
    blocks, unworded = [], []
    for result in turn.results:
        tool = context.tools[result.call.request.tool]
        if result.error:
            block = stock_block("tool_failed" if tool.read_only else "change_failed", context)
        elif result.value is None:
            block = stock_block(
                "no_result" if tool.read_only else "changed" if tool.is_silent else "nothing_to_change", context
            )
        elif tool.render:
            block = Block(text=tool.render(result.value), card=tool.name, data={"result": plain_data(result.value)})
        elif not tool.read_only:  # a model could word a refusal as a success
            block = Block(text=escape(_flat(result.value)))
        else:
            unworded.append(result)
            continue
        if block not in blocks:
            blocks.append(block)
    return [_worded(unworded, turn, context, detail), *blocks] if unworded else blocks


def _worded(results: list[Result], turn: Turn, context: Context, detail: Json) -> Block:
    """Let the model word results that have no template. It may add no figure or name; what it omits is listed."""
    lines = [": ".join(filter(None, [_flat([*r.call.arguments.values()]), _flat(r.value)])) for r in results]
    facts, sentence = "\n".join(lines), ""
    looked_up = " ".join(dict.fromkeys(context.tools[r.call.request.tool].description for r in results))
    if len(facts) <= MAX_FACTS:
        exchange = Exchange.of("word", message=turn.message, looked_up=looked_up, results=facts)
        ask_model(context.model, exchange, SENTENCE)
        turn.model_calls += 1
        detail.setdefault("model", []).append(asdict(exchange))
        output = exchange.parsed()
        sentence = str(output.get("sentence") or "").strip() if isinstance(output, dict) else ""
    known = f"{facts} {looked_up} {turn.message} Celsius Fahrenheit".casefold()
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
