"""Statistics that are kept: computed ones as a cache, and those that an output.txt reported."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import ceil
from typing import Any, NamedTuple

from pydantic_core import SchemaValidator, core_schema
from sqlalchemy import Connection, Executable, Text, cast, func, insert, select, text

from privobs.store.conditions import Where, results_of
from privobs.store.database import Database
from privobs.store.runs import Run
from privobs.store.schema.core import results, run_sites, runs
from privobs.store.schema.history import reported_statistics, summaries
from privobs.studies.result import storable

WHOLE = ""
ITEMS_A_FETCH = 500
SITES_PROBED = 100


class Kept(NamedTuple):
    """`sites` is how many results the run had."""

    sites: int
    summary: str


def kept_summaries(database: Database, run_ids: Sequence[int], scope: str) -> dict[int, Kept]:
    query = select(summaries).where(summaries.c.run_id.in_(run_ids), summaries.c.scope == scope)
    return {row.run_id: Kept(row.sites, row.summary) for row in database.rows(query)}


def keep_summary(database: Database, run_id: int, scope: str, kept: Kept) -> None:
    statement = database.insert(summaries).values(run_id=run_id, scope=scope, **kept._asdict())
    database.execute(statement.on_conflict_do_update(index_elements=["run_id", "scope"], set_=kept._asdict()))


def runs_to_summarize(database: Database) -> list[int]:
    """Those that are going or have no summary, and those that had not all their results for it. Newest first."""
    kept = (
        select(summaries.c.sites).where(summaries.c.run_id == runs.c.id, summaries.c.scope == WHOLE).scalar_subquery()
    )
    query = select(runs.c.id).where(kept.is_(None) | (kept < runs.c.size))
    return database.scalars(query.order_by(runs.c.id.desc()))


def unordered_items(
    database: Database, run_id: int, keys: Iterable[str], where: Where = ()
) -> Iterator[dict[str, Any]]:
    """These fields of a run's items, None where one has none, by the quickest way: in one query that stays open."""
    query = select(cast(results.c.item, Text)).where(*results_of(run_id, where))
    for (items,) in _parsed(database, query, keys):
        yield from items


def paired_items(
    database: Database, run_id: int, other_id: int, keys: Iterable[str], where: Where = (), after: str = ""
) -> Iterator[list[list[dict[str, Any]]]]:
    """These fields of the sites that both runs have, by domain: some at a time, as a list for each run.

    `where` is tried on the first run.
    """
    other = results.alias("other")
    query = select(cast(results.c.item, Text), cast(other.c.item, Text)).order_by(results.c.domain)
    query = query.join_from(results, other, (other.c.run_id == other_id) & (other.c.domain == results.c.domain))
    query = query.where(*results_of(run_id, where), results.c.domain > storable(after))
    return _parsed(database, query, keys)


def _parsed(database: Database, query: Executable, keys: Iterable[str]) -> Iterator[list[list[dict[str, Any]]]]:
    """Some rows at a time, column by column."""
    field = core_schema.typed_dict_field(core_schema.with_default_schema(core_schema.any_schema(), default=None))
    parse = SchemaValidator(core_schema.list_schema(core_schema.typed_dict_schema(dict.fromkeys(keys, field))))
    with database.read() as connection:
        if not database.is_sqlite:  # it would plan for a reader who stops early, and scan every run's results
            connection.execute(text("SET LOCAL cursor_tuple_fraction = 1"))
        for batch in connection.execution_options(yield_per=ITEMS_A_FETCH).execute(query).partitions():
            yield [parse.validate_json(f"[{','.join(column)}]") for column in zip(*batch, strict=True)]


def sites_in_all(database: Database, run_ids: Sequence[int]) -> set[str]:
    sites = select(results.c.domain).where(results.c.run_id.in_(run_ids)).group_by(results.c.domain)
    return set(database.scalars(sites.having(func.count() == len(run_ids))))


def runs_sharing_sites(database: Database, run: Run) -> set[int]:
    """Those that visited a tenth or more of this run's sites, judged by `SITES_PROBED` from all over its list."""
    spread = run_sites.c.position.in_(range(0, run.size, ceil(run.size / SITES_PROBED) or 1))
    own = select(run_sites.c.domain).where(run_sites.c.run_id == run.id, spread)
    with database.read() as connection:
        probe = connection.scalars(own).all()
        counts = Counter(connection.scalars(select(results.c.run_id).where(results.c.domain.in_(probe))))
    return {id_ for id_, count in counts.items() if count * 10 >= len(probe)}


def keep_reported(connection: Connection, run_id: int, stats: Mapping[str, Any]) -> None:
    connection.execute(insert(reported_statistics).values(run_id=run_id, stats=storable(dict(stats))))


def reported(database: Database, run_ids: Sequence[int]) -> dict[int, dict[str, Any]]:
    query = select(*reported_statistics.c["run_id", "stats"]).where(reported_statistics.c.run_id.in_(run_ids))
    return dict(database.rows(query))
