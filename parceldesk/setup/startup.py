"""Do whatever set-up is missing, and put the desk together."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from langchain_core.language_models import BaseChatModel

from graph.graph import build_graph
from graph.tool import Tool
from knowledge.embedder import Embedder
from parceldesk.carrier.sources.store import Store
from parceldesk.desk import Desk
from parceldesk.handoff import Webhook
from parceldesk.ingest.loader import Loader, open_loader
from parceldesk.records import Records
from parceldesk.records.checkpoints import open_checkpoints
from parceldesk.records.housekeeping import housekeeping
from parceldesk.settings import Settings
from parceldesk.setup.chat_model import chat_model
from parceldesk.setup.contexts import Connect, Contexts
from parceldesk.setup.ollama.models import Models
from parceldesk.setup.ollama.server import require_answer, running_ollama
from parceldesk.setup.telemetry import exported_traces


@contextmanager
def open_desk(settings: Settings) -> Iterator[Desk]:
    with open_loader(settings) as loader:
        loader.ensure_tables()  # before the models, so that a faulty table doesn't wait for a download
        with running_ollama(settings.ollama_host, settings.cache, may_be_away=True) as host, exported_traces():

            def connect() -> tuple[Embedder, BaseChatModel]:
                require_answer(host)
                models = Models(host, settings.cache)
                return models.embedder(settings.embed_model), chat_model(settings, models)

            with assemble(loader, connect) as desk, housekeeping(desk, settings.keep_days):
                gc.freeze()  # what is loaded by now stays, so collections can be frequent and still cheap
                gc.set_threshold(2000)
                yield desk


@contextmanager
def assemble(loader: Loader, connect: Connect, extra_tools: Sequence[Tool] = ()) -> Iterator[Desk]:
    settings = loader.settings
    with ExitStack() as stack:
        records = stack.enter_context(closing(Records(settings)))
        checkpoints = stack.enter_context(open_checkpoints(settings, records.locks))
        store = Store(settings.store_path, settings.now, keep_current=settings.is_demo)
        contexts = Contexts(loader, store, records.tries, connect, extra_tools, stack)
        webhook = Webhook(settings.webhook.get_secret_value() if settings.webhook else "", records.tickets)
        yield Desk(settings, build_graph(checkpoints), checkpoints, contexts, store, records, webhook, loader)
