"""`privobs export`."""

import sys
from typing import Annotated

import typer

app = typer.Typer()


@app.command(rich_help_panel="Read results")
def export(
    output: Annotated[
        str,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE|FOLDER/",
            help="A .jsonl, .json, .csv, .parquet or .txt (output.txt) file, or a folder for each site's evidence.",
        ),
    ],
    reference: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or `latest`.")] = "latest",
    mask: Annotated[bool, typer.Option("--mask", help="Hide e-mail addresses and phone numbers.")] = False,
) -> None:
    """Write a run's results to a file, or its stored pages to a folder, with a data dictionary."""
    from privobs.config import Config
    from privobs.observatory.exports.targets import export_run
    from privobs.store.database import Database
    from privobs.store.results import count_results
    from privobs.store.runs import find_run

    database = Database(Config.load())
    run = find_run(database, reference)
    sites = count_results(database, run.id)
    export_run(database, run, output, mask=mask)
    print(f"Wrote {sites:,} of run {run.id}'s {run.size:,} sites to {output}.", file=sys.stderr)
