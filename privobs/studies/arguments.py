"""Checking a study's arguments before anything is crawled."""

from collections.abc import Mapping

from privobs.errors import PrivobsError
from privobs.studies.declaration import Argument, Study


def checked_arguments(study: Study, given: Mapping[str, object]) -> dict[str, str]:
    """Every argument's value, defaults included. A misspelt one is refused, or it would silently change nothing."""
    values = {argument.name: argument.default for argument in study.arguments}
    for name in sorted(given.keys() - values.keys()):
        takes = f"It takes: {', '.join(values)}." if values else "It takes none."
        raise PrivobsError(f"The {study.name} study has no argument {name!r}. {takes}")
    values |= {name: str(value).strip() for name, value in given.items()}
    for argument in study.arguments:
        value = values[argument.name]
        if argument.several:
            values[argument.name] = _some_of(argument, value)
        elif argument.choices and value not in argument.choices:
            raise PrivobsError(f"{argument.name} must be one of {', '.join(argument.choices)}, not {value!r}.")
        if argument.default.isdecimal() and not value.isdecimal():
            raise PrivobsError(f"{argument.name} must be a whole number, not {value!r}.")
    return values


def _some_of(argument: Argument, value: str) -> str:
    """In the order of the choices."""
    named = set(value.lower().replace(",", " ").split())
    if not named or not named.issubset(argument.choices):
        choices = ", ".join(argument.choices)
        raise PrivobsError(f"{argument.name} must list some of {choices}, with commas between, not {value!r}.")
    return ",".join(choice for choice in argument.choices if choice in named)
