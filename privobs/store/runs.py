"""Runs: a study, its arguments and a frozen list of sites."""

import csv
import hashlib
import io
import marshal
import os
import random
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from privobs.errors import NotFoundError, PrivobsError
from privobs.net.status import Status
from privobs.sites.entries import Site
from privobs.sites.lists import Exclusions
from privobs.store.database import Database
from privobs.store.list_columns import ListColumns, as_fields, stored_columns, stored_site
from privobs.store.schema.core import results, run_sites, runs
from privobs.store.schema.scheduling import scheduled_studies, study_runs
from privobs.studies.declaration import Field, Study, checked_arguments

SITES_A_BATCH = 50_000
LARGEST_ID = 2**31 - 1


class State(StrEnum):
    OPEN = "open"
    DONE = "done"
    CANCELLED = "cancelled"
    FAILED = "failed"


@dataclass(frozen=True)
class Run:
    """`settings` are the Scrapy settings that every worker applies, so that a resumed run measures the same way.

    `proxied` makes workers without a proxy refuse. `operator_listed` says that the list came from the command line,
    whose private addresses may be visited. `study_file` is a researcher's own study.
    """

    id: int
    study: Study
    study_file: str | None
    arguments: dict[str, str]
    settings: dict[str, Any]
    proxied: bool
    operator_listed: bool
    source: str
    checksum: str
    size: int
    state: State
    created_at: datetime
    finished_at: datetime | None
    derived_from: int | None

    @property
    def is_imported(self) -> bool:
        """Of its time, only the day that its importer gave is known."""
        return self.finished_at == self.created_at

    @property
    def excluded(self) -> list[str]:
        """The hosts that were on the exclusion list when it began."""
        return list(self.settings.get("PRIVOBS_EXCLUDE", ()))


class FrozenList:
    """Distinct sites, read to the end and held compressed, so that no lock waits for a slow file or download.

    The checksum is SHA-256 of what `privobs domains` prints.
    """

    def __init__(self, sites: Iterable[Site]) -> None:
        rows, digest = ((position, *site) for position, site in enumerate(sites)), hashlib.sha256()
        self.size, self.columns = 0, ListColumns()
        self._batches: list[bytes] = []
        while batch := list(islice(rows, SITES_A_BATCH)):
            self.size += len(batch)
            for row in batch:
                if row[4]:
                    self.columns.note(row[4])
            digest.update("".join(f"{row[1]}\n" for row in batch).encode())
            self._batches.append(zlib.compress(marshal.dumps(batch), 1))
        self.checksum = digest.hexdigest()

    def insert(self, connection: Connection, run_id: int, fields: Mapping[str, Field]) -> None:
        for batch in self._batches:
            rows = [
                (run_id, position, domain, rank, country, stored_columns(as_fields(own, fields)) if fields else None)
                for position, domain, rank, country, own in marshal.loads(zlib.decompress(batch))
            ]
            bulk_insert(connection, "run_sites (run_id, position, domain, rank, country, list_columns)", rows)


def create_run(
    database: Database,
    study: Study,
    sites: Iterable[Site] | FrozenList,
    source: str,
    arguments: Mapping[str, object] | None = None,
    on_insert: Callable[[Connection, int], None] | None = None,
    **details: Any,
) -> Run:
    """Makes a run in one transaction, so it is there whole or not at all. `details` are further fields of `Run`.

    `on_insert` gets the new id inside that transaction. Only an imported run, which has a `finished_at`, may be
    without sites.
    """
    values = {"settings": {}, "proxied": False, "operator_listed": False, "created_at": datetime.now(UTC)} | details
    values |= {"study": study.name, "source": source, "state": State.OPEN}
    values |= {"arguments": checked_arguments(study, arguments or {})}
    frozen = sites if isinstance(sites, FrozenList) else FrozenList(sites)
    if not frozen.size and "finished_at" not in details:
        raise PrivobsError(f"{source} lists no site.")
    columns = frozen.columns.fields(study)
    values |= {"checksum": frozen.checksum, "size": frozen.size}
    values |= {"declaration": replace(study, columns=tuple(columns.values())).to_json()}
    with database.write() as connection:
        run_id: int = connection.execute(insert(runs).values(values).returning(runs.c.id)).scalar_one()
        if on_insert:
            on_insert(connection, run_id)
        frozen.insert(connection, run_id, columns)
    return find_run(database, run_id)


