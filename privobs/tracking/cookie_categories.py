"""What a cookie is for, in the four categories of the ICC UK Cookie Guide."""

import re
import tomllib
from collections import defaultdict
from enum import StrEnum
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple, Self

from privobs.config import Config
from privobs.net.names import host_and_parents, registrable_domain
from privobs.sites.tables import read_records
from privobs.tracking.companies import company_of
from privobs.tracking.list_cache import BUILTIN_COOKIES, COOKIE_COLUMNS, COOKIE_DATABASE, ListCache, version_of


class Category(StrEnum):
    NECESSARY = "strictly_necessary"
    PERFORMANCE = "performance"
    FUNCTIONALITY = "functionality"
    TARGETING = "targeting"
    UNCLASSIFIED = "unclassified"


TRACKING = (Category.PERFORMANCE, Category.TARGETING)

# The database files most necessary cookies under "Functional", so that category is no proof that consent was needed.
WILDCARD_MARKS = ("1", "1.0", "true")  # as spreadsheets save it
DATABASE_CATEGORIES = {
    "necessary": Category.NECESSARY,
    "security": Category.NECESSARY,
    "functional": Category.FUNCTIONALITY,
    "personalization": Category.FUNCTIONALITY,
    "analytics": Category.PERFORMANCE,
    "marketing": Category.TARGETING,
}
RECORDS_A_CHOICE = re.compile(
    r"opt[-_]?(?:in[-_])?out|consent|gdpr|tcstring|^ga-disable-|do[-_]?not[-_]?track", re.IGNORECASE
)
GUARDS_A_FORM = re.compile(r"[cx]srf|captcha", re.IGNORECASE)
STANDS_FOR_A_VISITOR = ("sessions", "carts")  # necessary, and still identifiers in a tracker's hands
DOMAIN = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}")
VENDORS_NAME = re.compile(r"_[\w.-]{3,}")
UNCOMMON_NAME = re.compile(r"(?=.*[\d_.-]).{6,}|[A-Z]{6,}")


class Entry(NamedTuple):
    """`sure` means that the name alone, on any site, is evidence enough to report tracking."""

    category: Category
    sure: bool
    group: str = ""  # its key in cookie_categories.toml


def purpose_of(host: str) -> Category:
    """What the built-in list knows a host for."""
    if company := company_of(host):
        for name in host_and_parents(host):
            if name in company.advertising + company.analytics:
                return Category.TARGETING if name in company.advertising else Category.PERFORMANCE
    return Category.UNCLASSIFIED


class CookieCategories:
    """Built-in knowledge first, then the Open Cookie Database, then what the cookie's domain is known for."""

    def __init__(self, database: Path | None = None) -> None:
        source = files(__package__).joinpath("cookie_categories.toml").read_bytes()
        self.versions = {BUILTIN_COOKIES: version_of(source)}
        # Name, or prefix and `*` -> registrable domain, or "" for any -> entry
        self._builtin: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
        self._database: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
        for category, groups in tomllib.loads(source.decode()).items():
            for group, words in groups.items():
                for name, _, domain in (word.partition("@") for word in words.split()):
                    self._builtin[name][domain] = Entry(Category(category), sure=True, group=group)
        if database:
            self._read(database)
            self.versions[COOKIE_DATABASE] = version_of(database.read_bytes())

    @classmethod
    def load(cls, config: Config) -> Self:
        """Blocks while the database is downloaded for the first time, and does without it if it cannot be had."""
        return cls(*(cached.path for cached in ListCache(config).available([COOKIE_DATABASE])))

    def _read(self, database: Path) -> None:
        """A name that any developer might choose (`id`, `sp`) counts only on its vendor's domains."""
        for _, row in read_records(database, COOKIE_COLUMNS):
            label, name, where, wildcard = (row[column] for column in COOKIE_COLUMNS)
            if not name or not (category := DATABASE_CATEGORIES.get(label.lower())):
                continue
            domains = [registrable_domain(domain) for domain in DOMAIN.findall(where.lower())]
            first_party = not domains or "1st" in where
            vendors = bool(VENDORS_NAME.fullmatch(name))
            if (first_party and (vendors or UNCOMMON_NAME.fullmatch(name))) or (vendors and len(name) > 5):
                domains.append("")
            is_prefix = wildcard.lower() in WILDCARD_MARKS
            doubtful = "test" in name.lower() or (is_prefix and len(name) <= 5)
            entry = Entry(category, sure=vendors and first_party and not doubtful)
            for domain in domains:
                self._database[f"{name}*" if is_prefix else name].setdefault(domain, entry)

    def _find(self, name: str, domain: str) -> Entry | None:
        if RECORDS_A_CHOICE.search(name) or GUARDS_A_FORM.search(name):
            return Entry(Category.NECESSARY, sure=True)
        keys = [name, *(f"{name[:length]}*" for length in range(min(len(name), 64), 0, -1))]
        for known in (self._builtin, self._database):
            for key in filter(known.__contains__, keys):
                if entry := known[key].get(registrable_domain(domain)) or known[key].get(""):
                    return entry
        return None

    def category(self, name: str, domain: str) -> Category:
        return entry.category if (entry := self._find(name, domain)) else purpose_of(domain)

    def is_harmless(self, name: str, domain: str) -> bool:
        """Whether a cookie or an entry of storage records a choice, fends off bots or forgery, or balances load."""
        entry = self._find(name, domain)
        return entry is not None and entry.category is Category.NECESSARY and entry.group not in STANDS_FOR_A_VISITOR

    def is_tracking(self, name: str) -> bool:
        """Whether a first-party cookie of this name is an analytics or advertising cookie, like `_ga` and `_fbp`."""
        entry = self._find(name, "")
        return entry is not None and entry.sure and entry.category in TRACKING
