"""`privobs rejudge`."""

from typing import Annotated

import typer

from privobs.cli._database import open_database
from privobs.cli._panels import READ

app = typer.Typer()


@app.command(rich_help_panel=READ)
def rejudge(
    run: Annotated[str, typer.Argument(help="A run of cookies, leakyforms or omnicrawl: its id, or `latest`.")],
    lists: Annotated[
        str | None,
        typer.Option(help="Tracker lists and files, separated by commas. By default the run's, as cached now."),
    ] = None,
) -> None:
    """Judge a run's observations again with newer lists, as a new run. Nothing is crawled, and the old run stays."""
    from contextlib import closing

    from privobs.config import Config
    from privobs.errors import PrivobsError
    from privobs.store.derived import derive_run
    from privobs.store.runs import find_run
    from privobs.studies.rejudging import JUDGES
    from privobs.studies.result import Result
    from privobs.tracking.sent_cookies import Knowledge

    config, changed = Config.load(), 0

    def revise(result: Result) -> None:
        nonlocal changed
        judge = JUDGES[result.study.name]
        before = [result.fields.get(key) for key in judge.verdicts]
        judge.revise(result, knowledge)
        changed += [result.fields.get(key) for key in judge.verdicts] != before

    with closing(open_database()) as database:
        old = find_run(database, run)
        if old.study.name not in JUDGES:
            known = ", ".join(JUDGES)
            raise PrivobsError(f"Run {old.id} is of the {old.study.name} study. Only {known} runs can be judged again.")
        names = lists or old.arguments["lists"]
        knowledge = Knowledge.load(config, names)
        new = derive_run(database, old, revise, {"lists": names})
    print(f"Run {new.id} is run {old.id} judged again: {changed:,} of {new.size:,} verdicts changed.")
