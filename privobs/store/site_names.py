"""Finding visited sites by a part of their name, among each name once and not once for every run."""

from sqlalchemy import ColumnElement, Select, exists, select, union

from privobs.store.database import Database
from privobs.store.runs import State
from privobs.store.schema.core import results, runs
from privobs.store.schema.lookup import named_runs, site_names
from privobs.studies.result import storable

MOST_RUNS = 50  # beyond so many, one pass through all results is quicker than one through each run
UNNAMED = select(runs.c.id, runs.c.finished_at).where(
    ~exists().where(named_runs.c.run_id == runs.c.id, named_runs.c.finished_at == runs.c.finished_at)
)


def extend_site_names(database: Database) -> bool:
    """Adds the sites of one run that has ended. False if there is none left."""
    with database.read() as connection:
        run = connection.execute(
            UNNAMED.where(runs.c.state.not_in((State.FILLING, State.OPEN)), runs.c.finished_at.is_not(None)).limit(1)
        ).first()
    if run is None:
        return False
    theirs = select(results.c.domain).where(results.c.run_id == run.id).order_by(results.c.domain)
    mark = database.insert(named_runs).values(run_id=run.id, finished_at=run.finished_at)
    with database.write() as connection:
        connection.execute(database.insert(site_names).from_select(["domain"], theirs).on_conflict_do_nothing())
        connection.execute(mark.on_conflict_do_update(index_elements=["run_id"], set_={"finished_at": run.finished_at}))
    return True


def find_domains(database: Database, part: str = "", *, after: str = "", limit: int = 50) -> list[str]:
    """In order. Runs that are not yet in `site_names` are searched themselves, and deleted ones leave nothing."""

    def matching(name: ColumnElement[str], *conditions: ColumnElement[bool]) -> Select[str]:
        has_part = name.contains(storable(part), autoescape=True)
        return select(name).where(name > storable(after), has_part, *conditions).order_by(name).limit(limit)

    with database.read() as connection:
        unnamed = connection.scalars(UNNAMED).all()
        each_run = [[results.c.run_id == run_id] for run_id in unnamed] if len(unnamed) <= MOST_RUNS else [[]]
        queries = [matching(results.c.domain, *conditions).distinct() for conditions in each_run]
        queries.append(matching(site_names.c.domain, exists().where(results.c.domain == site_names.c.domain)))
        found = union(*(select(query.subquery()) for query in queries))
        return list(connection.scalars(found.order_by("domain").limit(limit)))
