"""What the staff pages have in common: rows, paging, reports and progress."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import streamlit as st

from knowledge.embedder import Progress
from parceldesk.causes import cause_of
from parceldesk.ingest.loader import IngestResult, Watch
from parceldesk.web.cards import draw
from parceldesk.web.site import Site

PAGE = 15
Item = TypeVar("Item")


def report(*lines: str, refused: bool = False) -> None:
    st.html(draw("desk/report", lines=lines, refused=refused))


def heading(title: str, badges: Sequence[str] = (), notes: Sequence[str] = ()) -> None:
    st.html(draw("desk/row", title=title, badges=badges, notes=notes))


def row(key: str, action: str, title: str, badges: Sequence[str], notes: Sequence[str]) -> bool:
    """Draw a list's row, and return whether its button was pressed."""
    with st.container(key=f"row-{key}", horizontal=True, vertical_alignment="center", wrap=False):
        heading(title, badges, notes)
        return bool(action) and st.button(action, key=f"act-{key}")


def paged(listing: str, fetch: Callable[[int, int], Sequence[Item]], empty: str) -> Iterator[Item]:
    """Yield one page of `fetch(limit, skip)`. A listing of another name starts at its first page."""
    name, skip = st.session_state.get("page", (listing, 0))
    skip = skip if name == listing else 0
    items = fetch(PAGE + 1, skip)
    with st.container(gap="xsmall"):
        yield from items[:PAGE]
    if not items:
        st.info(empty)
    with st.container(horizontal=True):
        for label, step, exists in (("Previous", -PAGE, skip), ("Next", PAGE, len(items) > PAGE)):
            if exists and st.button(label):
                st.session_state["page"] = listing, skip + step
                st.rerun()


def go(**place: str) -> None:
    """Open an item of this page, or with nothing its list. The address names it, so it can be shared."""
    st.query_params.from_dict(place)
    st.rerun()


@dataclass
class Job:
    doing: str = "Starting"
    share: float = 0
    outcome: Future[IngestResult] = field(init=False)

    @contextmanager
    def watch(self, title: str, unit: str) -> Iterator[Progress]:
        def show(done: int, total: int) -> None:
            self.doing, self.share = f"{title}: {done:,} of {total:,}{unit}", min(1, done / (total or 1))

        yield show


def start_job(site: Site, work: Callable[[Watch], IngestResult]) -> None:
    """Run it off the page's thread, so that a click or a reload doesn't stop it halfway."""
    job = st.session_state["job"] = Job()
    job.outcome = site.editing.submit(work, job.watch)
    go()


def show_job() -> None:
    place = st.empty()  # always there, so that what follows keeps its state
    if not (job := st.session_state.get("job")):
        return
    while not job.outcome.done():
        place.progress(job.share, job.doing)
        wait([job.outcome], 0.2)
    del st.session_state["job"]
    with place:
        if error := job.outcome.exception():
            report(cause_of(error) or f"It failed: {error!r}", "What was ingested before still answers.", refused=True)
        else:
            report(*job.outcome.result().lines, refused=job.outcome.result().refused)
