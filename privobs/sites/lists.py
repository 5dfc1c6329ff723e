"""A list of sites, from a file or from the command line."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from urllib.parse import quote

from privobs.errors import PrivobsError
from privobs.net.names import (
    PADDING,
    SCHEME,
    InvalidDomainError,
    bare_host,
    clean_domain,
    has_public_suffix,
    host_and_parents,
    same_site,
)
from privobs.net.network import literal_address
from privobs.net.status import Failure, Status
from privobs.sites.entries import (
    START_URL,
    Columns,
    Layout,
    Site,
    cell_at,
    country_in,
    domain_in,
    rank_in,
    without_comment,
)
from privobs.sites.tables import HEAD_ROWS, Row, Table, open_tables

logger = logging.getLogger(__name__)

FILE_NAME = re.compile(r".*\.(txt|[ct]sv|xlsx?|ods|gz|zip|list|dat|jsonl?)", re.IGNORECASE)
LIST_ON_THE_WEB = re.compile(rf"https?://[^/\s,;]+/(?=[^\s,;]*$){FILE_NAME.pattern}(\?.*)?", re.IGNORECASE)
INNER_PAGE = re.compile(r"[^/]/(?:[^/#?\s]|[#?]\S)")
URL_CHARACTERS = "%/:?#[]@!$&'()*+,;="
LOCAL_SUFFIXES = {"test", "example", "invalid", "localhost", "local", "internal", "lan"}


@dataclass(frozen=True)
class InvalidEntry:
    """Something in a list that could not be used. In a comma-separated list, `line` is the entry's position.

    One that `is_notice` is no fault: its site is kept.
    """

    source: str | None
    line: int
    problem: str
    is_notice: bool = False

    def __str__(self) -> str:
        place = f"{self.source}, line {self.line}" if self.source else f"Entry {self.line}"
        return f"{place}: {self.problem}."


OnInvalid = Callable[[InvalidEntry], object]


def log_invalid(entry: InvalidEntry) -> None:
    logger.warning("%s", entry)


def each_once(sites: Iterable[Site]) -> Iterator[Site]:
    seen: set[int] = set()  # half the memory of names; two hashes collide in one of 30 million lists of a million
    for site in sites:
        if (key := hash(site.domain)) not in seen:
            seen.add(key)
            yield site


class SiteList:
    """Streams the sites of a file or a comma-separated list, each once, as its first entry describes it.

    A `Path` is always a file, and a `list` never is. A missing file raises `PrivobsError` at once, and a list without
    sites when it is read. After a pass, `duplicates` and `invalid` count what it left out. `name` stands for the file
    in messages. With `keeps_urls`, the address of an inner page goes into the column `START_URL`.
    """

    def __init__(
        self,
        source: str | Path | list[str],
        on_invalid: OnInvalid = log_invalid,
        name: str | None = None,
        *,
        keeps_urls: bool = False,
    ) -> None:
        self._keeps_urls = keeps_urls
        self._may_name_files = isinstance(source, str)
        if isinstance(source, str):
            if LIST_ON_THE_WEB.fullmatch(source.strip()):
                raise PrivobsError(
                    "This is the address of a file, not a site. Download the list and give its path, or name it in "
                    "a domain set of the kind `url`."
                )
            source = _file_named(source.strip()) or _entries(source)
        self.path = source if isinstance(source, Path) else None
        self._given = source if isinstance(source, list) else []
        self.name = name or str(self.path or "The list")
        self.duplicates = self.invalid = self._entry_count = 0
        self._on_invalid = on_invalid
        if self.path and not os.path.exists(self.path):  # noqa: PTH110  # Path.exists raises on a long name
            raise PrivobsError(
                f"There is no file {self.name}. Give a file of sites, or sites separated by commas, such as "
                "example.com,example.org. If this is a site, put https:// before it."
            )

    def __iter__(self) -> Iterator[Site]:
        count = 0
        for site in each_once(self.entries()):
            count += 1
            yield site
        self.duplicates = self._entry_count - count

    def entries(self) -> Iterator[Site]:
        """With the duplicates, since one site may be listed for several countries."""
        self._entry_count = self.invalid = self._inner_pages = 0
        for site in self._read_file(self.path) if self.path else self._read_given():
            self._entry_count += 1
            yield site
        if not self._entry_count:
            raise PrivobsError(f"{self.name} holds no site. List domains or URLs, such as example.com, one a line.")
        if self._inner_pages:
            source, line, entry = self._first_inner_page
            more = f", as are those of {self._inner_pages - 1:,} more entries" * (self._inner_pages > 1)
            shown = re.sub(r"(?<=//)[^/]*@", "", entry)[:80]
            problem = f"the path of {shown!r} is dropped{more}. A visit begins at the landing page"
            self._on_invalid(InvalidEntry(source, line, problem, is_notice=True))

    def _page_columns(self, source: str | None, line: int, entry: str) -> Columns:
        if "/" in entry and INNER_PAGE.search(entry):
            if self._keeps_urls:
                return ((START_URL, re.sub(r"^([^/]*//)[^/?#]*@", r"\1", entry.strip(PADDING))),)
            if not self._inner_pages:
                self._first_inner_page = source, line, entry
            self._inner_pages += 1
        return ()

    def _report(self, source: str | None, line: int, problem: object) -> None:
        self.invalid += 1
        self._on_invalid(InvalidEntry(source, line, str(problem)))

    def _read_given(self) -> Iterator[Site]:
        for position, entry in enumerate(self._given, 1):
            try:
                if self._may_name_files and _has_file_ending(entry):
                    raise InvalidDomainError(entry, "looks like a file, and a file must be given alone")
                yield Site(clean_domain(entry), columns=self._page_columns(None, position, entry))
            except InvalidDomainError as error:
                self._report(None, position, error)

    def _read_file(self, path: Path) -> Iterator[Site]:
        read = None
        with open_tables(path, self.name) as tables:
            for table in tables:
                head = list(islice(table.rows, HEAD_ROWS))
                layout = Layout.of(head)
                if read is None and (layout or table.name == self.name):
                    read = table.name
                    yield from self._read_table(table, head, layout or Layout(0))
                elif layout:
                    self._report(table.name, head[0].line, f"these sites are left out, since only {read} is read")

    def _read_table(self, table: Table, head: list[Row], layout: Layout) -> Iterator[Site]:
        if len(head) == 1 and layout.site == 0 and sum(map(bool, map(domain_in, head[0].cells))) > 1:
            head, layout = [Row(head[0].line, [cell]) for cell in head[0].cells if cell], Layout(0)
        header, others = layout.header or Row(0, []), layout.other_columns().items()
        is_garbled = False
        for line, cells in chain(head, table.rows):
            entry = cell_at(cells, layout.site)
            if line <= header.line or cells == header.cells or cells[0] == "#":
                if line < header.line and domain_in(entry):
                    self._report(table.name, line, f"{entry[:80]!r} is left out, since it stands above the header")
                continue
            try:
                domain = clean_domain(entry := without_comment(entry))
            except InvalidDomainError as error:
                self._report(table.name, line, error if entry else "the cell for the site is empty")
                continue
            written = cell_at(cells, layout.rank)
            rank = rank_in(written)
            if written and rank is None:
                self._report(table.name, line, f"{written[:80]!r} is not a rank, so {domain} has none")
            if other := _other_site(cells[max(layout.site + 1, len(header.cells)) :], domain):
                self._report(table.name, line, f"{other} is left out: put one site on a line, or add a header")
            written = cell_at(cells, layout.country)
            country = country_in(written)
            if written and country is None:
                self._report(table.name, line, f"{written[:80]!r} is not a country, so {domain} has none")
            columns = tuple((name, cell_at(cells, column) or None) for name, column in others) if others else ()
            if others and not is_garbled and (is_garbled := "\ufffd" in "".join(cells)):
                problem = "letters that are not UTF-8 are lost from the columns: save the file as UTF-8"
                self._on_invalid(InvalidEntry(table.name, line, problem, is_notice=True))
            yield Site(domain, rank, country, columns + self._page_columns(table.name, line, entry))


def list_of_one(entry: str) -> str:
    """The list that has just this site or page, whatever files there are. Raises `InvalidDomainError`."""
    domain, entry = clean_domain(entry), entry.strip(PADDING)
    url = entry if entry.lower().startswith(("http://", "https://")) else f"https://{entry.lstrip('/')}"
    return f"<{quote(url, safe=URL_CHARACTERS)}>" if INNER_PAGE.search(url) else f"https://{domain}"


def _entries(text: str) -> list[str]:
    """A URL that holds a comma stands in angle brackets."""
    return re.findall(r"<https?://[^\s>]+>|[^,;\s]+", text, re.IGNORECASE)


def _has_file_ending(entry: str) -> bool:
    return not SCHEME.match(entry.lstrip("<")) and bool(FILE_NAME.fullmatch(entry))


def _file_named(text: str) -> Path | None:
    """The file that the text means, even if it is missing; None if it means sites."""
    path = Path(os.path.expanduser(text))  # noqa: PTH111  # Path.expanduser raises on an unknown user
    if os.path.exists(path) and not path.is_dir():  # noqa: PTH110
        return path
    if not text or ("," in text and any(map(_is_surely_site, _entries(text)))):
        return None
    return None if all(map(_is_surely_site, _entries(text))) else path


def _is_surely_site(entry: str) -> bool:
    if SCHEME.match(entry.lstrip("<")):
        return True
    return not entry.startswith((".", "/", "~")) and not _has_file_ending(entry) and has_known_suffix(entry)


def has_known_suffix(entry: str) -> bool:
    """`example.org` has, and `page.html` has not."""
    if not (domain := domain_in(entry)):
        return False
    host = bare_host(domain)
    return host.rpartition(".")[2] in LOCAL_SUFFIXES or bool(literal_address(host)) or has_public_suffix(host)


def _other_site(cells: list[str], domain: str) -> str | None:
    for cell in cells:
        if "." in cell and (other := domain_in(cell)) and not same_site(other, domain):
            return other
    return None


class Exclusions:
    """`source` is a list of sites in any form that `domains` takes. An entry covers its subdomains.

    `kept` are the `hosts` that a run began with. A machine's own list adds to them, and never replaces them.
    """

    def __init__(self, source: str | None, kept: Iterable[str] = ()) -> None:
        try:
            sites = list(SiteList(source, _refuse)) if source else []
        except PrivobsError as error:
            raise PrivobsError(f"PRIVOBS_EXCLUDE: {error}") from None
        self.hosts = {bare_host(site.domain).removeprefix("www.") for site in sites}.union(kept)

    def __contains__(self, host: object) -> bool:
        return bool(self.hosts) and isinstance(host, str) and not self.hosts.isdisjoint(host_and_parents(host))

    def objection(self, host: str) -> Failure | None:
        return Failure(Status.EXCLUDED, f"{host} is on the exclusion list") if host in self else None


def _refuse(entry: InvalidEntry) -> None:
    if not entry.is_notice:
        raise PrivobsError(f"{entry} Correct it, or the site that it means would be visited.")
