"""The command line. Each command imports what it needs, so that --help is instant."""

import io
import json
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from parceldesk.errors import OperatorError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
DEFAULT_PORT = 8501
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to serve on.")]
Browser = Annotated[bool, typer.Option(help="Open the chat in a browser, where there is a screen.")]


@app.callback(invoke_without_command=True)
def parceldesk(context: typer.Context) -> None:
    """A support assistant for parcel carriers. With no command, it serves the chat."""
    if not context.invoked_subcommand:
        serve()


@app.command()
def serve(port: Port = DEFAULT_PORT, browser: Browser = True) -> None:
    """Serve the chat on loopback, after any set-up that is missing."""
    from parceldesk.web.server import serve

    serve(port, browser=browser)


@app.command()
def init(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Start a company folder, with a small example of each file to replace."""
    from parceldesk.starter import start_company

    start_company(folder)
    print(f"Started {folder}. Edit company.toml and the tables, put your documents in docs/, and run:")
    print(f"  export PARCELDESK_COMPANY={shlex.quote(str(folder.resolve()))}\n  parceldesk ingest\n  parceldesk")


@app.command()
def ingest(
    allow_empty: Annotated[bool, typer.Option("--allow-empty", help="Let an empty docs/ clear the index.")] = False,
) -> None:
    """Load the company's tables and documents."""
    from parceldesk.loading import load_company, prepare_folders
    from parceldesk.ollama.models import Models
    from parceldesk.ollama.server import running_ollama
    from parceldesk.settings import read_settings

    settings = read_settings()
    prepare_folders(settings)
    with running_ollama(settings.ollama_host, settings.cache) as host:
        outcome = load_company(
            settings, Models(host, settings.cache).embedder(settings.embed_model), allow_empty=allow_empty
        )
    print(*outcome.lines, sep="\n")
    raise typer.Exit(outcome.refused)


@app.command()
def chat(
    as_json: Annotated[bool, typer.Option("--json", help="Read and write one JSON object a line.")] = False,
) -> None:
    """Chat in the terminal."""
    from parceldesk.settings import read_settings
    from parceldesk.startup import open_desk
    from parceldesk.terminal import chat_with_person, chat_with_program

    with open_desk(read_settings()) as desk:
        (chat_with_program if as_json else chat_with_person)(desk)


@app.command()
def check(
    file: Annotated[Path, typer.Argument(help="A CSV or Excel table with the columns question and expected.")],
    compare: Annotated[bool, typer.Option("--compare", help="Try both styles of answer, and keep the better.")] = False,
) -> None:
    """Ask an editor's questions, and show the answers that lack the expected text."""
    from parceldesk.checks import read_checks, report
    from parceldesk.settings import read_settings
    from parceldesk.startup import open_desk

    checks, settings = read_checks(file), read_settings()
    with open_desk(settings) as desk:
        passed = report(checks, desk.context(), settings, compare=compare)
    raise typer.Exit(not passed)


@app.command()
def gaps() -> None:
    """List the recent questions that the documents didn't answer, the most asked first."""
    from parceldesk.records import Records
    from parceldesk.settings import read_settings
    from parceldesk.traces import print_gaps

    with closing(Records(read_settings().home_folder)) as records:
        print_gaps(records.unanswered(1000))


@app.command()
def tickets() -> None:
    """Print each request for a person, with its transcript."""
    from parceldesk.records import Records
    from parceldesk.settings import read_settings
    from parceldesk.traces import print_tickets

    with closing(Records(read_settings().home_folder)) as records:
        print_tickets(records.tickets())


@app.command()
def trace(
    trace_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A reply's trace. Default: the last turn.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole record as JSON.")] = False,
) -> None:
    """Show a turn node by node. With no ID, list the recent turns and show the last."""
    from parceldesk.records import Records
    from parceldesk.settings import read_settings
    from parceldesk.traces import print_list, print_turn

    with closing(Records(read_settings().home_folder)) as records:
        turns = list(filter(None, [records.turn(trace_id)])) if trace_id else records.latest(10)
    if trace_id and not turns:
        raise OperatorError(f"There is no trace {trace_id!r}. `parceldesk trace` lists the recent ones.")
    if as_json:
        print(json.dumps(turns[0].model_dump() if trace_id else [turn.model_dump() for turn in turns], indent=2))
    elif not turns:
        print("No turns are recorded yet. Try `parceldesk chat`.")
    else:
        if not trace_id:
            print_list(turns)
        print_turn(turns[-1])


def main(*arguments: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a document's letters
    try:
        app([*arguments, *sys.argv[1:]], prog_name="parceldesk")
    except OperatorError as error:
        sys.exit(f"Error: {error}")
    except (OSError, sqlite3.Error) as error:
        sys.exit(f"Error: {error}. Check that the disk has room and that Parceldesk's folders can be written.")
