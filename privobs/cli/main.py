"""The entry point. Each other module of this package adds its commands through a Typer named `app`.

Commands import what they need when they run, so that `--help` stays quick. Modules named `_...` hold such parts.
"""

import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from privobs import __version__, cli
from privobs.errors import PrivobsError


def show_version(wanted: bool) -> None:
    if wanted:
        print(f"privobs {__version__}")
        raise typer.Exit


def options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=show_version)] = False,
) -> None:
    """Find websites' privacy policies and terms, and check what they do with cookies and trackers."""


def build() -> typer.Typer:
    root = typer.Typer(callback=options, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    for module in iter_modules(cli.__path__):
        if module.name != "main" and not module.name.startswith("_"):
            root.add_typer(import_module(f"{cli.__name__}.{module.name}").app)
    return root


def main() -> None:
    try:
        build()(prog_name="privobs")
    except PrivobsError as error:
        sys.exit(f"privobs: {error}")
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"privobs: {error.filename}: {error.strerror}.")
