"""What commands share: the panels of `--help`, their arguments, and opening the run or site that one names.

SQLAlchemy is imported only once a command runs.
"""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from privobs.config import Config
from privobs.errors import NotFoundError

PANELS = CRAWL, READ, SCHEDULE, LISTS, SET_UP = (
    "Crawl",
    "Read results",
    "Run on a schedule",
    "Lists and documents",
    "Set up and check",
)


RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, `latest`, or a study for its latest.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
TableFormat = Literal["text", "csv", "markdown", "latex"]
FormatOption = Annotated[TableFormat, typer.Option(help="How to write the table.")]
KeysOption = Annotated[
    list[str] | None, typer.Option("--measurement", "-m", help="Only this one, or any other field. May be repeated.")
]
WhereOption = Annotated[
    list[str] | None,
    typer.Option("--where", help="Only sites with, say, lang=de,fr or 'rank<=1000' or verdict!=null. May be repeated."),
]
MaskOption = Annotated[bool, typer.Option("--mask", help="Hide e-mail addresses and phone numbers.")]


if TYPE_CHECKING:
    from privobs.store.database import Database
    from privobs.store.runs import Run


def open_database() -> "Database":
    from privobs.store.database import Database

    return Database(Config.load(), lazily=True)


def open_run(reference: str) -> tuple["Database", "Run"]:
    from privobs.store.runs import find_run

    return (database := open_database()), find_run(database, reference)


def visited_site(database: "Database", entry: str) -> str:
    """The name under which a site's results are kept, though it was typed as a URL, or with or without `www.`."""
    from privobs.net.names import clean_domain
    from privobs.store.lookup import visited_name

    if name := visited_name(database, domain := clean_domain(entry)):
        return name
    raise NotFoundError(f"{database} has no result for {domain}. Check the name, or crawl it with `privobs crawl`.")


def may_name_a_run(subject: str) -> bool:
    """For a command that takes a run or a path. An ending or a slash makes it a path."""
    return "." not in subject and "/" not in subject
