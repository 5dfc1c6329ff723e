"""The operator's choices that every part needs: where data is kept, and how the web is reached."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from privobs.errors import PrivobsError

YES, NO = {"1", "true", "yes", "on"}, {"", "0", "false", "no", "off"}


def flag(name: str, value: object) -> bool:
    """A switch as people type it. Anything unclear is refused, since a typo must not lift a guard."""
    word = str(value).strip().lower()
    if word not in YES | NO:
        raise PrivobsError(f"{name} must be 1 or 0, not {value!r}.")
    return word in YES


@dataclass(frozen=True)
class Config:
    """Each field is the setting `PRIVOBS_<NAME>`; docs/settings.md describes them."""

    data_dir: Path = Path("privobs-data")
    database_url: str | None = field(default=None, repr=False)
    proxy: str | None = field(default=None, repr=False)
    browser: str | None = None
    allow_private_addresses: bool = False
    allowed_addresses: str = ""
    connect_to: str | None = None

    @classmethod
    def load(cls, settings: Mapping[str, Any] | None = None) -> Self:
        """Reads the environment, over which `settings` (Scrapy's) win."""

        def read(name: str) -> str:
            value = settings.get(name) if settings else None
            return str(os.environ.get(name, "") if value is None else value).strip()

        return cls(
            data_dir=Path(read("PRIVOBS_DATA_DIR") or cls.data_dir).expanduser().absolute(),
            database_url=read("PRIVOBS_DATABASE_URL") or None,
            proxy=read("PRIVOBS_PROXY") or None,
            browser=read("PRIVOBS_BROWSER") or None,
            allow_private_addresses=flag("PRIVOBS_ALLOW_PRIVATE_ADDRESSES", read("PRIVOBS_ALLOW_PRIVATE_ADDRESSES")),
            allowed_addresses=read("PRIVOBS_ALLOWED_ADDRESSES"),
            connect_to=read("PRIVOBS_CONNECT_TO") or None,
        )

    def environment(self) -> dict[str, str]:
        """This configuration for a child process, where a command line would show its passwords to everyone."""
        return {f"PRIVOBS_{name.upper()}": str(value or "") for name, value in asdict(self).items()}
