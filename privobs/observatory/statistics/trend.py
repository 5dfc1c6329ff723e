"""A study over time. A top list changes from run to run, so the sites that are in every run stand beside it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache

from sqlalchemy import func, select

from privobs.observatory.statistics.estimates import Statistic
from privobs.observatory.statistics.runs import QUICK_SITES, SUMMARY, keep, summarize
from privobs.observatory.statistics.summary import summarize_items
from privobs.store.database import Database
from privobs.store.runs import Run, State, run_from_row
from privobs.store.schema.core import runs
from privobs.store.schema.observatory import study_runs
from privobs.store.summaries import kept_summary, sites_in_all, unordered_items

MOST_RUNS = 24
FINISHED = (
    select(runs).outerjoin_from(runs, study_runs).where(runs.c.state == State.DONE, runs.c.derived_from.is_(None))
)


@dataclass(frozen=True)
class Point:
    """`statistics` are of the run's own list, and `panel` of the sites that every run of the trend has."""

    run_id: int
    at: datetime
    sites: int
    statistics: dict[str, Statistic]
    panel: dict[str, Statistic] | None = None


@dataclass(frozen=True)
class Trend:
    """`panel_sites` is None if every run has the same list, or if the panel is still being computed."""

    points: list[Point]
    panel_sites: int | None = None


def series_of(database: Database, run: Run) -> list[Run]:
    """The finished runs to compare this one with, up to and including it, oldest first.

    They are those of its scheduled study, or for a run by hand, those by hand with the same study and arguments.
    A run computed from another measures no other moment, so it has no series.
    """
    if run.derived_from:
        return [run]
    earlier = FINISHED.where(runs.c.created_at <= run.created_at, runs.c.id != run.id)
    with database.read() as connection:
        study_id = connection.scalar(select(study_runs.c.study_id).where(study_runs.c.run_id == run.id))
        earlier = earlier.where(study_runs.c.study_id == study_id)
        if study_id is None:
            earlier = earlier.where(runs.c.study == run.study.name)
        rows = connection.execute(earlier.order_by(runs.c.created_at.desc(), runs.c.id.desc())).all()
    alike = [row for row in rows if study_id or row.arguments == run.arguments][:MOST_RUNS]
    series = [*map(run_from_row, reversed(alike)), *[run] * (run.state is State.DONE)]
    return series[-MOST_RUNS:]


def latest_runs(database: Database) -> list[int]:
    """The run that each series ends with."""
    series = (study_runs.c.study_id, runs.c.study)
    place = func.row_number().over(partition_by=series, order_by=(runs.c.created_at.desc(), runs.c.id.desc()))
    placed = FINISHED.with_only_columns(runs.c.id, place.label("place")).subquery()
    with database.read() as connection:
        return list(connection.scalars(select(placed.c.id).where(placed.c.place == 1)))


def _panel_scope(series: Sequence[Run]) -> str | None:
    """Names the panel by the lists that it is common to. None if there is only one."""
    lists = sorted({run.checksum for run in series if run.size})
    return hashlib.sha256(" ".join(lists).encode()).hexdigest() if len(lists) > 1 else None


def lacks_panel(database: Database, series: Sequence[Run]) -> bool:
    scope = _panel_scope(series)
    return scope is not None and not all(kept_summary(database, run.id, scope) for run in series)


def trend(database: Database, series: Sequence[Run], *, exact: bool = True) -> Trend:
    """Unless `exact`, a large panel is left out until `upkeep` has computed it."""
    summaries = [summarize(database, run) for run in series]
    points = [
        Point(run.id, run.created_at, summary.sites, summary.statistics)
        for run, summary in zip(series, summaries, strict=True)
    ]
    scope, is_quick = _panel_scope(series), sum(point.sites for point in points) < 5 * QUICK_SITES
    if not scope or (not exact and not is_quick and lacks_panel(database, series)):
        return Trend(points)
    lists = {run.checksum: run.id for run in series if run.size}
    panel = cache(lambda: sites_in_all(database, list(lists.values())))
    panels = []
    for run in series:
        if kept := kept_summary(database, run.id, scope):
            panels.append(SUMMARY.validate_json(kept.summary))
        else:
            members = panel()
            items = (item for item in unordered_items(database, run.id) if item["domain"] in members)
            panels.append(summarize_items(run.study, items, dimensions=()))
            keep(database, run, scope, panels[-1])
    return Trend(
        [replace(point, panel=_comparable(point, each.statistics)) for point, each in zip(points, panels, strict=True)],
        max(each.sites for each in panels),
    )


def _comparable(point: Point, panel: dict[str, Statistic]) -> dict[str, Statistic]:
    return {key: statistic for key, statistic in panel.items() if not point.statistics[key].is_reported}
