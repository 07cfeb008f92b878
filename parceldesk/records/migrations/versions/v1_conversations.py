"""Turns, tickets and visitors."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Double, Integer, Text

revision, down_revision = "1", None


def upgrade() -> None:
    op.create_table(
        "turns",
        Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("id", Text, nullable=False, unique=True),
        Column("thread", Text, nullable=False),
        Column("at", Double, nullable=False),
        Column("ms", Double, nullable=False),
        Column("message", Text, nullable=False),
        Column("reply", JSON, nullable=False),
        Column("steps", JSON, nullable=False),
        Column("error", Text, nullable=False),
        Column("unanswered", Text, nullable=False),
    )
    op.create_index("turns_by_thread", "turns", ["thread", "number"])
    op.create_table(
        "tickets",
        Column("id", Text, primary_key=True),
        Column("thread", Text, nullable=False),
        Column("opened", Double, nullable=False),
        Column("closed", Double),
        Column("transcript", JSON, nullable=False),
    )
    op.create_index("tickets_by_thread", "tickets", ["thread"])
    op.create_table("visitors", Column("id", Text, primary_key=True), Column("thread", Text, nullable=False))
