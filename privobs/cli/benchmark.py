"""`privobs benchmark`."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from privobs import benchmarks
from privobs.cli._panels import SET_UP
from privobs.errors import PrivobsError

app = typer.Typer()

NAMES = [module.name for module in iter_modules(benchmarks.__path__) if not module.name.startswith("_")]


@app.command(rich_help_panel=SET_UP)
def benchmark(
    name: Annotated[str, typer.Argument(help=f"One of: {', '.join(NAMES)}.")],
    sites: Annotated[int | None, typer.Option(min=1, help="How many sites; each benchmark has its default.")] = None,
) -> None:
    """Measure speed and memory on a generated web or database, and print the figures as JSON."""
    import json

    if name not in NAMES:
        raise PrivobsError(f"There is no benchmark named {name!r}. The benchmarks are: {', '.join(NAMES)}.")
    module = import_module(f"{benchmarks.__name__}.{name}")
    print(json.dumps(module.measure(sites or module.SITES), indent=2))
