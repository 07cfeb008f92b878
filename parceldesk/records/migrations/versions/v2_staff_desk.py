"""What the staff pages and several processes need. A ticket's transcript is its conversation's own turns."""

import time

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Double, Integer, LargeBinary, Text, false, text, true

revision, down_revision = "2", "1"


def upgrade() -> None:
    op.add_column("turns", Column("memory", JSON, nullable=False, server_default="{}"))
    op.add_column("turns", Column("outcome", Text, nullable=False, server_default="answered"))
    op.add_column("turns", Column("rejected", Boolean, nullable=False, server_default=false()))
    op.add_column("turns", Column("feedback", Integer, nullable=False, server_default="0"))
    op.execute("""UPDATE turns SET outcome = 'declined' WHERE CAST(reply AS TEXT) LIKE '%"declined": true%'""")
    op.execute("""UPDATE turns SET outcome = 'handoff' WHERE CAST(reply AS TEXT) LIKE '%"handoff": "%'""")
    op.execute("""UPDATE turns SET rejected = TRUE WHERE CAST(reply AS TEXT) LIKE '%"rejected": [{%'""")
    # A trace is large, so these hold all that the overview and the list's filters read.
    op.create_index("turns_by_time", "turns", ["at", "outcome", "feedback", "ms"])
    op.create_index("turns_listed", "turns", ["number", "outcome", "rejected", "feedback", "ms"])
    op.create_index(
        "turns_failed", "turns", ["number"], sqlite_where=text("error != ''"), postgresql_where=text("error != ''")
    )

    op.create_table(
        "gaps",
        Column("turn", Text, primary_key=True),
        Column("thread", Text, nullable=False, index=True),
        Column("at", Double, nullable=False, index=True),
        Column("question", Text, nullable=False),
        Column("reason", Text, nullable=False),
        Column("closed_by", Text, nullable=False, server_default=""),
        Column("embedder", Text, nullable=False, server_default=""),
        Column("vector", LargeBinary),
    )
    op.execute(
        "INSERT INTO gaps (turn, thread, at, question, reason) "
        "SELECT id, thread, at, unanswered, 'declined' FROM turns WHERE unanswered != ''"
    )
    op.drop_column("turns", "unanswered")

    op.drop_column("tickets", "transcript")
    op.add_column("tickets", Column("contact", Text, nullable=False, server_default=""))
    op.add_column("tickets", Column("taken_over", Boolean, nullable=False, server_default=false()))
    op.add_column("tickets", Column("waiting", Boolean, nullable=False, server_default=true()))
    op.add_column("tickets", Column("delivery", Text, nullable=False, server_default=""))

    op.add_column("visitors", Column("at", Double, nullable=False, server_default=str(int(time.time()))))
    op.create_table("facts", Column("name", Text, primary_key=True), Column("value", Text, nullable=False))
    op.create_table(
        "published",
        Column("name", Text, primary_key=True),
        Column("part", Integer, primary_key=True),
        Column("version", Text, nullable=False),
        Column("body", LargeBinary, nullable=False),
    )
