"""The statistics of stored runs."""

from privobs.observatory.statistics.summary import Summary, summarize_items
from privobs.store.database import Database
from privobs.store.results import run_results
from privobs.store.runs import Run


def summarize(database: Database, run: Run) -> Summary:
    return summarize_items(run.study, (stored.item for stored in run_results(database, run.id)))
