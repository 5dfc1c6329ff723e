"""What a run came to, for the terminal."""

from rich.console import Console
from rich.table import Column, Table

from privobs.observatory.statistics.runs import summarize
from privobs.store.database import Database
from privobs.store.runs import Run


def print_summary(database: Database, run: Run) -> None:
    summary, console = summarize(database, run), Console(markup=False, highlight=False)
    statuses = Table("Landing page", Column("Sites", justify="right"), box=None)
    for status, count in summary.statuses.items():
        statuses.add_row(status, f"{count:,}")
    figures = Table(
        "Measurement", "Of the sites measured (95% interval)", Column("Not measured", justify="right"), box=None
    )
    for key, statistic in summary.statistics.items():
        if statistic.measured:
            figures.add_row(key, str(statistic), f"{statistic.unmeasured:,}")
    console.print(f"Run {run.id} ({run.study.name}): {summary.sites:,} of {run.size:,} sites\n", statuses)
    console.print("", figures if figures.row_count else "Nothing could be measured.")
    print(f"\nThe results are in {database}")
