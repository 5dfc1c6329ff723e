"""Published tracker and cookie lists, downloaded once and kept in every version.

Adblock Plus filters, hosts files and lists of domains are read as one kind of rule.
"""

import hashlib
import logging
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from privobs.config import Config
from privobs.errors import PrivobsError
from privobs.net.names import bare_host
from privobs.net.network import literal_address
from privobs.sites.entries import domain_in, without_comment
from privobs.sites.lists import InvalidEntry, OnInvalid, SiteList, log_invalid
from privobs.sites.tables import read_lines, read_records

FILTER_SYNTAX = ("[Adblock", "||", "@@", "! ")
HOSTS_LINE = re.compile(r"(?:0\.0\.0\.0|127\.0\.0\.1|::1?)\s+([^#]+)")
BARE_NAME = re.compile(r"(?:https?://)?(?:\*\.)?\w[\w.-]*\w/?", re.IGNORECASE)
COSMETIC = re.compile(r"#[@?$%]*#")
HOST_RULE = re.compile(r"(@@)?\|\|([\w.-]+)(?:\^\|?|/)(?:\$(.*))?")
THIRD_PARTY = {"third-party", "3p"}
EVERY_REQUEST = {"", "all", "important"}


@dataclass
class Rules:
    """`filters` judge requests. The sets hold only the hosts that a rule names whole, with their subdomains.

    A rule for one path, one resource type or some sites (`$domain=`) says nothing of the rest of its host.
    """

    filters: list[str] = field(default_factory=list)
    hosts: set[str] = field(default_factory=set)
    third_party_hosts: set[str] = field(default_factory=set)
    excepted_hosts: set[str] = field(default_factory=set)

    @classmethod
    def read(cls, path: Path, on_invalid: OnInvalid = log_invalid) -> Self:
        lines = [] if zipfile.is_zipfile(path) else [line.strip() for line in read_lines(path)]
        if any(line.startswith("[Adblock") for line in lines[:3]):
            filters = lines  # under the header, a bare `stats.js` is a pattern
        elif any(line.startswith(FILTER_SYNTAX) for line in lines):
            filters = [each for line in map(without_comment, lines) for each in _host_rules(line) or [line]]
        elif any(map(HOSTS_LINE.match, lines)):
            filters = list(_hosts_file_rules(path, lines, on_invalid))
        else:
            filters = [f"||{bare_host(site.domain)}^" for site in SiteList(path, on_invalid)]
        rules = cls()
        rules.add(filters)
        if not rules.filters:
            raise PrivobsError(f"{path} holds no rule. Write domains or Adblock Plus filters, one a line.")
        return rules

    def add(self, filters: Iterable[str]) -> None:
        for line in filters:
            if not line or line.startswith(("!", "#", "[")) or ("#" in line and COSMETIC.search(line)):
                continue
            self.filters.append(line)
            if rule := HOST_RULE.fullmatch(line.lower()):
                exception, host, written = rule.groups("")
                options = set(written.split(",")) - EVERY_REQUEST
                if options - THIRD_PARTY <= {"badfilter"}:
                    self._add_host(host, options, exception=bool(exception))

    def _add_host(self, host: str, options: set[str], *, exception: bool) -> None:
        hosts = self.excepted_hosts if exception else self.third_party_hosts if options & THIRD_PARTY else self.hosts
        if "badfilter" in options:
            hosts.discard(host)
        else:
            hosts.add(host)


def _hosts_file_rules(path: Path, lines: list[str], on_invalid: OnInvalid) -> Iterator[str]:
    for number, line in enumerate(map(without_comment, lines), 1):
        yield from (rules := _host_rules(line))
        if not rules and line and line[0] != "#" and not literal_address(line.split()[0]):
            on_invalid(InvalidEntry(str(path), number, f"{line[:80]!r} is left out, since it is not a host"))


def _host_rules(line: str) -> list[str]:
    """For a line of a hosts file or a bare name. People add either to whichever kind of list they began with."""
    names = entry[1].split() if (entry := HOSTS_LINE.match(line)) else [line]
    hosts = (domain_in(name) for name in names if BARE_NAME.fullmatch(name))
    return [f"||{host}^" for host in hosts if host and "." in host and not (entry and literal_address(host))]


logger = logging.getLogger(__name__)

MAX_BYTES = 30_000_000
MAX_SECONDS = 60
OLD = timedelta(days=30)

BUILTIN_COOKIES, COOKIE_DATABASE = "builtin-cookies", "open-cookie-database"
COOKIE_COLUMNS = ("category", "cookie_data_key_name", "domain", "wildcard_match")
JUSTDOMAINS = {
    f"justdomains-{name}": f"https://justdomains.github.io/blocklists/lists/{name}-justdomains.txt"
    for name in ("easylist", "easyprivacy", "adguarddns", "nocoin")
}
ADBLOCK_LISTS = {name: f"https://easylist.to/easylist/{name}.txt" for name in ("easyprivacy", "easylist")}
URLS = {
    **ADBLOCK_LISTS,
    COOKIE_DATABASE: "https://raw.githubusercontent.com/jkwakman/Open-Cookie-Database/master/open-cookie-database.csv",
    **JUSTDOMAINS,
}
DEFAULT = (*ADBLOCK_LISTS, COOKIE_DATABASE)


