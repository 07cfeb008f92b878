"""Show an answer from the documents, with its source."""

from dataclasses import asdict

from graph.replies.reply import Block
from graph.replies.writing import write_answer
from graph.state import Answer, Json
from graph.turn import Run
from graph.wording import escape
from knowledge.retrieval.quoting import Quotation


def answer_block(answer: Answer, run: Run, exchanges: list[Json]) -> Block:
    context, aside, body = run.context, answer.question.aside, ""
    if context.style == "written" and not aside:
        question = f"{answer.question.after} {answer.question.text}".strip()
        written, exchange = write_answer(context.model, question, answer.quotes, run.turn.on_text)
        exchanges.append(asdict(exchange))
        body = escape(written)
    body = body or "\n\n".join([*([aside.lead] if aside else []), *map(_quotation, answer.quotes)])
    titles = dict.fromkeys(quote.passages[0].title or quote.passages[0].file for quote in answer.quotes)
    return Block(
        text=f"{body}\n\n*{context.say('source', sources='; '.join(titles))}*",
        card="answer",
        data={"body": body.replace("  \n", "\n\n"), "sources": [quote.source for quote in answer.quotes]},
    )


def _quotation(quote: Quotation) -> str:
    """The heading says what the words are about: a bare "Yes" may answer another question than the customer's."""
    heading = [f"**{escape(quote.heading)}**"] if quote.heading else []
    return "  \n".join([*heading, *map(escape, quote.shown.split("\n"))])
