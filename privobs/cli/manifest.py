"""`privobs manifest`."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command(rich_help_panel="Read results")
def manifest(
    run: Annotated[str, typer.Argument(help="An id, or `latest`.")] = "latest",
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole manifest as JSON.")] = False,
) -> None:
    """Show what a run was made with, against 18 criteria for a reproducible measurement."""
    from privobs.cli._scheduling import open_database
    from privobs.observatory.manifest import run_manifest
    from privobs.store.runs import find_run

    database = open_database()
    found = run_manifest(database, find_run(database, run))
    if as_json:
        print(found.model_dump_json(indent=2))
        return
    nodes = f", on {', '.join(found.nodes)}" if found.nodes else ""
    print(f"Run {found.run} of {found.study}, begun {found.created_at:%Y-%m-%d %H:%M} UTC{nodes}: {found.state}.")
    if found.health.warning:
        print(found.health.warning)
    for criterion in found.criteria:
        print(f"\n{criterion.id:4}{criterion.title} ({criterion.status})")
        for text in filter(None, (criterion.answer, criterion.author)):
            print(f"    {text}")
