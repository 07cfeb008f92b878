"""The tables as they are today. A change here needs a file in migrations/versions/, and a higher VERSION."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, LargeBinary, MetaData, Table, Text

VERSION = 3
metadata = MetaData()

turns = Table(
    "turns",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", Text),
    Column("thread", Text),
    Column("at", Double),
    Column("ms", Double),
    Column("message", Text),
    Column("reply", JSON),
    Column("steps", JSON),
    Column("error", Text),
    Column("memory", JSON),
    Column("outcome", Text),
    Column("rejected", Boolean),
    Column("feedback", Integer),
)
tickets = Table(
    "tickets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("thread", Text),
    Column("opened", Double),
    Column("closed", Double),
    Column("contact", Text),
    Column("taken_over", Boolean),
    Column("waiting", Boolean),
    Column("delivery", Text),
    Column("parcels", Text),
)
filings = Table(
    "filings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("ticket", Text),
    Column("thread", Text),
    Column("at", Double),
    Column("kind", Text),
    Column("tracking_number", Text),
    Column("words", Text),
)
tries = Table(
    "tries",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("parcel", Text),
    Column("at", Double),
)
gaps = Table(
    "gaps",
    metadata,
    Column("turn", Text, primary_key=True),
    Column("thread", Text),
    Column("at", Double),
    Column("question", Text),
    Column("reason", Text),
    Column("closed_by", Text),
    Column("embedder", Text),
    Column("vector", LargeBinary),
)
visitors = Table(
    "visitors", metadata, Column("id", Text, primary_key=True), Column("thread", Text), Column("at", Double)
)
facts = Table("facts", metadata, Column("name", Text, primary_key=True), Column("value", Text))
published = Table(
    "published",
    metadata,
    Column("name", Text, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("version", Text),
    Column("body", LargeBinary),
)
