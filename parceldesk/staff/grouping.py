"""Group the open content gaps by meaning."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from graph.context import Context
from knowledge.live import UnavailableError
from parceldesk.records.gaps import Gap, Gaps
from parceldesk.tables import key

LATEST = 2000
ALIKE = 0.72
EMBEDDED_AT_ONCE = 48  # a page waits for these


@dataclass(frozen=True)
class Group:
    gaps: list[Gap]  # those in the commonest wording come first

    @property
    def questions(self) -> list[str]:
        return list({key(gap.question): gap.question for gap in self.gaps}.values())


def embed_gaps(store: Gaps, context: Context, questions: Mapping[str, str]) -> None:
    """Keep each question's vector, by its turn. One that has none is grouped by its words alone."""
    if questions and context.search:
        embedder = context.search.embedder
        with suppress(UnavailableError):
            vectors = embedder.embed_live(list(questions.values()))
            store.keep_vectors(embedder.identity, dict(zip(questions, map(bytes, vectors), strict=True)))


def open_groups(store: Gaps, context: Context | None = None) -> list[Group]:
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
    stored = [next((gap.vector for gap in same if gap.embedder == embedder), None) for same in wordings]
    absent = bytes(max(map(len, filter(None, stored)), default=4))
    vectors = np.frombuffer(b"".join(vector or absent for vector in stored), np.float32).reshape(-1, len(absent) // 4)
    alike = (vectors @ vectors.T >= ALIKE) | np.eye(len(wordings), dtype=bool)
    # Each group forms around one wording. Joining neighbours of neighbours would chain unrelated questions.
    free, groups = np.ones(len(wordings), bool), []
    for leader in range(len(wordings)):
        if free[leader]:
            members = np.flatnonzero(alike[leader] & free)
            free[members] = False
            groups.append(Group([gap for member in members for gap in wordings[member]]))
    return sorted(groups, key=lambda group: -len(group.gaps))
