"""Keep what was fitted or embedded once, in the user's cache."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from knowledge.files import replacing

Arrays = dict[str, NDArray[Any]]


def fingerprint(*parts: object) -> str:
    """Name a fit after all that went into it. A path stands for the file's contents."""
    contents = [part.read_text("utf-8") if isinstance(part, Path) else part for part in parts]
    return sha256(repr(contents).encode()).hexdigest()[:16]


def cached_arrays(path: Path, make: Callable[[], Arrays]) -> Arrays:
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with replacing(path) as draft:
                np.savez(draft, allow_pickle=False, **make())
    with np.load(path) as stored:
        return dict(stored)
