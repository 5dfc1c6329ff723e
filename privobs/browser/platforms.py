"""The consent platforms that privobs has rules for. platforms.toml holds them."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from urllib.parse import unquote

from privobs.browser.observations import Cookie


@dataclass(frozen=True)
class Platform:
    """`controls` maps roles to selectors, of which the first that matches counts."""

    name: str
    container: str
    controls: dict[str, str]
    cookie: str | None = None
    granted: str = ""
    denied: str = ""

    def grants(self, jar: Iterable[Cookie]) -> bool | None:
        """Whether the platform's own cookie allows anything optional. None if it does not say."""
        values = [unquote(cookie.value) for cookie in jar if cookie.name == self.cookie]
        if any(re.search(self.granted, value) for value in values):
            return True
        return False if any(re.search(self.denied, value) for value in values) else None


@cache
def known_platforms() -> dict[str, Platform]:
    platforms = {}
    for name, rules in tomllib.loads(files("privobs.browser").joinpath("platforms.toml").read_text("utf-8")).items():
        stored = {key: rules.pop(key) for key in ("cookie", "granted", "denied") if key in rules}
        platforms[name] = Platform(name, rules.pop("container"), rules, **stored)
    return platforms
