"""`privobs domains`"""

import csv
import sys
from enum import StrEnum
from typing import Annotated

import typer

from privobs.cli._panels import LISTS

app = typer.Typer()


class Stratum(StrEnum):
    COUNTRY = "country"
    RANK = "rank"


@app.command(rich_help_panel=LISTS)
def domains(
    source: Annotated[str, typer.Argument(metavar="FILE", help="A file of sites, or sites separated by commas.")],
    details: Annotated[bool, typer.Option("--csv", help="Print CSV with each site's rank and country.")] = False,
    size: Annotated[int | None, typer.Option("--sample", min=1, help="Draw so many, from each stratum.")] = None,
    by: Annotated[list[Stratum] | None, typer.Option(help="Stratify the sample. May be repeated.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed draws the same sites.")] = 0,
) -> None:
    """Print a list of sites as a crawl would read it: cleaned, each site once, one a line. Or a sample of it."""
    from privobs.sites.domain_sets import CRUX_RANKS
    from privobs.sites.lists import SiteList
    from privobs.sites.sampling import sample
    from privobs.sites.site import Site

    if (by or seed) and not size:
        raise typer.BadParameter("--by and --seed need --sample.")
    sites = SiteList(source, on_invalid=lambda entry: print(entry, file=sys.stderr))
    chosen = sample(sites.entries, size, seed, by or (), CRUX_RANKS) if size else sites
    writer = csv.writer(sys.stdout, lineterminator="\n")
    count = 0
    for count, site in enumerate(chosen, 1):
        if details and count == 1:
            writer.writerow(Site._fields)
        writer.writerow(site if details else site[:1])
    sys.stdout.flush()
    duplicates = "" if size else f" Duplicates: {sites.duplicates:,}."
    print(f"Sites: {count:,}.{duplicates} Problems: {sites.invalid:,}.", file=sys.stderr)
