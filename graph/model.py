"""Ask the chat model, within a deadline, and keep a record of it for the trace."""

import json
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from threading import BoundedSemaphore
from typing import Any, Self

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from langchain_core.language_models import BaseChatModel

PROMPTS = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("prompts")), undefined=StrictUndefined, trim_blocks=True
)
DEADLINE_SECONDS = 45
# Ollama lets requests wait without limit, so the queue is here, where waiting can end.
_seats = BoundedSemaphore(2)
_queue = BoundedSemaphore(6)  # a longer one would tie up the threads that other turns need


@dataclass
class Exchange:
    prompt: str
    output: str = ""
    error: str = ""
    tokens_in: int = 0
    tokens_out: int = 0

    @classmethod
    def of(cls, template: str, **values: object) -> Self:
        return cls(PROMPTS.get_template(f"{template}.jinja").render(values))

    def parsed(self) -> Any:
        try:
            return None if self.error else json.loads(self.output)
        except (ValueError, RecursionError):
            return None


def ask_model(model: BaseChatModel | None, exchange: Exchange, schema: dict[str, Any]) -> Exchange:
    """Get JSON in the schema's shape."""
    deque(stream_model(model, exchange, **_constrained(model, schema)), 0)
    return exchange


def _constrained(model: BaseChatModel | None, schema: dict[str, Any]) -> dict[str, Any]:
    if model and "format" in type(model).model_fields:
        return {"format": schema}
    return {
        "extra_body": {"response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}}
    }


def _take_seat() -> bool:
    if not _queue.acquire(blocking=False):
        return False
    try:
        return _seats.acquire(timeout=DEADLINE_SECONDS / 2)
    finally:
        _queue.release()


def stream_model(model: BaseChatModel | None, exchange: Exchange, **options: Any) -> Iterator[str]:
    """Yield the output as it grows. A failure is recorded, not raised: the turn goes on without the model."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    if not model or not _take_seat():
        exchange.error = "the model is busy"
        return
    try:
        ending = None
        for chunk in model.stream(exchange.prompt, **options):
            exchange.output += chunk.text
            ending = (
                chunk.response_metadata.get("done_reason") or chunk.response_metadata.get("finish_reason") or ending
            )
            if usage := chunk.usage_metadata:
                exchange.tokens_in, exchange.tokens_out = usage["input_tokens"], usage["output_tokens"]
            if time.monotonic() > deadline:
                raise TimeoutError(f"no answer in {DEADLINE_SECONDS} s")
            yield exchange.output
        if ending != "stop":  # a stream that is cut off looks like one that finished
            exchange.error = f"the model broke off ({ending or 'no reason given'})"
    except Exception as error:  # each model client has errors of its own
        exchange.error = f"{type(error).__name__}: {error}"
    finally:
        _seats.release()
