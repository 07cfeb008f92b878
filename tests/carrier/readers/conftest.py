"""The readers need only the demo's tariff, so these tests also run with --confcutdir set to this folder."""

from dataclasses import replace
from datetime import datetime

import pytest

from graph.language import Language
from parceldesk.carrier.files.tariff import read_tariff
from parceldesk.carrier.readers import build_readers
from parceldesk.carrier.readers.gazetteer import load_gazetteer
from parceldesk.carrier.readers.vocabulary import LOCALES
from parceldesk.settings import Settings
from parceldesk.setup.folders import DEMO

NOW = datetime(2027, 1, 12, 10)  # a Tuesday; the cutoff is 15:00, and Monday the 18th is a holiday


@pytest.fixture(scope="session")
def language():
    return Language.load("en", LOCALES)


@pytest.fixture(scope="session")
def readers_with(language):
    """Build the readers for the demo company, with other terms."""
    demo, gazetteer = read_tariff(DEMO), load_gazetteer(Settings().cache / "fitted")

    def build(now=NOW, **terms):
        tariff = replace(demo, company=replace(demo.company, **terms))
        return build_readers(lambda: tariff, lambda: now, gazetteer, language)

    return build


@pytest.fixture(scope="session")
def readers(readers_with):
    return readers_with()


@pytest.fixture(scope="session")
def read(readers):
    """List a reader's values in order, with "?" after a tentative one. Each None must come with a note."""

    def read(kind, text, using=readers):
        mentions = sorted(using[kind].find(text), key=lambda mention: mention.start)
        assert all(mention.note for mention in mentions if mention.value is None)
        return [f"{mention.value}{'?' * mention.tentative}" for mention in mentions]

    return read


@pytest.fixture(scope="session")
def settle(readers):
    def settle(kind, words, held=None):
        (mention,) = readers[kind].find(words)
        return readers[kind].settle(mention, words[mention.start : mention.end], held)

    return settle