def bulk_insert(connection: Connection, target: str, rows: Sequence[tuple[Any, ...]]) -> None:
    """By each engine's quickest way. `target` is SQL: a table, and perhaps its columns."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({', '.join('?' * len(rows[0]))})", list(rows))
        return
    lines = io.StringIO()
    csv.writer(lines).writerows(rows)
    lines.seek(0)
    cursor: Any = connection.connection.cursor()
    cursor.copy_expert(f"COPY {target} FROM STDIN (FORMAT csv)", lines)


def run_from_row(row: Row[Any]) -> Run:
    values = {column.name: row._mapping[column] for column in runs.c}
    study = Study.from_json(values.pop("declaration")).run_with(values["arguments"])
    values |= {"study": study, "state": State(values["state"])}
    return Run(**values)


def list_runs(
    database: Database, *, study: str | None = None, state: State | None = None, limit: int | None = None
) -> list[Run]:
    """Newest first."""
    query = select(runs)
    if state:
        query = query.where(runs.c.state == state)
    if study:
        query = query.where(runs.c.study == study)
    return [run_from_row(row) for row in database.rows(query.order_by(runs.c.id.desc()).limit(limit))]


def find_run(database: Database, reference: int | str) -> Run:
    """`reference` is an id, `latest`, or the name of a spider, series or scheduled study for its latest run."""
    word = str(reference).strip().lower()
    if word == "latest":
        for run in list_runs(database, limit=1):
            return run
        raise NotFoundError(f"There is no run in {database} yet. Start one with `privobs crawl`.")
    if word.isdecimal() and int(word) <= LARGEST_ID:
        for row in database.rows(select(runs).where(runs.c.id == int(word))):
            return run_from_row(row)
    if word.isprintable() and not word.isdecimal():
        names = {word, str(reference).strip()}
        scheduled = select(study_runs.c.run_id).join(scheduled_studies).where(scheduled_studies.c.name.in_(names))
        for is_named in (runs.c.study.in_(names), runs.c.id.in_(scheduled)):
            for row in database.rows(select(runs).where(is_named).order_by(runs.c.id.desc()).limit(1)):
                return run_from_row(row)
    raise NotFoundError(f"There is no run {reference} in {database}. `privobs runs` lists them.")


def listed_sites(database: Database, run_id: int) -> Iterator[Site]:
    query = select(*run_sites.c["domain", "rank", "country", "list_columns"]).where(run_sites.c.run_id == run_id)
    with database.read() as connection:
        for row in connection.execution_options(yield_per=10_000).execute(query.order_by(run_sites.c.position)):
            yield stored_site(row)


def status_counts(database: Database, run_id: int) -> dict[str, int]:
    """How many sites have ended with each `index_status`, commonest first."""
    query = select(results.c.index_status, func.count()).where(results.c.run_id == run_id)
    counts = database.rows(query.group_by(results.c.index_status))
    return dict(sorted(counts, key=lambda pair: -pair[1]))


def some_sites_with(database: Database, run_id: int, statuses: Collection[Status], count: int) -> list[Site]:
    """Drawn at random from the first thousand, so that asking often troubles none of them much."""
    query = select(results.c.domain).where(results.c.run_id == run_id, results.c.index_status.in_(statuses))
    domains = database.scalars(query.limit(1000))
    return [Site(domain) for domain in random.sample(domains, min(count, len(domains)))]


def end_run(database: Database, run_id: int, state: State) -> bool:
    """False if the run had ended already."""
    ending = update(runs).where(runs.c.id == run_id, runs.c.state == State.OPEN)
    with database.write() as connection:
        return bool(connection.execute(ending.values(state=state, finished_at=datetime.now(UTC))).rowcount)


def delete_run(database: Database, run_id: int) -> None:
    """Its rows alone, for a run that came to nothing. `removal.remove_run` is for any other."""
    database.execute(delete(runs).where(runs.c.id == run_id))


# The settings that change what is measured, and hold no secret.
KEPT_SETTINGS = (
    "COOKIES_ENABLED",
    "DOWNLOAD_DELAY",
    "DOWNLOAD_MAXSIZE",
    "DOWNLOAD_TIMEOUT",
    "DOWNLOAD_VERIFY_CERTIFICATES",
    "EXTRACTOR",
    "HTTPCACHE_ENABLED",
    "PRIVOBS_EXCLUDE",
    "PRIVOBS_LANGUAGE",
    "PRIVOBS_PLATFORM_RULES",
    "PRIVOBS_RENDER_SECONDS",
    "PRIVOBS_SITE_SECONDS",
    "REDIRECT_MAX_TIMES",
    "ROBOTSTXT_OBEY",
    "ROBOTSTXT_USER_AGENT",
    "USER_AGENT",
)
ALSO_IN_ENVIRONMENT = ("EXTRACTOR", "PRIVOBS_EXCLUDE", "PRIVOBS_LANGUAGE", "ROBOTSTXT_OBEY")


def settings_to_keep(chosen: Mapping[Any, Any]) -> dict[str, Any]:
    """Of those chosen or in the environment. Exclusions are written out, as their file may not be there later."""
    given = {name: os.environ[name] for name in ALSO_IN_ENVIRONMENT if os.environ.get(name)} | dict(chosen)
    kept = {name: given[name] for name in KEPT_SETTINGS if name in given}
    if source := kept.pop("PRIVOBS_EXCLUDE", None):
        kept["PRIVOBS_EXCLUDE"] = sorted(Exclusions(source).hosts)
    return kept


def arguments_to_keep(given: Mapping[str, Any]) -> dict[str, str]:
    """A file that an argument names, alone or between commas, gets its full path. A bare word is no file."""

    def anchored(part: str) -> str:
        name = part.strip()
        is_file = ("." in name or "/" in name) and os.path.isfile(name)  # noqa: PTH113  # Path raises on a long name
        return str(Path(name).absolute()) if is_file else part

    return {name: ",".join(map(anchored, str(value).split(","))) for name, value in given.items()}
