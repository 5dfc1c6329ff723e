"""Completing a run's stored items with what only the whole run can tell."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from sqlalchemy import update

from privobs.store.blobs import get_blob
from privobs.store.database import Database
from privobs.store.results import STORED, StoredResult
from privobs.store.schema.core import evidence, results
from privobs.studies.result import storable

ROWS_A_TRANSACTION = 200


def results_with(database: Database, run_id: int, name: str) -> Iterator[tuple[StoredResult, bytes]]:
    """The run's results that kept evidence of this name, each with it. The caller may write meanwhile."""
    query = (
        STORED.add_columns(evidence.c.digest).join(evidence).where(results.c.run_id == run_id, evidence.c.name == name)
    )
    query, last = query.order_by(results.c.domain).limit(ROWS_A_TRANSACTION), ""
    while True:
        with database.read() as connection:
            rows = connection.execute(query.where(results.c.domain > last)).all()
            batch = [(StoredResult(*row[:3]), get_blob(connection, row.digest)) for row in rows]
        if not batch:
            return
        yield from batch
        last = rows[-1].item["domain"]


def revise_items(database: Database, changes: Iterable[tuple[StoredResult, Mapping[str, Any]]]) -> None:
    """For a study's own fields, before the run ends: statistics of a finished run are cached."""
    remaining = iter(changes)
    while batch := list(islice(remaining, ROWS_A_TRANSACTION)):
        with database.write() as connection:
            for stored, fields in batch:
                item = stored.item | storable(dict(fields))
                connection.execute(update(results).where(results.c.id == stored.id).values(item=item))
