"""What each process that worked on a run says of itself: its versions and settings, and that it is alive."""

import json
from typing import Any

from sqlalchemy import select

from privobs.store.database import Database
from privobs.store.schema.observatory import workers

BROWSERS = ("chromium", "firefox")


def record_worker(database: Database, id_: str, run_id: int, facts: dict[str, Any], outcome: str | None) -> None:
    """`outcome` is Scrapy's reason for closing, and None until then."""
    values = {"facts": facts, "seen_at": database.clock, "outcome": outcome}
    statement = database.insert(workers).values(id=id_, run_id=run_id, **values)
    with database.write() as connection:
        connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_=values))


def distinct_facts(database: Database, run_id: int) -> list[dict[str, Any]]:
    """Each different set of facts among a run's workers, oldest first."""
    query = select(workers.c.facts).where(workers.c.run_id == run_id).order_by(workers.c.seen_at)
    with database.read() as connection:
        return list({json.dumps(facts, sort_keys=True): facts for facts in connection.scalars(query)}.values())
