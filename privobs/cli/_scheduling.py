"""What the commands for schedules and nodes share."""

import logging
import signal
from collections.abc import Iterable, Sequence
from datetime import datetime

from rich.console import Console
from rich.table import Column, Table

from privobs.config import Config
from privobs.store.database import Database

console = Console(markup=False, highlight=False, emoji=False)


def open_database() -> Database:
    return Database(Config.load())


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(_cell(value) for value in row))
    console.print(table, width=None if console.is_terminal else 1_000)


def _cell(value: object) -> str:
    return f"{value:%Y-%m-%d %H:%M} UTC" if isinstance(value, datetime) else "" if value is None else str(value)


def log_until_stopped() -> None:
    """For a command that stays: it reports what it does, and takes SIGTERM as it takes Ctrl-C."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("privobs").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
