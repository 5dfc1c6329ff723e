"""The studies that come with privobs."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from privobs import studies
from privobs.errors import NotFoundError
from privobs.studies.declaration import Study


@cache
def built_in_studies() -> dict[str, Study]:
    """Every declaration in this package, by name."""
    modules = (import_module(f"{studies.__name__}.{module.name}") for module in iter_modules(studies.__path__))
    return {value.name: value for module in modules for value in vars(module).values() if isinstance(value, Study)}


def find_study(name: str) -> Study:
    if name not in built_in_studies():
        raise NotFoundError(f"There is no study named {name!r}. The studies are: {', '.join(built_in_studies())}.")
    return built_in_studies()[name]
