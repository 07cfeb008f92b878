"""Notices and progress for whoever started the program. Standard output is kept for results."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from knowledge.embedder import Progress


def notify(notice: str) -> None:
    tqdm.write(notice, file=sys.stderr)


@contextmanager
def progress(title: str, unit: str) -> Iterator[Progress]:
    """Yield a function of (done, total) that draws a bar, once the work has lasted a moment."""
    with tqdm(desc=title, unit=unit, unit_scale=unit == "B", delay=0.5, mininterval=0.3, position=0) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
