"""The statistics of stored runs, which are computed once and kept."""

import re
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import isclose
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy.exc import DBAPIError

from privobs.findings.statistics.circumstances import LISTS, ListsInUse
from privobs.findings.statistics.estimates import Statistic
from privobs.findings.statistics.summary import COMMON_KEYS, Summary, counted, keys_of, summarize_items
from privobs.store.database import Database
from privobs.store.results import count_results
from privobs.store.runs import Run, State
from privobs.store.summaries import WHOLE, Kept, keep_summary, kept_summaries, reported, unordered_items

QUICK_SITES = 2000
RECENT_SHARE = 0.9

SUMMARY = TypeAdapter(Summary)


def summarize(database: Database, run: Run, *, exact: bool = True) -> Summary:
    """Unless `exact`, a large run that is still going gives its kept summary, which `precomputing` renews.

    `Summary.sites` says how many results it covers.
    """
    return summarize_all(database, [run], exact=exact)[0]


def summarize_all(database: Database, runs: Sequence[Run], *, exact: bool = True) -> list[Summary]:
    ids = [run.id for run in runs]
    kept, stats = kept_summaries(database, ids, WHOLE), reported(database, ids)
    computed = ((run.id, _summary(database, run, kept.get(run.id), exact)) for run in runs)
    return [with_reported(summary, stats[id_]) if stats.get(id_) else summary for id_, summary in computed]


def _summary(database: Database, run: Run, kept: Kept | None, exact: bool) -> Summary:
    may_lag = kept and not exact and run.state is State.OPEN and kept.sites >= QUICK_SITES
    if kept and (may_lag or kept.sites == run.size or kept.sites == count_results(database, run.id)):
        return SUMMARY.validate_json(kept.summary)
    summary, _ = compute(database, run)
    if run.state is not State.OPEN or summary.sites >= QUICK_SITES:
        keep(database, run, WHOLE, summary)
    return summary


def compute(database: Database, run: Run, panel: Container[str] = ()) -> tuple[Summary, Summary]:
    """Of all its sites, and of those in `panel`."""
    keys, lists = [*COMMON_KEYS, *keys_of(counted(run.study)), LISTS], ListsInUse(run)
    whole, of_panel = summarize_items(run.study, map(lists.count, unordered_items(database, run.id, keys)), panel)
    return replace(whole, caveats=tuple(lists.caveats())), of_panel


def is_behind(database: Database, run: Run) -> bool:
    """A going run's summary is renewed each time it has grown by a tenth, which bounds the work for all renewals."""
    kept, sites = kept_summaries(database, [run.id], WHOLE).get(run.id), count_results(database, run.id)
    if run.state is State.OPEN:
        return sites >= QUICK_SITES and (not kept or kept.sites < RECENT_SHARE * sites)
    return not kept or kept.sites != sites


def keep(database: Database, run: Run, scope: str, summary: Summary) -> None:
    with suppress(DBAPIError):  # only a cache: the database may be read-only or full, or the run deleted
        keep_summary(database, run.id, scope, Kept(summary.sites, SUMMARY.dump_json(summary).decode()))


# What an output.txt may call the figures for its own run. The thesis leaves the names open.
REPORTED_NAMES = {"value": "mean|avg|average", "median": "median|.*50.*", "q1": "q1|.*25.*", "q3": "q3|.*75.*"}


def with_reported(summary: Summary, stats: Mapping[str, Any]) -> Summary:
    """A reported figure stands where the sites' values give another or none, since only its author knows their meaning.

    The thesis's own example has counts for sites, "None" for no violation, and shares in `stats`.
    """
    given = (_statistic(key, figures) for key, figures in stats.items())
    own = {each.key: each for each in given if each and not _agrees(each, summary.statistics.get(each.key))}
    by = {
        dimension: [
            replace(group, statistics={key: each for key, each in group.statistics.items() if key not in own})
            for group in groups
        ]
        for dimension, groups in summary.by.items()
    }
    return replace(summary, statistics=summary.statistics | own, by=by)


def _statistic(key: str, figures: Any) -> Statistic | None:
    if isinstance(figures, int | float):
        return Statistic(key, "share" if 0 <= figures <= 1 else "number", 0, 0, float(figures), is_reported=True)
    if not isinstance(figures, dict):
        return None
    named: dict[str, Any] = {
        name: float(figure)
        for name, pattern in REPORTED_NAMES.items()
        for written, figure in figures.items()
        if re.fullmatch(pattern, written.lower()) and isinstance(figure, int | float)
    }
    return Statistic(key, "number", 0, 0, is_reported=True, **named) if named else None


def _agrees(given: Statistic, computed: Statistic | None) -> bool:
    if computed is None or computed.value is None or given.value is None:
        return False
    return isclose(given.value, computed.value, abs_tol=0.0005)