def expand_names(names: str) -> list[str]:
    """Splits at commas, and spells `justdomains` out as its four lists."""
    given = filter(None, map(str.strip, names.split(",")))
    return list(dict.fromkeys(each for name in given for each in (JUSTDOMAINS if name == "justdomains" else [name])))


def version_of(content: bytes) -> str:
    """The start of the SHA-256, after the list's own version if it states one."""
    stated = re.search(rb"^! Version: *(\d{1,20})\b", content[:1000], re.MULTILINE)
    digest = hashlib.sha256(content).hexdigest()[:12]
    return f"{stated[1].decode()}-{digest}" if stated else digest


@dataclass(frozen=True)
class CachedList:
    name: str
    path: Path

    @property
    def version(self) -> str:
        return self.path.stem

    @property
    def downloaded(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime, UTC)

    def count(self) -> int:
        """Raises `PrivobsError` if the file is not this kind of list, as an error page is not."""
        if self.name == COOKIE_DATABASE:
            return sum(1 for _ in read_records(self.path, COOKIE_COLUMNS))
        start = self.path.read_bytes()[:100].lstrip(b"\xef\xbb\xbf \r\n")
        if start.startswith((b"<", b"{")) or (self.name in ADBLOCK_LISTS and not start.startswith(b"[Adblock")):
            raise PrivobsError(f"{self.path} is not a filter list.")
        return len(Rules.read(self.path, on_invalid=lambda entry: None).filters)


class ListCache:
    """`lists/<name>/<version>.txt` in the data folder; the file `current` beside them names the one in use."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._folder = config.data_dir / "lists"

    def url(self, name: str) -> str:
        return os.environ.get(f"PRIVOBS_{name.upper().replace('-', '_')}_URL") or URLS[name]

    def versions(self, name: str) -> list[CachedList]:
        kept = [CachedList(name, path) for path in (self._folder / name).glob("*.txt")]
        return sorted(kept, key=lambda cached: cached.downloaded, reverse=True)

    def current(self, name: str) -> CachedList | None:
        pointer = self._folder / name / "current"
        return self._kept(name, pointer.read_text().strip()) if pointer.exists() else None

    def _kept(self, name: str, version: str) -> CachedList | None:
        return next((cached for cached in self.versions(name) if cached.version == version), None)

    def get(self, wanted: str) -> CachedList:
        """`easylist`, downloaded if this is its first use; or `easylist@VERSION`, which must have been kept."""
        name, _, version = wanted.partition("@")
        if version:
            if cached := self._kept(name, version):
                return cached
            raise PrivobsError(f"{wanted} is not in {self._folder}. `privobs lists show` names the versions there.")
        cached = self.current(name) or self.update(name)
        if datetime.now(UTC) - cached.downloaded > OLD:
            logger.warning("%s was downloaded on %s. Run `privobs lists update`.", name, cached.downloaded.date())
        return cached

    def available(self, names: Iterable[str]) -> list[CachedList]:
        """Those that can be had, with a warning for each of the others."""
        found = []
        for name, outcome in at_once(self.get, names).items():
            if isinstance(outcome, CachedList):
                found.append(outcome)
            else:
                logger.warning("Going on without %s, so the built-in list stands in and finds less. %s", name, outcome)
        return found

    def update(self, name: str) -> CachedList:
        """The list in use changes in one step, and only to a download that is such a list and seems whole."""
        from privobs.net.download import DownloadError, download

        url, folder = self.url(name), self._folder / name
        with download(url, folder, self._config, max_bytes=MAX_BYTES, max_seconds=MAX_SECONDS) as file:
            count = _count(CachedList(name, file))
            if not count:
                raise DownloadError(url, f"the answer is not {name}")
            if (current := self.current(name)) and count * 2 < _count(current):
                reason = (
                    f"it has under half the entries of the version in use. If that is right, delete {folder}/current"
                )
                raise DownloadError(url, reason)
            cached = CachedList(name, file.replace(folder / f"{version_of(file.read_bytes())}.txt"))
            file.write_text(cached.version)
            file.replace(folder / "current")
        return cached


def _count(cached: CachedList) -> int:
    try:
        return cached.count()
    except PrivobsError:
        return 0


def at_once(fetch: Callable[[str], CachedList], names: Iterable[str]) -> dict[str, CachedList | PrivobsError]:
    """Side by side, so that a machine without internet waits once."""

    def attempt(name: str) -> tuple[str, CachedList | PrivobsError]:
        try:
            return name, fetch(name)
        except PrivobsError as error:
            return name, error

    with ThreadPoolExecutor(len(URLS)) as threads:
        return dict(threads.map(attempt, names))
