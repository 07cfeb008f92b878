"""What `parceldesk init` writes."""

import shutil
from pathlib import Path

from parceldesk.errors import OperatorError


def start_company(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())):
        raise OperatorError(f"{folder} is already in use. Name a new or empty folder.")
    shutil.copytree(Path(__file__).with_name("company"), folder, dirs_exist_ok=True)
