"""One entry of a list of sites."""

from typing import NamedTuple


class Site(NamedTuple):
    """`domain` is a lower-case ASCII host, with its port if the list gave an unusual one."""

    domain: str
    rank: int | None = None
    country: str | None = None
