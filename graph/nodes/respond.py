"""Write the reply from templates and passages, and note what the next turn must remember."""

from dataclasses import asdict

from graph.context import Context
from graph.outcomes import result_blocks, stock_block
from graph.state import Answer, Block, Json, Offer, Reply, Request, Turn
from graph.tool import spoken
from graph.wording import WORDINGS, escape, listing
from graph.writing import write_answer
from knowledge.retrieval.quoting import Quotation

GROUPS_KEPT = 4
FAILURES = {"unclear", "unavailable", "over_limit"}
FAILURES_BEFORE_OFFER = 2


def respond(turn: Turn, context: Context) -> Json:
    detail: Json = {}
    unanswered = [answer for answer in turn.answers if not answer.quotes]
    blocks = [stock_block(remark, context) for remark in dict.fromkeys(turn.remarks)]
    blocks += result_blocks(turn, context, detail)
    requests = [*(result.call.request for result in turn.results), *turn.incomplete, *turn.unconfirmed]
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
        blocks.append(stock_block("decline", context))
    blocks += _asks(turn, context)

    failed = (
        bool(unanswered) or bool(FAILURES.intersection(turn.remarks)) or any(result.error for result in turn.results)
    )
    empty_handed = bool(turn.results) and all(
        result.value is None and context.tools[result.call.request.tool].read_only for result in turn.results
    )
    turn.memory.failures = turn.memory.failures + 1 if failed or turn.stalled or _asked_again(turn) else 0
    offer = (
        bool(unanswered)
        or turn.stalled
        or bool({"cannot_act", "unavailable"}.intersection(turn.remarks))
        or turn.memory.failures >= FAILURES_BEFORE_OFFER
    )
    if turn.wants_person:
        blocks.append(stock_block("contact_added" if turn.left_contact else "handoff", context))
    elif offer and not turn.unconfirmed:  # one "yes" must not answer two questions
        blocks.append(stock_block("offer_person", context))
    _remember(turn, turn.unconfirmed or turn.choices or requests, offer=offer)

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


def _quotation(quote: Quotation) -> str:
    """The heading says what the words are about: a bare "Yes" may answer another question than the customer's."""
    heading = [f"**{escape(quote.heading)}**"] if quote.heading else []
    return "  \n".join([*heading, *map(escape, quote.shown.split("\n"))])


def _asks(turn: Turn, context: Context) -> list[Block]:
    """Ask once for all that is missing, and repeat what was understood."""
    if turn.unconfirmed:
        return [Block(text=WORDINGS["confirm"].format(changes="; ".join(map(_change, turn.unconfirmed))))]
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


def _change(request: Request) -> str:
    values = [f"{spoken(name)}: {listing([g.value for g in given])}" for name, given in request.given.items()]
    return f"**{spoken(request.tool)}**" + (f" ({escape(', '.join(values))})" if values else "")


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
    offers: dict[Offer, object] = {
        "change": turn.unconfirmed,
        "choice": turn.choices,
        "contact": turn.wants_person,
        "person": offer,
    }
    memory.handed_off |= turn.wants_person
    memory.offer = next((name for name, made in offers.items() if made), "")
