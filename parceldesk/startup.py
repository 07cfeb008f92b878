"""Do whatever set-up is missing, and put the assistant together."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.sqlite import SqliteSaver

from graph.context import Context
from graph.graph import build_graph
from graph.reading import build_reader
from graph.tool import Tool
from knowledge.bridge import Bridge
from knowledge.embedder import Embedder
from knowledge.ingest import is_built
from knowledge.library import Library
from knowledge.search import Search
from parceldesk.added_tools import added_tools
from parceldesk.answer_style import measured_style
from parceldesk.carrier.store import Store
from parceldesk.carrier.tools import ABILITIES, EXAMPLES, PHRASINGS, shipping_tools
from parceldesk.carrier.values.extras import Extras
from parceldesk.carrier.values.gazetteer import load_gazetteer
from parceldesk.chat_model import chat_model
from parceldesk.console import progress, say
from parceldesk.desk import Desk
from parceldesk.loading import load_documents, load_tables, prepare_folders
from parceldesk.ollama.models import Models
from parceldesk.ollama.server import running_ollama
from parceldesk.records import Records, connect
from parceldesk.settings import Settings


@contextmanager
def open_desk(settings: Settings) -> Iterator[Desk]:
    prepare_folders(settings)
    if not settings.store_path.exists():  # before the models, so that a faulty table doesn't wait for a download
        say(load_tables(settings))
    with running_ollama(settings.ollama_host, settings.cache) as host:
        models = Models(host, settings.cache)
        embedder, chat = models.embedder(settings.embed_model), chat_model(settings, models)
        if not is_built(settings.index_folder, embedder):
            say("\n".join(load_documents(settings, embedder).lines))
        with assemble(settings, embedder, chat) as desk:
            yield desk


@contextmanager
def assemble(
    settings: Settings, embedder: Embedder, chat: BaseChatModel, extra_tools: Sequence[Tool] = ()
) -> Iterator[Desk]:
    """Build the desk on a company that has been ingested."""
    style = settings.answer_style or measured_style(settings.home_folder, chat)
    fitted = settings.cache / "fitted"
    store = Store(settings.store_path, settings.now, keep_current=settings.is_demo)
    shipping = shipping_tools(store, load_gazetteer(fitted), Extras(embedder, fitted))
    with ExitStack() as stack:
        added = stack.enter_context(added_tools(settings.company_folder, store.tariff().company, shipping))
        tools = {tool.name: tool for tool in (*shipping, *added, *extra_tools)}
        with progress("Learning the example requests", " requests") as learning:
            reader = build_reader(tools.values(), [EXAMPLES], embedder, fitted, learning)
        with progress("Learning how customers put questions", " texts") as learning:
            bridge = Bridge.load(PHRASINGS, embedder, fitted, learning)
        records = stack.enter_context(closing(Records(settings.home_folder)))
        library = stack.enter_context(closing(Library(settings.index_folder, embedder.identity)))
        search = Search(library, embedder, bridge)
        checkpoints = stack.enter_context(closing(connect(settings.home_folder / "checkpoints.sqlite")))

        def context() -> Context:
            company = store.tariff().company  # an ingest may have changed it
            return Context(company.name, company.contact, ABILITIES, tools, reader, chat, search, style)

        yield Desk(build_graph(SqliteSaver(checkpoints)), context, store, records)
