"""Readers find and parse the candidates for each kind of value. Which of them are wanted is decided elsewhere."""

from collections.abc import Callable
from datetime import datetime

from graph.language import Language
from graph.values import Reader
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.readers.contacts import Contacts
from parceldesk.carrier.readers.days import Days
from parceldesk.carrier.readers.gazetteer import Gazetteer
from parceldesk.carrier.readers.number_shapes import describe_numbers
from parceldesk.carrier.readers.places import Places
from parceldesk.carrier.readers.postcodes import Postcodes
from parceldesk.carrier.readers.services import Services
from parceldesk.carrier.readers.sizes import Sizes
from parceldesk.carrier.readers.tracking import TrackingNumbers
from parceldesk.carrier.readers.vocabulary import load_vocabulary
from parceldesk.carrier.readers.weights import Weights

__all__ = ["build_readers", "describe_numbers"]


def build_readers(
    tariff: Callable[[], Tariff], today: Callable[[], datetime], gazetteer: Gazetteer, language: Language
) -> dict[str, Reader]:
    """Return every reader by its name. `today` gives the company's local time."""
    vocabulary = load_vocabulary(language.code)
    readers = (
        TrackingNumbers(tariff, language),
        Places(tariff, gazetteer, vocabulary),
        Weights(tariff, language),
        Sizes(tariff, language),
        Days(tariff, today, language),
        Services(tariff, gazetteer.words),
        Contacts(tariff, vocabulary),
        Postcodes(vocabulary),
    )
    return {reader.name: reader for reader in readers}
