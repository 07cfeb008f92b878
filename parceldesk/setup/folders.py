"""Make the company's folder and the home fit to use."""

import shutil
from pathlib import Path

from filelock import FileLock

from parceldesk.carrier.sources.store import is_loaded
from parceldesk.console import notify
from parceldesk.errors import OperatorError
from parceldesk.records.database import RECORDS, open_database
from parceldesk.settings import Settings

DEMO = Path(__file__).parents[1] / "demo"


def prepare_folders(settings: Settings) -> None:
    """Copy the demo out on first use, so that it can be edited, and make the home folder."""
    folder = settings.company_folder
    if settings.is_demo:
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                draft = shutil.copytree(DEMO, folder.with_suffix(".draft"), dirs_exist_ok=True)
                draft.replace(folder)
    elif not folder.is_dir():
        raise OperatorError(
            f"PARCELDESK_COMPANY={folder} is not a folder. Name the company's folder, or unset it for the demo."
        )
    notify(f"Company folder: {folder}")
    settings.home_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _refuse_newer(settings)


def _refuse_newer(settings: Settings) -> None:
    """Check all of the home's stores before changing any."""
    is_loaded(settings.store_path)
    with settings.index.current():
        if not settings.database and (settings.home_folder / RECORDS).exists():
            open_database(settings).dispose()
