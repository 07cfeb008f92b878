"""Let the chat model word a policy answer. No sentence is shown until it is found to rest on its passage."""

from collections.abc import Callable, Sequence

from langchain_core.language_models import BaseChatModel

from graph.model import Exchange, stream_model
from graph.wording import figures
from knowledge.passages import sentences
from knowledge.retrieval.quoting import Quotation
from knowledge.terms import terms

MAX_SENTENCES = 3
OWN_WORDS = 0.34  # the share of a sentence's terms that may come from neither the passage nor the question


def write_answer(
    model: BaseChatModel | None, question: str, quotes: Sequence[Quotation], show: Callable[[str], None]
) -> tuple[str, Exchange]:
    """Return the answer, or nothing if any of it fails its check or the model breaks off."""
    passages = [f"{quote.heading}: {quote.shown}" for quote in quotes]
    exchange = Exchange.of("answer", question=question, passages=passages)
    checked: list[str] = []

    def passes(written: list[str]) -> bool:
        for sentence in written[len(checked) : MAX_SENTENCES]:
            if not any(_rests_on(sentence, passage, question) for passage in passages):
                exchange.error = f"not in the passages: {sentence!r}"
                return False
            checked.append(sentence.strip())
            show(" ".join(checked))
        return True

    for so_far in stream_model(model, exchange):
        # The last sentence may be unfinished.
        if not passes(sentences(so_far)[:-1]) or len(checked) == MAX_SENTENCES:
            break
    else:
        passes(sentences(exchange.output) if not exchange.error else [])
    return "" if exchange.error else " ".join(checked), exchange


def _rests_on(sentence: str, passage: str, question: str) -> bool:
    if "think>" in sentence:  # an endpoint may leave a thinking model's reasoning in the text
        return False
    words, cited = set(terms(sentence)), set(terms(passage))
    own = words - cited - set(terms(question))
    return figures(sentence) <= figures(passage) and bool(words & cited) and len(own) <= OWN_WORDS * len(words)
