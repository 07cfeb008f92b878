"""Questions that were declined or badly answered, for the editors."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import Engine, bindparam, select

from parceldesk.records.schema import gaps


@dataclass(frozen=True)
class Gap:
    turn: str
    question: str
    reason: str
    closed_by: str
    embedder: str
    vector: bytes | None


@dataclass(frozen=True)
class Gaps:
    engine: Engine

    def latest(self, limit: int, *, closed: bool = False) -> list[Gap]:
        chosen = select(*(gaps.c[name] for name in Gap.__annotations__)).where(
            (gaps.c.closed_by != "") if closed else (gaps.c.closed_by == "")
        )
        with self.engine.connect() as database:
            return [Gap(*row) for row in database.execute(chosen.order_by(gaps.c.at.desc()).limit(limit))]

    def keep_vectors(self, embedder: str, vectors: Mapping[str, bytes]) -> None:
        rows = [{"named": turn, "embedder": embedder, "vector": vector} for turn, vector in vectors.items()]
        with self.engine.begin() as database:
            database.execute(gaps.update().where(gaps.c.turn == bindparam("named")), rows)

    def close(self, turns: Collection[str], by: str) -> None:
        with self.engine.begin() as database:
            database.execute(gaps.update().where(gaps.c.turn.in_(turns)), {"closed_by": by})
