"""Printing text that came from crawled pages."""

import re
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: object) -> str:
    """A terminal would take escape sequences for commands."""
    return CONTROL.sub("\ufffd", str(text))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(harmless, row))
    width = None if sys.stdout.isatty() else 10_000  # one line a row for whatever reads a pipe
    Console(markup=False, highlight=False, emoji=False, width=width).print(table)
