"""Past results as a finished run. What could be read in two ways, or is there already, is refused."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from sqlalchemy import ColumnElement, Connection, select

from privobs.errors import NotFoundError, PrivobsError
from privobs.findings.statistics.estimates import KINDS, Kind
from privobs.findings.statistics.runs import summarize
from privobs.net.names import InvalidDomainError, clean_domain
from privobs.scheduling.outside_output import Output, Scalar, read_output, store_output
from privobs.scheduling.studies import declaration_of
from privobs.sites.entries import Site
from privobs.store.database import Database
from privobs.store.lookup import page_of_runs
from privobs.store.named import ConflictError
from privobs.store.runs import Run, State, create_run, delete_run, find_run
from privobs.store.schema.core import runs
from privobs.store.schema.scheduling import study_runs
from privobs.store.studies import ScheduledStudy, find_scheduled_study
from privobs.store.study_runs import find_study_run, link_run
from privobs.studies.declaration import OUTSIDE, Study
from privobs.studies.registry import known_study
from privobs.studies.result import storable

ANSWERS: dict[Scalar, bool] = {1: True, 0: False, "yes": True, "no": False}


def import_output(
    database: Database,
    content: bytes,
    study: int | str,
    at: datetime,
    source: str = "output.txt",
    user_id: int | None = None,
) -> Run:
    """A finished run dated `at`, which joins the series of `study`.

    That is a scheduled study's id or name, or else a built-in study's name, or else a name of the user's choosing.
    """
    at = at if at.tzinfo else at.replace(tzinfo=UTC)
    if not datetime(1990, 1, 1, tzinfo=UTC) <= at <= datetime.now(UTC):
        raise PrivobsError(f"{at:%Y-%m-%d} is not the date of a past crawl.")
    output = read_output(content)
    if not output.stats and not output.doms:
        raise PrivobsError(f"{source} has no `stats` and no `doms`, so there is nothing to import.")
    scheduled = _scheduled(database, study)
    declared = replace(declaration_of(database, scheduled) if scheduled else _declaration(str(study)), details=())
    for key, kind in _kinds(database, declared, scheduled).items():
        _fit_figure(output, key, kind)
        _fit_sites(output, key, kind)
    mark = f"(SHA-256 {hashlib.sha256(output.model_dump_json().encode()).hexdigest()[:12]})"
    origin = f"imported from {source} {mark}"
    # Earlier releases kept only the file's name.
    is_same = runs.c.source.endswith(mark) | (runs.c.source == storable(f"imported from {source}"))
    is_new = partial(_check_is_new, declared, scheduled, at, is_same)
    run = create_run(database, declared, _sites(output), origin, on_insert=is_new, created_at=at, finished_at=at)
    try:
        store_output(database, run, output, at)
        if scheduled:  # only now, or the scheduler would take the run for one to crawl
            with database.write() as connection:
                link_run(connection, scheduled, run.id, {"imported": source, "user_id": user_id})
    except BaseException:
        delete_run(database, run.id)
        raise
    return find_run(database, run.id)


def importer_of(database: Database, run_id: int) -> int | None:
    """The id of the user who sent it to the web app."""
    scheduled = find_study_run(database, run_id)
    return scheduled.list_source.get("user_id") if scheduled else None


def _check_is_new(
    study: Study,
    scheduled: ScheduledStudy | None,
    at: datetime,
    is_same: ColumnElement[bool],
    connection: Connection,
    run_id: int,
) -> None:
    """One that is still being stored has no scheduled study yet."""
    is_twin = (runs.c.id != run_id, runs.c.study == study.name, runs.c.created_at == at, is_same)
    in_series = (study_runs.c.study_id == (scheduled and scheduled.id)) | (runs.c.state == State.OPEN)
    if twin := connection.scalar(select(runs.c.id).outerjoin(study_runs).where(*is_twin, in_series)):
        raise ConflictError(f"These results have been imported for that day already, as run {twin}.")


def _kinds(database: Database, study: Study, scheduled: ScheduledStudy | None) -> dict[str, Kind]:
    """What each measurement is in the study's other runs. Without a spider, only its last run can say."""
    if study.name != OUTSIDE and study.measurements:
        return {each.key: KINDS[each.type] for each in study.measurements if each.type in KINDS}
    study_id = scheduled.id if scheduled else None
    last = page_of_runs(database, study_id=study_id, spider=study.name, state=State.DONE, limit=1).items
    statistics = summarize(database, last[0].run).statistics if last else {}
    return {key: each.kind for key, each in statistics.items() if each.has_figures}


def _fit_figure(output: Output, key: str, kind: Kind) -> None:
    figure = output.stats.get(key)
    if figure is None:
        return
    if kind == "number" and isinstance(figure, int | float):  # or one below 1 would be read as a share
        output.stats[key] = {"mean": figure}
    elif kind == "share" and not (isinstance(figure, int | float) and 0 <= figure <= 1):
        raise PrivobsError(
            f"{key} is a share in this study, but `stats` gives {str(figure)[:40]}. "
            "Write one number from 0 to 1, such as 0.445 for 44.5%."
        )


def _fit_sites(output: Output, key: str, kind: Kind) -> None:
    """Sites may have counts where `stats` says what share they make, as the original studies' do."""
    sites = [values for values in (output.doms or {}).values() if values.get(key) is not None]
    given = [value.lower() if isinstance(value := values[key], str) else value for values in sites]
    if kind == "share" and all(value in ANSWERS for value in given):
        for values, value in zip(sites, given, strict=True):
            values[key] = ANSWERS[value]
    elif kind == "share" and output.stats.get(key) is None:
        odd = next(value for value in given if value not in ANSWERS)
        raise PrivobsError(
            f"{key} is yes or no in this study, but a site in `doms` has {str(odd)[:40]}. "
            "Write true or false, or give the share in `stats`."
        )
    elif kind == "number" and given and all(isinstance(value, bool | str) for value in given):
        raise PrivobsError(f"{key} is a number in this study, but a site in `doms` has {str(given[0])[:40]}.")


def _scheduled(database: Database, study: int | str) -> ScheduledStudy | None:
    try:
        return find_scheduled_study(database, study)
    except NotFoundError:
        if isinstance(study, int):
            raise
        return None


def _declaration(name: str) -> Study:
    if not name.strip() or not name.isprintable():
        raise PrivobsError("Name the study that the results belong to.")
    return known_study(name) or Study(name, f"Imported results of {name}", ())


def _sites(output: Output) -> list[Site]:
    names: dict[str, str] = {}
    for name in output.doms or {}:
        try:
            domain = clean_domain(name)
        except InvalidDomainError as error:
            raise PrivobsError(f"In `doms`: {error} Correct or remove it.") from None
        if names.setdefault(domain, name) != name:
            raise PrivobsError(f"`doms` has {domain} twice, as {names[domain]!r} and {name!r}. Remove one.")
    return [Site(domain) for domain in names]
