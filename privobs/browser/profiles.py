"""Which browser a tab opens in."""

from dataclasses import dataclass, field

from privobs.browser.launch import NO_BROWSER, Engine, find_browser
from privobs.config import Config
from privobs.errors import PrivobsError


@dataclass(frozen=True)
class Profile:
    """`mobile` emulates a phone in Chromium. `proxy` takes the place of PRIVOBS_PROXY, behind the address guard."""

    name: str
    executable: str
    engine: Engine = "chromium"
    mobile: bool = False
    proxy: str | None = field(default=None, repr=False)
    checks_certificates: bool = False  # for a study that types a password


def default_profile(config: Config) -> Profile:
    if not (executable := find_browser(config)):
        raise PrivobsError(NO_BROWSER)
    return Profile("chromium", executable)
