"""Give each turn its context. Until Ollama answers, it has no documents and no chat model."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from threading import Event, Thread

from langchain_core.language_models import BaseChatModel

from graph.context import Context
from graph.language import Language
from graph.tool import Tool
from graph.understanding.domain import Domain
from graph.understanding.local import LocalInterpreter
from graph.understanding.parts import CONTACT
from knowledge.embedder import Embedder
from knowledge.retrieval.bridge import Bridge
from knowledge.retrieval.library import Library
from knowledge.retrieval.search import Search
from parceldesk.carrier import LOCALES, PHRASINGS
from parceldesk.carrier.extras import Extras
from parceldesk.carrier.needs import NEEDS
from parceldesk.carrier.readers import build_readers
from parceldesk.carrier.readers.gazetteer import load_gazetteer
from parceldesk.carrier.scans import Scans
from parceldesk.carrier.sources.store import Store
from parceldesk.carrier.tools import journey_tools, parcel_tools
from parceldesk.console import notify, progress
from parceldesk.ingest.loader import Loader
from parceldesk.plugins import added_tools
from parceldesk.records.tries import Tries
from parceldesk.setup.answer_style import measured_style
from parceldesk.setup.ollama.server import OLLAMA_ERRORS
from parceldesk.setup.tagger import load_tagger

Connect = Callable[[], tuple[Embedder, BaseChatModel]]
RETRY_SECONDS = 2
log = logging.getLogger(__name__)


@dataclass
class Contexts:
    loader: Loader
    store: Store
    tries: Tries
    connect: Connect
    extra_tools: Sequence[Tool]
    stack: ExitStack

    def __post_init__(self) -> None:
        self._context = self._without_ollama()
        try:
            self._context = self._whole()
        except OLLAMA_ERRORS as error:
            notify(f"{error}\nUntil it answers, customers get no answers from the documents.")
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

    def _without_ollama(self) -> Context:
        settings, store, language = self.loader.settings, self.store, Language.load("en", LOCALES)
        tagger, world, company = (
            load_tagger(settings.cache),
            load_gazetteer(settings.fitted_folder),
            store.tariff().company,
        )
        readers = build_readers(store.tariff, store.now, world, language)
        own = [
            *parcel_tools(store, readers, language, Scans(tagger, world, language), self.tries),
            *journey_tools(store, readers, language),
        ]
        added = self.stack.enter_context(added_tools(settings.company_folder, company, own))
        tools = {tool.name: tool for tool in (*own, *added, *self.extra_tools)}
        local = LocalInterpreter(tagger, Domain(tools, NEEDS, [readers[CONTACT]], Extras(tagger, store.tariff)))
        abilities = language.plain("abilities")
        return Context(company.name, company.contact, abilities, language, tools, NEEDS, local, settings.interpreter)

    def _whole(self) -> Context:
        (embedder, chat), settings = self.connect(), self.loader.settings
        self.loader.ensure_documents(embedder)
        with progress("Learning how customers put questions", " texts") as learning:
            bridge = Bridge.load(PHRASINGS, embedder, settings.fitted_folder, learning)
        library = self.stack.enter_context(closing(Library(settings.index, embedder.identity)))
        style = settings.answer_style or measured_style(settings.home_folder, chat)
        return replace(self._context, model=chat, search=Search(library, embedder, bridge), style=style)
