"""Reads a million sites with `SiteList` and with a plain loop, each in a process of its own."""

import csv
import os
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from privobs.sites.lists import SiteList

SITES = 1_000_000


def plain(path: Path) -> int:
    """Knows the format, and checks nothing."""
    with path.open() as file:
        return len({urlsplit(f"//{domain}").hostname: int(rank) for rank, domain in csv.reader(file)})


def site_list(path: Path) -> int:
    return sum(1 for _ in SiteList(path))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "top.csv")
        with path.open("w") as file:
            file.writelines(f"{rank},site-{rank}.com\n" for rank in range(1, SITES + 1))
        for read in (plain, site_list):
            if not (child := os.fork()):
                os._exit(read(path) != SITES)
            _, status, usage = os.wait4(child, 0)
            if status:
                sys.exit(f"{read.__name__} lost sites")
            print(f"{read.__name__}: {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
