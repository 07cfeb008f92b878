"""Load the local interpreter's model, fetching its base the first time."""

from functools import cache
from pathlib import Path

import httpx
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from graph.understanding.tagger import Tagger
from parceldesk.carrier import WEIGHTS
from parceldesk.errors import OperatorError


@cache
def load_tagger(folder: Path) -> Tagger:
    try:
        return Tagger(WEIGHTS, folder)
    except (HfHubHTTPError, LocalEntryNotFoundError, httpx.HTTPError) as error:
        raise OperatorError(
            f"The model that reads messages could not be fetched from Hugging Face ({type(error).__name__}). "
            f"Check the network and run again, or copy {folder / 'hub'} from a machine that has it."
        ) from error
