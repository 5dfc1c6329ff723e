"""Refusing settings that would do nothing, or fail only once the crawl is under way."""

import math
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from privobs import settings as defaults
from privobs.config import Config, flag
from privobs.errors import PrivobsError

KNOWN = {name for name in vars(defaults) if name.isupper()} | {
    f"PRIVOBS_{each.name.upper()}" for each in fields(Config)
}
SWITCHES = ("PRIVOBS_PLATFORM_RULES", "ROBOTSTXT_OBEY")
LEAST: dict[str, float] = {  # a whole number here asks for one
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "DOWNLOAD_DELAY": 0.0,
    "DOWNLOAD_MAXSIZE": 0,
    "DOWNLOAD_TIMEOUT": 0.001,
    "PRIVOBS_LEASE_SECONDS": 0.001,
    "PRIVOBS_OUTAGE_SECONDS": 0.0,
    "PRIVOBS_OUTAGE_SITES": 0,
    "PRIVOBS_RENDER_SECONDS": 0.001,
    "PRIVOBS_RENDERS_AT_ONCE": 1,
    "PRIVOBS_SITE_SECONDS": 0.001,
    "PRIVOBS_SITES_A_JOB": 0,
    "PRIVOBS_SITES_AT_ONCE": 1,
    "REDIRECT_MAX_TIMES": 0,
}
ALIKE = 0.9


def check_settings(settings: BaseSettings) -> None:
    """Also spells `no`, `off` and the like as Scrapy reads them. A study may have settings of its own, by any name
    that is not nearly one of ours.
    """
    for name in map(str, settings):
        is_unknown = was_typed(settings, name) and name not in KNOWN and not hasattr(default_settings, name)
        for meant in get_close_matches(name.upper(), KNOWN, 1, ALIKE) if is_unknown else ():
            raise PrivobsError(f"There is no setting {name}. Did you mean {meant}?")
    for name in SWITCHES:
        settings.set(name, settings[name] == "" or flag(name, settings[name]), settings.getpriority(name) or 0)
    for name, least in LEAST.items():
        if not _is_number(settings[name], least):
            kind = "a whole number" if isinstance(least, int) else "a number of seconds"
            raise PrivobsError(f"{name} must be {kind}, at least {least:g}, not {settings[name]!r}.")


def was_typed(settings: BaseSettings, name: Any) -> bool:
    return (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]


def _is_number(value: str, least: float) -> bool:
    try:
        return least <= type(least)(value) < math.inf
    except (TypeError, ValueError):
        return False
