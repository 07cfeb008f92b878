"""Chat in the terminal, with a person or with a program."""

import json
import secrets
import sys
from contextlib import redirect_stdout

from pydantic import BaseModel, Field, ValidationError
from rich.console import Console
from rich.markdown import Markdown
from rich.text import Text

from graph.replies.reply import Block, Reply
from graph.state import Json
from parceldesk.causes import faults_of
from parceldesk.desk import Desk
from parceldesk.errors import MessageError

MAX_LINE = 65_536
SHAPE = 'Send one object a line, such as {"thread": "1", "message": "Hello"}.'


class Line(BaseModel, coerce_numbers_to_str=True):
    thread: str = Field(min_length=1, max_length=200)
    message: str


def chat_with_person(desk: Desk) -> None:
    console, thread = Console(), secrets.token_urlsafe(24)
    console.print(f"{desk.context().name} support. Press Ctrl-D to leave.", markup=False, style="dim")
    while True:
        try:
            reply = desk.take_turn(thread, console.input("\n[bold]You:[/] "))
        except EOFError:
            return
        except (MessageError, UnicodeDecodeError) as error:
            console.print(str(error), markup=False)
        else:
            console.print(Markdown(reply.text))
            if reply.choices:
                console.print(Text("  ".join(f'"{choice["label"]}"' for choice in reply.choices), "cyan"))
            console.print(f"trace {reply.trace}", style="dim", highlight=False)


def chat_with_program(desk: Desk) -> None:
    """Answer each line with one line, so that a broken one never puts the two sides out of step."""
    output = sys.stdout
    with redirect_stdout(sys.stderr):  # a tool's stray print would break the protocol
        while line := sys.stdin.buffer.readline(MAX_LINE + 1):
            answer = _answer(desk, line)
            while line and not line.endswith(b"\n"):
                line = sys.stdin.buffer.readline(MAX_LINE)
            print(json.dumps(answer), file=output, flush=True)


def _answer(desk: Desk, line: bytes) -> Json:
    if len(line) > MAX_LINE:
        return _refusal(f"The line is longer than {MAX_LINE:,} bytes. Send a shorter message.")
    try:
        request = Line.model_validate_json(line.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        causes = faults_of(error.errors())
        return _refusal(f"The line can't be read ({causes}). {SHAPE}")
    try:
        return desk.take_turn(request.thread, request.message).public()
    except MessageError as error:
        return _refusal(str(error))


def _refusal(cause: str) -> Json:
    return Reply(blocks=[Block(text=cause)], declined=True).public() | {"error": cause}
