"""Group the open content gaps by meaning."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy.exc import SQLAlchemyError

from knowledge.availability import UnavailableError
from knowledge.embedder import Vectors
from parceldesk.carrier.files.tables import key
from parceldesk.records.gaps import Gap, Gaps

if TYPE_CHECKING:  # slow to import, and `parceldesk gaps` has none
    from graph.context import Context

LATEST = 2000
NEAR = 0.52  # the mean squared distance between gists, up to which two groups are one
EMBEDDED_AT_ONCE = 48  # a page waits for these


@dataclass(frozen=True)
class Group:
    gaps: list[Gap]  # those in the commonest wording come first

    @property
    def questions(self) -> list[str]:
        return list({key(gap.question): gap.question for gap in self.gaps}.values())


def embed_gaps(store: Gaps, context: "Context", questions: Mapping[str, str]) -> None:
    """Keep each question's vector, by its turn. One that has none is grouped by its words alone."""
    if questions and context.search:
        with suppress(UnavailableError, SQLAlchemyError):
            vectors = map(bytes, context.search.gists(list(questions.values())))
            store.keep_vectors(context.search.embedder.identity, dict(zip(questions, vectors, strict=True)))


def open_groups(store: Gaps, context: "Context | None" = None) -> list[Group]:
    """The largest group comes first. Given a context, some of the missing vectors are made."""
    gaps = store.latest(LATEST)
    if context and context.search:
        lacking = [gap for gap in gaps if gap.embedder != context.search.embedder.identity][:EMBEDDED_AT_ONCE]
        embed_gaps(store, context, {gap.turn: gap.question for gap in lacking})
        gaps = store.latest(LATEST) if lacking else gaps
    by_words = defaultdict(list)
    for gap in gaps:
        by_words[key(gap.question)].append(gap)
    wordings = sorted(by_words.values(), key=len, reverse=True)
    embedder = next((gap.embedder for gap in gaps if gap.vector), None)
    stored = (next((gap.vector for gap in same if gap.embedder == embedder), None) for same in wordings)
    gists = {number: np.frombuffer(vector, np.float32) for number, vector in enumerate(stored) if vector}
    clusters = dict(zip(gists, _clusters(np.array(list(gists.values()))), strict=True)) if len(gists) > 1 else {}
    grouped = defaultdict[int, list[Gap]](list)
    for number, same in enumerate(wordings):
        grouped[clusters.get(number, -number)] += same
    return sorted(map(Group, grouped.values()), key=lambda group: -len(group.gaps))


def _clusters(gists: Vectors) -> list[int]:
    """Number each gist's cluster, from 1."""
    from scipy.cluster.hierarchy import fcluster, linkage  # noqa: PLC0415 - slow to import, and no turn needs it
    from scipy.spatial.distance import squareform  # noqa: PLC0415

    # All gists are equally long, so one product gives every distance, in a tenth of the time of scipy's own.
    distances = np.maximum(0, 2 * (gists[0] @ gists[0] - gists @ gists.T))
    return list(fcluster(linkage(squareform(distances, checks=False), "average"), NEAR, "distance").tolist())
