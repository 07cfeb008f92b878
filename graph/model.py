"""Ask the chat model, within a deadline, and keep a record of it for the trace."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from threading import BoundedSemaphore
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessageChunk

PROMPTS = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("prompts")), undefined=StrictUndefined, trim_blocks=True
)
DEADLINE_SECONDS = 45
# Ollama lets requests wait without limit, so the queue is here, where waiting can end.
_seats = BoundedSemaphore(2)


@dataclass
class Exchange:
    prompt: str
    output: str = ""
    error: str = ""
    tokens_in: int = 0
    tokens_out: int = 0

    def parsed(self) -> Any:
        try:
            return json.loads(self.output)
        except (ValueError, RecursionError):
            return None


def ask_model(model: BaseChatModel, template: str, schema: dict[str, Any], **values: object) -> Exchange:
    """Get JSON in the schema's shape. A failure is recorded and gives no output: the turn goes on without it."""
    exchange = Exchange(PROMPTS.get_template(f"{template}.jinja").render(values))
    deadline = time.monotonic() + DEADLINE_SECONDS
    if not _seats.acquire(timeout=DEADLINE_SECONDS / 2):
        exchange.error = "the model is busy"
        return exchange
    try:
        whole = AIMessageChunk("")
        for chunk in model.stream(exchange.prompt, format=schema):
            whole += chunk
            if time.monotonic() > deadline:
                raise TimeoutError(f"no answer in {DEADLINE_SECONDS} s")
        exchange.output = whole.text
        if usage := whole.usage_metadata:
            exchange.tokens_in, exchange.tokens_out = usage["input_tokens"], usage["output_tokens"]
    except Exception as error:  # each model client has errors of its own
        exchange.error = f"{type(error).__name__}: {error}"
    finally:
        _seats.release()
    return exchange
