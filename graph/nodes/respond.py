"""Write the reply from templates and passages, and note what the next turn must remember."""

from collections.abc import Iterable
from dataclasses import asdict

from graph.context import Context
from graph.model import ask_model
from graph.state import Answer, Block, Json, Reply, Request, Result, Turn
from graph.wording import WORDINGS, as_json, escape, figures, listing, plain_data
from graph.writing import write_answer
from knowledge.quoting import Quote

GROUPS_KEPT = 4
FAILURES_BEFORE_OFFER = 2
SENTENCE = {"type": "object", "properties": {"answer": {"type": "string"}}, "required": ["answer"]}


def respond(turn: Turn, context: Context) -> Json:
    detail: Json = {}
    unanswered = [answer for answer in turn.answers if not answer.quotes]
    blocks = [_say(remark, context) for remark in dict.fromkeys(turn.remarks)]
    blocks += _result_blocks(turn, context, detail)
    requests = [*(result.call.request for result in turn.results), *turn.incomplete]
    notes = [
        g.note
        for request in requests
        for values in request.given.values()
        for g in values
        if g.words in turn.message or g.words[0] == "("
    ]
    blocks += [Block(text=escape(note)) for note in dict.fromkeys([*notes, *turn.notes]) if note]
    blocks += [_answer(answer, turn, context, detail) for answer in turn.answers if answer.quotes]
    if unanswered and "cannot_act" not in turn.remarks:
        blocks.append(_say("decline", context))
    blocks += _asks(turn, context)

    failed = bool(unanswered) or "unclear" in turn.remarks or any(result.error for result in turn.results)
    empty_handed = bool(turn.results) and all(result.value is None for result in turn.results)
    turn.memory.failures = turn.memory.failures + 1 if failed or turn.stalled or _asked_again(turn) else 0
    offer = (
        bool(unanswered)
        or turn.stalled
        or "cannot_act" in turn.remarks
        or turn.memory.failures >= FAILURES_BEFORE_OFFER
    )
    if turn.wants_person:
        blocks.append(_say("contact_added" if turn.left_contact else "handoff", context))
    elif offer:
        blocks.append(_say("offer_person", context))
    _remember(turn, turn.choices or requests, offer=offer)

    turn.reply = Reply(
        calls=[{"tool": result.call.request.tool, "arguments": result.call.arguments} for result in turn.results],
        rejected=turn.rejected,
        asks=list(dict.fromkeys(name for request in turn.incomplete for name in request.asked)),
        sources=[source for block in blocks for source in block.data.get("sources", []) if block.card == "answer"],
        declined=failed or empty_handed,
        model_calls=turn.model_calls,
        blocks=blocks,
    )
    return detail


def _say(wording: str, context: Context) -> Block:
    return Block(
        text=WORDINGS[wording].format(
            name=escape(context.name), contact=escape(context.contact), abilities=context.abilities
        )
    )


def _result_blocks(turn: Turn, context: Context, detail: Json) -> list[Block]:
    blocks, unworded = [], []
    for result in turn.results:
        tool = context.tools[result.call.request.tool]
        if result.error or result.value is None:
            block = _say("tool_failed" if result.error else "no_result", context)
        elif tool.render:
            block = Block(text=tool.render(result.value), card=tool.name, data={"result": plain_data(result.value)})
        else:
            unworded.append(result)
            continue
        if block not in blocks:
            blocks.append(block)
    return [*blocks, _worded(unworded, turn, context, detail)] if unworded else blocks


def _worded(results: list[Result], turn: Turn, context: Context, detail: Json) -> Block:
    """Let the model word results that have no template. Its figures must all be in them."""
    facts = as_json([result.call.arguments | {"result": result.value} for result in results])
    exchange = ask_model(context.model, "word", SENTENCE, message=turn.message, results=facts)
    turn.model_calls += 1
    detail.setdefault("model", []).append(asdict(exchange))
    output = exchange.parsed()
    sentence = output.get("answer") if isinstance(output, dict) else None
    if isinstance(sentence, str) and sentence.strip() and "{" not in sentence and figures(sentence) <= figures(facts):
        return Block(text=escape(sentence.strip()))
    return Block(
        text="\n".join(
            f"- {escape(_flat(r.call.arguments.values()))}: {escape(_flat(plain_data(r.value)))}" for r in results
        )
    )


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{str(name).replace('_', ' ')} {_flat(item)}" for name, item in value.items())
    return "; ".join(map(_flat, value)) if isinstance(value, Iterable) and not isinstance(value, str) else str(value)


