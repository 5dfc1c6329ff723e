"""What the commands for schedules and nodes share."""

import logging
import signal
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime

from rich.console import Console
from rich.table import Column, Table

from privobs.config import Config
from privobs.store.database import Database


def open_database() -> Database:
    return Database(Config.load())


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(_cell(value) for value in row))
    Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 1_000).print(table)


def _cell(value: object) -> str:
    return f"{value:%Y-%m-%d %H:%M} UTC" if isinstance(value, datetime) else "" if value is None else str(value)


def log_until_stopped() -> None:
    """For a command that stays: it reports what it does, and takes SIGTERM as it takes Ctrl-C."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("privobs").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
