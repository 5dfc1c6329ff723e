"""`privobs domains`"""

import csv
import sys
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def domains(
    source: Annotated[str, typer.Argument(metavar="FILE", help="A file of sites, or sites separated by commas.")],
    details: Annotated[bool, typer.Option("--csv", help="Print CSV with each site's rank and country.")] = False,
) -> None:
    """Print a list of sites as a crawl would read it: cleaned, each site once, one a line."""
    from privobs.sites.lists import SiteList
    from privobs.sites.site import Site

    sites = SiteList(source, on_invalid=lambda entry: print(entry, file=sys.stderr))
    writer = csv.writer(sys.stdout, lineterminator="\n")
    count = 0
    for count, site in enumerate(sites, 1):
        if details and count == 1:
            writer.writerow(Site._fields)
        writer.writerow(site if details else site[:1])
    sys.stdout.flush()
    print(f"Sites: {count:,}. Duplicates: {sites.duplicates:,}. Problems: {sites.invalid:,}.", file=sys.stderr)
