"""The statistics of stored runs, which are computed once and kept."""

from contextlib import suppress

from pydantic import TypeAdapter
from sqlalchemy.exc import DBAPIError

from privobs.observatory.statistics.reported import with_reported
from privobs.observatory.statistics.summary import Summary, summarize_items
from privobs.store.database import Database
from privobs.store.results import count_results
from privobs.store.runs import Run, State
from privobs.store.summaries import WHOLE, Kept, keep_summary, kept_summary, reported, unordered_items

QUICK_SITES = 2000
RECENT_SHARE = 0.9

SUMMARY = TypeAdapter(Summary)


def summarize(database: Database, run: Run, *, exact: bool = True) -> Summary:
    """Unless `exact`, a large run that is still going gives its kept summary, which `upkeep` renews.

    `Summary.sites` says how many results it covers.
    """
    kept = kept_summary(database, run.id, WHOLE)
    may_lag = kept and not exact and run.state is State.OPEN and kept.sites >= QUICK_SITES
    if kept and (may_lag or kept.sites == run.size or kept.sites == count_results(database, run.id)):
        summary = SUMMARY.validate_json(kept.summary)
    else:
        summary, _ = summarize_items(run.study, unordered_items(database, run.id))
        if run.state is not State.OPEN or summary.sites >= QUICK_SITES:
            keep(database, run, WHOLE, summary)
    stats = reported(database, run.id)
    return with_reported(summary, stats) if stats else summary


def is_behind(database: Database, run: Run) -> bool:
    """A going run's summary is renewed each time it has grown by a tenth, which bounds the work for all renewals."""
    kept, sites = kept_summary(database, run.id, WHOLE), count_results(database, run.id)
    if run.state is State.OPEN:
        return sites >= QUICK_SITES and (not kept or kept.sites < RECENT_SHARE * sites)
    return not kept or kept.sites != sites


def keep(database: Database, run: Run, scope: str, summary: Summary) -> None:
    with suppress(DBAPIError):  # only a cache: the database may be read-only or full, or the run deleted
        keep_summary(database, run.id, scope, Kept(summary.sites, SUMMARY.dump_json(summary).decode()))
