"""`privobs lists`"""

from typing import Annotated

import typer

from privobs.cli._panels import LISTS
from privobs.config import Config
from privobs.errors import PrivobsError

app = typer.Typer()
lists = typer.Typer(no_args_is_help=True)
app.add_typer(lists, name="lists", help="The tracker lists and the cookie database.", rich_help_panel=LISTS)


@lists.command()
def update(
    names: Annotated[
        list[str] | None, typer.Argument(help="Without names: the default lists, and any other in use.")
    ] = None,
) -> None:
    """Download the newest versions. Older ones are kept, and a failed download changes nothing."""
    from privobs.tracking.list_cache import DEFAULT, URLS, ListCache, at_once, expand_names

    cache = ListCache(Config.load())
    before = {name: cache.current(name) for name in URLS}
    wanted = expand_names(",".join(names or [])) or [name for name in URLS if name in DEFAULT or before[name]]
    if unknown := [name for name in wanted if name not in URLS]:
        raise PrivobsError(f"There is no list {unknown[0]!r} to download. Choose from {', '.join(URLS)}.")
    failures = []
    for name, outcome in at_once(cache.update, wanted).items():
        if isinstance(outcome, PrivobsError):
            failures.append(f"{name}: {outcome}")
        else:
            print(f"{name}: {'unchanged at' if outcome == before[name] else 'now'} {outcome.version}")
    if failures:
        advice = "These lists stay as they were. Check the connection, or set PRIVOBS_PROXY, and try again."
        raise PrivobsError("\n".join([advice, *failures]))


@lists.command()
def show() -> None:
    """Show every list, and the versions of it that are kept."""
    from privobs.cli._terminal import print_table
    from privobs.tracking import companies
    from privobs.tracking.list_cache import DEFAULT, URLS, ListCache, version_of

    cache = ListCache(Config.load())
    domains = sum(len(company.domains) for company in companies.all_companies())
    rows = [("builtin", version_of(companies.source()), f"{domains:,}", "built in")]
    for name in URLS:
        if current := cache.current(name):
            rows.append((name, current.version, f"{current.count():,}", str(current.downloaded.date())))
        else:
            rows.append((name, "", "", "on first use" if name in DEFAULT else "when asked for"))
        older = (each for each in cache.versions(name) if each != current)
        rows += [("  older", each.version, "", str(each.downloaded.date())) for each in older]
    print_table(["List", "Version", "Entries", "Downloaded"], rows)
