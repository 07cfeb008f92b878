"""Give each turn its context: the whole assistant where the models are there, and tracking alone until they are."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from threading import Event, Thread

from langchain_core.language_models import BaseChatModel

from graph.context import Context
from graph.reading import build_reader
from graph.tool import Tool
from knowledge.embedder import Embedder
from knowledge.retrieval.bridge import Bridge
from knowledge.retrieval.library import Library
from knowledge.retrieval.search import Search
from parceldesk.carrier.readers.extras import Extras
from parceldesk.carrier.readers.gazetteer import load_gazetteer
from parceldesk.carrier.sources.store import Store
from parceldesk.carrier.tools import ABILITIES, EXAMPLES, PHRASINGS, shipping_tools, tracking_tool
from parceldesk.console import notify, progress
from parceldesk.ingest.loader import Loader
from parceldesk.plugins import added_tools
from parceldesk.setup.answer_style import measured_style
from parceldesk.setup.ollama.server import OLLAMA_ERRORS

Connect = Callable[[], tuple[Embedder, BaseChatModel]]
RETRY_SECONDS = 2
log = logging.getLogger(__name__)


@dataclass
class Contexts:
    loader: Loader
    store: Store
    connect: Connect
    extra_tools: Sequence[Tool]
    stack: ExitStack

    def __post_init__(self) -> None:
        self._gazetteer = load_gazetteer(self.loader.settings.fitted_folder)
        self._tracking = tracking_tool(self.store, self._gazetteer)
        company = self.store.tariff().company
        self._context = Context(company.name, company.contact, ABILITIES, {self._tracking.name: self._tracking})
        try:
            self._context = self._whole()
        except OLLAMA_ERRORS as error:
            notify(f"{error}\nUntil it answers, customers can only track a parcel or ask for a person.")
            closed = Event()
            self.stack.callback(closed.set)
            Thread(target=self._keep_trying, args=[closed], daemon=True).start()

    def __call__(self) -> Context:
        self.loader.catch_up()
        company = self.store.tariff().company  # an ingest may have changed it
        return replace(self._context, name=company.name, contact=company.contact)

    def _keep_trying(self, closed: Event) -> None:
        pause = RETRY_SECONDS
        while not closed.wait(pause):
            try:
                self._context = self._whole()
            except OLLAMA_ERRORS:
                pause = RETRY_SECONDS
            except Exception as error:  # nobody else is there to see it
                log.error("The models can't be used: %s", error)
                pause = 30 * RETRY_SECONDS
            else:
                notify("Ollama answers, and the whole assistant is at work.")
                return

    def _whole(self) -> Context:
        (embedder, chat), settings = self.connect(), self.loader.settings
        self.loader.ensure_documents(embedder)
        fitted = settings.fitted_folder
        shipping = [self._tracking, *shipping_tools(self.store, self._gazetteer, Extras(embedder, fitted))]
        with progress("Learning how customers put questions", " texts") as learning:
            bridge = Bridge.load(PHRASINGS, embedder, fitted, learning)
        with ExitStack() as stack:
            added = stack.enter_context(added_tools(settings.company_folder, self.store.tariff().company, shipping))
            tools = {tool.name: tool for tool in (*shipping, *added, *self.extra_tools)}
            with progress("Learning the example requests", " requests") as learning:
                reader = build_reader(tools.values(), [EXAMPLES], embedder, fitted, learning)
            library = stack.enter_context(closing(Library(settings.index, embedder.identity)))
            self.stack.push(stack.pop_all())
        style = settings.answer_style or measured_style(settings.home_folder, chat)
        search = Search(library, embedder, bridge)
        return replace(self._context, tools=tools, reader=reader, model=chat, search=search, style=style)