def _answer(answer: Answer, turn: Turn, context: Context, detail: Json) -> Block:
    aside, body = answer.question.aside, ""
    if context.style == "written" and not aside:
        question = f"{answer.question.after} {answer.question.text}".strip()
        written, exchange = write_answer(context.model, question, answer.quotes, turn.on_text)
        turn.model_calls += 1
        detail.setdefault("model", []).append(asdict(exchange))
        body = escape(written)
    body = body or "\n\n".join([*([f"{aside.lead}:"] if aside else []), *map(_quotation, answer.quotes)])
    titles = dict.fromkeys(escape(quote.passages[0].title or quote.passages[0].file) for quote in answer.quotes)
    credit = WORDINGS["source"].format(sources="; ".join(titles))
    return Block(
        text=f"{body}\n\n*{credit}*",
        card="answer",
        data={"body": body.replace("  \n", "\n\n"), "sources": [q.source for q in answer.quotes]},
    )


def _quotation(quote: Quote) -> str:
    """The heading says what the words are about: a bare "Yes" may answer another question than the customer's."""
    heading = [f"**{escape(quote.heading)}**"] if quote.heading else []
    return "  \n".join([*heading, *map(escape, quote.shown.split("\n"))])


def _asks(turn: Turn, context: Context) -> list[Block]:
    """Ask once for all that is missing, and repeat what was understood."""
    if turn.choices:
        first, second = (context.tools[r.tool].purpose + _understood([r], context) for r in turn.choices[:2])
        return [Block(text=WORDINGS["choose"].format(first=first, second=second))]
    if not turn.incomplete:
        return []
    tools = [context.tools[request.tool] for request in turn.incomplete]
    missing = {
        name: tool.parameters[name].ask for tool, r in zip(tools, turn.incomplete, strict=True) for name in r.asked
    }
    text = WORDINGS["ask"].format(
        purpose=listing(list(dict.fromkeys(tool.purpose for tool in tools))),
        understood=_understood(turn.incomplete, context),
        missing=listing(list(missing.values())),
    )
    return [Block(text=text)]


def _understood(requests: list[Request], context: Context) -> str:
    echoes = []
    for request in requests:
        for name, values in request.given.items():
            parameter = context.tools[request.tool].parameters[name]
            echoes.append(parameter.echo.format(listing([escape(parameter.kind.show(g.value)) for g in values])))
    return f" ({', '.join(dict.fromkeys(echoes))})" if echoes else ""


def _asked_again(turn: Turn) -> bool:
    """Whether the reply asks for just what the last one did, having learned nothing."""
    return bool(
        turn.incomplete and turn.memory.requests and turn.incomplete == [r for r in turn.memory.requests[-1] if r.asked]
    )


def _remember(turn: Turn, requests: list[Request], *, offer: bool) -> None:
    memory = turn.memory
    if requests:
        # A request that waited for an answer is replaced by its own continuation.
        tools = {request.tool for request in requests}
        earlier = ([r for r in group if not (r.asked and r.tool in tools)] for group in memory.requests)
        memory.requests = [*filter(None, earlier), requests][-GROUPS_KEPT:]
    words = {g.words for group in memory.requests for r in group for values in r.given.values() for g in values}
    said = [*memory.said, turn.message]
    needed = {next((message for message in reversed(said) if phrase in message), "") for phrase in words}
    memory.said = list(
        dict.fromkeys(message for message in said if message in needed or (message is turn.message and turn.incomplete))
    )
    if turn.answers or requests:
        last = turn.answers[-1].question if turn.answers else None
        memory.question, memory.was_asked = last.subject if last else "", bool(last and not last.aside)
    memory.offer = "choice" if turn.choices else "contact" if turn.wants_person else "person" if offer else ""
