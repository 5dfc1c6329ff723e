"""A cache for finding sites by a part of their name."""

from sqlalchemy import Column, ForeignKey, Table, Text

from privobs.store.schema.core import Moment, metadata

site_names = Table("site_names", metadata, Column("domain", Text, primary_key=True), sqlite_with_rowid=False)

# The runs whose sites are in `site_names`. One that was resumed since has another `finished_at`.
named_runs = Table(
    "named_runs",
    metadata,
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("finished_at", Moment, nullable=False),
)
