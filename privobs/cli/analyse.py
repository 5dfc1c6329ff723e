"""`privobs analyse`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from privobs.cli._arguments import READ, JsonOption, may_name_a_run, open_run
from privobs.cli._terminal import harmless, print_json
from privobs.cli.documents import for_each_page, shown
from privobs.policies.disclosures.items import ITEMS

if TYPE_CHECKING:
    from privobs.pages.page import Page

app = typer.Typer()

ANSWERS = {True: "yes", False: "no", None: "?"}


@app.command(rich_help_panel=READ)
def analyse(
    subjects: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RUN|PATH...]", help="A policies run, by default the latest; or files or folders."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Tell which items of GDPR Article 13 each privacy policy discloses, with the sentence that shows it."""
    first, *others = subjects or ["latest"]
    if not subjects or (not others and _is_run(first)):
        _analyse_run(first, as_json)
    else:
        _analyse_files(list(map(Path, subjects)), as_json)


def _is_run(subject: str) -> bool:
    """`privobs analyse 2024` and `privobs analyse policies` mean a folder of that name, if there is one."""
    return may_name_a_run(subject) and not Path(subject).exists()


def _analyse_run(reference: str, as_json: bool) -> None:
    from privobs.cli._crawling import print_summary
    from privobs.findings.analysing import analyse_run
    from privobs.store.results import run_results

    database, old = open_run("policies" if reference.lower() == "latest" else reference)
    new = analyse_run(database, old)
    if as_json:
        print_json(stored.item for stored in run_results(database, new.id))
    else:
        print(f"Run {new.id} has what the privacy policies of run {old.id} disclose.")
        print_summary(database, new)


def _analyse_files(paths: list[Path], as_json: bool) -> None:
    from privobs.pages.saved import saved_files
    from privobs.policies.disclosures.analysis import analyse_page

    def report(file: Path, page: "Page") -> None:
        found = analyse_page(page)
        if as_json:
            print_json([{"file": str(file), **found.fields()}])
            return
        print(f"{shown(file)}: {found.lang or '--'}, {found.words:,} words, dated {found.stated_date or 'nowhere'}")
        for item in ITEMS:
            quote = " ".join(found.quotes.get(item, "").split())
            print(harmless(f"  {item:<19} {ANSWERS[found.items[item]]:<3} {quote}").rstrip())
        print(f"  {found.reason}, so nothing is called omitted.\n" if found.reason else "")

    for_each_page([file for file, _ in saved_files(paths)], report)
