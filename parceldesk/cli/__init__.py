"""The command line. Each command imports what it needs, so that --help is instant."""

import gc
import io
import json
import shlex
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from parceldesk.errors import OperatorError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
DEFAULT_PORT = 8501
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to serve on.")]
Host = Annotated[str, typer.Option(help="The address to listen on. Name the site in PARCELDESK_HOSTS too.")]
Filter = Literal["declined", "rejected", "errors", "slow", "thumbs-down"]
Browser = Annotated[bool, typer.Option(help="Open the chat in a browser, where there is a screen.")]


@app.callback(invoke_without_command=True)
def parceldesk(context: typer.Context) -> None:
    """A support assistant for parcel carriers. With no command, it serves the chat."""
    if not context.invoked_subcommand:
        serve()


@app.command()
def serve(port: Port = DEFAULT_PORT, host: Host = "127.0.0.1", browser: Browser = True) -> None:
    """Serve the chat, the staff pages and the API, after any set-up that is missing."""
    from parceldesk.web.server import serve

    serve(host, port, browser=browser)


@app.command()
def init(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Start a company folder, with a small example of each file to replace."""
    from parceldesk.setup.starter import start_company

    start_company(folder)
    print(f"Started {folder}. Edit company.toml and the tables, put your documents in docs/, and run:")
    print(f"  export PARCELDESK_COMPANY={shlex.quote(str(folder.resolve()))}\n  parceldesk ingest\n  parceldesk")


@app.command()
def ingest(
    allow_empty: Annotated[bool, typer.Option("--allow-empty", help="Let an empty docs/ clear the index.")] = False,
) -> None:
    """Load the company's tables and documents."""
    from parceldesk.ingest.loader import open_loader
    from parceldesk.settings import read_settings
    from parceldesk.setup.ollama.models import Models
    from parceldesk.setup.ollama.server import running_ollama

    settings = read_settings()
    with open_loader(settings) as loader:
        tables = loader.ingest_tables()
        print(*tables.lines, sep="\n", flush=True)
        with running_ollama(settings.ollama_host, settings.cache) as host:
            embedder = Models(host, settings.cache).embedder(settings.embed_model)
            documents = loader.ingest_documents(embedder, allow_empty=allow_empty)
    print(*documents.lines, sep="\n")
    raise typer.Exit(tables.refused or documents.refused)


@app.command()
def chat(
    as_json: Annotated[bool, typer.Option("--json", help="Read and write one JSON object a line.")] = False,
) -> None:
    """Chat in the terminal."""
    from parceldesk.cli.terminal import chat_with_person, chat_with_program
    from parceldesk.settings import read_settings
    from parceldesk.setup.startup import open_desk

    with open_desk(read_settings()) as desk:
        (chat_with_program if as_json else chat_with_person)(desk)


@app.command()
def check(
    file: Annotated[Path, typer.Argument(help="A CSV or Excel table with the columns question and expected.")],
    compare: Annotated[bool, typer.Option("--compare", help="Try both styles of answer, and keep the better.")] = False,
) -> None:
    """Ask an editor's questions, and show the answers that lack the expected text."""
    from parceldesk.settings import read_settings
    from parceldesk.setup.startup import open_desk
    from parceldesk.staff.checks import read_checks, report

    checks, settings = read_checks(file), read_settings()
    with open_desk(settings) as desk:
        passed = report(checks, desk.context(), settings, compare=compare)
    raise typer.Exit(not passed)


@app.command()
def mcp() -> None:
    """Serve the shipping tools and document search over MCP, on standard input and output."""
    from parceldesk.mcp.server import serve_on_stdio
    from parceldesk.settings import read_settings
    from parceldesk.setup.startup import open_desk

    with open_desk(read_settings()) as desk:
        serve_on_stdio(desk)


@app.command()
def staff(
    port: Annotated[int, typer.Option(help="The port that is served on.")] = DEFAULT_PORT,
    new: Annotated[bool, typer.Option("--new", help="Replace the secret, which signs everyone out.")] = False,
) -> None:
    """Print the link that signs in to the staff pages."""
    from parceldesk.records import Records
    from parceldesk.settings import read_settings
    from parceldesk.staff.access import Access

    with closing(Records(settings := read_settings())) as records:
        access = Access(settings, records)
        if new or not access.secret():
            access.renew()
        print(access.link(f"http://127.0.0.1:{port}"))


@app.command()
def gaps() -> None:
    """List the recent declined and thumbs-down questions by meaning, the most asked first."""
    from parceldesk.records import Records
    from parceldesk.settings import read_settings
    from parceldesk.staff.grouping import open_groups
    from parceldesk.staff.printing import print_gaps

    with closing(Records(read_settings())) as records:
        print_gaps(open_groups(records.gaps))


@app.command()
def tickets() -> None:
    """Print each open request for a person, with its transcript."""
    from parceldesk.records import Records
    from parceldesk.settings import read_settings
    from parceldesk.staff.printing import print_tickets

    with closing(Records(read_settings())) as records:
        print_tickets(records)


@app.command()
def trace(
    trace_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A reply's trace. Default: the last turn.")
    ] = None,
    search: Annotated[str, typer.Option(help="List only the messages with these words.")] = "",
    only: Annotated[Filter | None, typer.Option(help="List only this kind of turn.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many turns to list.")] = 10,
    again: Annotated[bool, typer.Option("--replay", help="Ask it again, and show what would differ today.")] = False,
    save: Annotated[str, typer.Option(metavar="TEXT", help="Save it as a check that expects this text.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole record as JSON.")] = False,
) -> None:
    """Show a turn node by node. With no ID, list the recent turns and show the last."""
    from parceldesk.records import Records
    from parceldesk.settings import read_settings
    from parceldesk.staff.printing import print_list, print_turn

    with closing(Records(settings := read_settings())) as records:
        found = [records.turns.get(trace_id)] if trace_id else records.turns.search(search, only, limit)[::-1]
    if not (turns := list(filter(None, found))):
        if trace_id or again or save:
            raise OperatorError(f"There is no trace {trace_id or ''!r}. `parceldesk trace` lists the recent ones.")
        print("[]" if as_json else "No turn matches." if search or only else "No turns are recorded yet.")
    elif save:
        from parceldesk.staff.checks import save_check

        print(f"Saved. Run: parceldesk check {save_check(settings.company_folder, turns[-1].message, save)}")
    elif again:
        from parceldesk.setup.startup import open_desk
        from parceldesk.staff.replay import replay

        with open_desk(settings) as desk:
            replayed = replay(turns[-1], desk.context())
        print(replayed.model_dump_json(indent=2) if as_json else "\n".join(replayed.difference) or "No difference.")
    elif as_json:
        print(json.dumps(turns[0].model_dump() if trace_id else [turn.model_dump() for turn in turns], indent=2))
    else:
        if not trace_id:
            print_list(turns)
        print_turn(turns[-1])


def main(*arguments: str) -> None:
    gc.set_threshold(50_000)  # by default, a fifth of a start goes on searching the libraries for garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a document's letters
    try:
        app([*arguments, *sys.argv[1:]], prog_name="parceldesk")
    except Exception as error:
        from parceldesk.causes import cause_of

        if not (cause := cause_of(error)):
            raise
        sys.exit(f"Error: {cause}")
