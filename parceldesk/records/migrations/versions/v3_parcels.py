"""A ticket's parcels, what customers file, and their tries at a postcode."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Integer, Text

revision, down_revision = "3", "2"


def upgrade() -> None:
    op.add_column("tickets", Column("parcels", Text, nullable=False, server_default=""))
    op.create_table(
        "filings",
        Column("id", Text, primary_key=True),
        Column("ticket", Text, nullable=False, index=True),
        Column("thread", Text, nullable=False, index=True),
        Column("at", Double, nullable=False, index=True),
        Column("kind", Text, nullable=False),
        Column("tracking_number", Text, nullable=False, server_default=""),
        Column("words", Text, nullable=False),
    )
    op.create_table(
        "tries",
        Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("parcel", Text, nullable=False, index=True),
        Column("at", Double, nullable=False),
    )
