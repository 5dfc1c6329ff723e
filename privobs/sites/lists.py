"""A list of sites, from a file or from the command line."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from privobs.errors import PrivobsError
from privobs.sites.names import SCHEME, InvalidDomainError, bare_host, clean_domain, has_public_suffix, same_site
from privobs.sites.network import literal_address
from privobs.sites.site import Site
from privobs.sites.tables import HEAD_ROWS, Row, Table, column_key, open_tables

logger = logging.getLogger(__name__)

FILE_NAME = re.compile(r".*\.(txt|[ct]sv|xlsx?|ods|gz|zip|list|dat|jsonl?)", re.IGNORECASE)
LOCAL_SUFFIXES = {"test", "example", "invalid", "localhost", "local", "internal", "lan"}
WHOLE_NUMBER = re.compile(r"#?(\d{1,3}(?:[,.'’\s]\d{3}){1,2}|\d{1,9})(?:[.,]0{0,2})?")
EXPONENT = re.compile(r"\d(\.\d+)?e\+?0?[0-8]", re.IGNORECASE)  # how R and spreadsheets write 100000
COUNTRY = re.compile(r"\w[\w ,.'’()&/-]{,59}")
COMMENT = re.compile(r"\s#.*")

# Matched against `column_key` of a heading. Of several columns of sites, the earliest pattern wins.
SITE_HEADINGS = [
    re.compile(rf"(?:{words})s?(?:_?(?:name|url|address))?")
    for words in (
        "(?:root_)?domain|domäne|domaine|dominio|domein|domena",
        "origin|host",
        "(?:web_?)?site|webseite",
        "url",
    )
]
RANK_HEADING = re.compile(r"(?:(?:global|tranco|crux)_?)?(?:rank|ranking|rang|position)(?:_?bucket)?")
COUNTRY_HEADING = re.compile(r"country(?:_?code)?|cc|land|pays|país|paese")


@dataclass(frozen=True)
class InvalidEntry:
    """Something in a list that could not be used. In a comma-separated list, `line` is the entry's position."""

    source: str | None
    line: int
    problem: str

    def __str__(self) -> str:
        place = f"{self.source}, line {self.line}" if self.source else f"Entry {self.line}"
        return f"{place}: {self.problem}."


OnInvalid = Callable[[InvalidEntry], object]


def log_invalid(entry: InvalidEntry) -> None:
    logger.warning("%s", entry)


class SiteList:
    """Streams the sites of a file or a comma-separated list, each once, as its first entry describes it.

    A `Path` is always a file. A missing file raises `PrivobsError` at once, and a list without sites when it is
    read. After a pass, `duplicates` and `invalid` count what it left out. `name` stands for the file in messages.
    """

    def __init__(self, source: str | Path, on_invalid: OnInvalid = log_invalid, name: str | None = None) -> None:
        self.source = source
        self.path = source if isinstance(source, Path) else _file_named(source.strip())
        self.name = name or str(self.path or "The list")
        self.duplicates = self.invalid = 0
        self._on_invalid = on_invalid
        if self.path and not os.path.exists(self.path):  # noqa: PTH110  # Path.exists raises on a long name
            raise PrivobsError(
                f"There is no file {self.name}. Give a file of sites, or sites separated by commas, such as "
                "example.com,example.org. If this is a site, put https:// before it."
            )

    def __iter__(self) -> Iterator[Site]:
        self.duplicates = self.invalid = 0
        seen: set[int] = set()  # hashes take half the memory of names; two of a million collide once in 10^7 lists
        for site in self._read_file(self.path) if self.path else self._read_text(str(self.source)):
            if (key := hash(site.domain)) in seen:
                self.duplicates += 1
            else:
                seen.add(key)
                yield site
        if not seen:
            raise PrivobsError(f"{self.name} holds no site. List domains or URLs, such as example.com, one a line.")

    def _report(self, source: str | None, line: int, problem: object) -> None:
        self.invalid += 1
        self._on_invalid(InvalidEntry(source, line, str(problem)))

    def _read_text(self, text: str) -> Iterator[Site]:
        for position, entry in enumerate(_entries(text), 1):
            try:
                if _has_file_ending(entry):
                    raise InvalidDomainError(entry, "looks like a file, and a file must be given alone")
                yield Site(clean_domain(entry))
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

    def _read_table(self, table: Table, head: list[Row], layout: "Layout") -> Iterator[Site]:
        if len(head) == 1 and layout.site == 0 and sum(map(bool, map(_domain_in, head[0].cells))) > 1:
            head, layout = [Row(head[0].line, [cell]) for cell in head[0].cells if cell], Layout(0)
        header = layout.header or Row(0, [])
        for line, cells in chain(head, table.rows):
            entry = _cell(cells, layout.site)
            if line <= header.line or cells == header.cells or cells[0] == "#":
                if line < header.line and _domain_in(entry):
                    self._report(table.name, line, f"{entry[:80]!r} is left out, since it stands above the header")
                continue
            try:
                domain = clean_domain(_without_comment(entry))
            except InvalidDomainError as error:
                self._report(table.name, line, error if entry else "the cell for the site is empty")
                continue
            written = _cell(cells, layout.rank)
            rank = _rank(written)
            if written and rank is None:
                self._report(table.name, line, f"{written[:80]!r} is not a rank, so {domain} has none")
            if not layout.header and (other := _other_site(cells[layout.site + 1 :], domain)):
                self._report(table.name, line, f"{other} is left out: put one site on a line, or add a header")
            written = _cell(cells, layout.country)
            country = (written.upper() if len(written) == 2 else written) if COUNTRY.fullmatch(written) else None
            if written and country is None:
                self._report(table.name, line, f"{written[:80]!r} is not a country, so {domain} has none")
            yield Site(domain, rank, country)


@dataclass(frozen=True)
class Layout:
    """Which columns hold what."""

    site: int
    rank: int | None = None
    country: int | None = None
    header: Row | None = None

    @classmethod
    def of(cls, head: list[Row]) -> "Layout | None":
        """Judged from a table's first rows; None if they hold no site."""
        found = {row.line: [i for i, cell in enumerate(row.cells[:HEAD_ROWS]) if _domain_in(cell)] for row in head}
        columns = Counter(chain.from_iterable(found.values()))
        if not columns:
            return None
        site = min(columns, key=lambda column: (-columns[column], column))
        for row in head:
            if site in found[row.line] and sum(site in found[above] for above in found if above <= row.line) > 1:
                break
            if not found[row.line] and (layout := cls._under(row, columns, site)):
                return layout
        before = [_cell(row.cells, site - 1) for row in head if site and site in found[row.line]]
        ranked = sum(_rank(cell) is not None for cell in before) * 2 > len(before)
        return cls(site, site - 1 if ranked else None)

    @classmethod
    def _under(cls, header: Row, columns: Counter[int], fullest: int) -> "Layout | None":
        keys = [column_key(cell) for cell in header.cells]

        def headed(pattern: re.Pattern[str]) -> list[int]:
            return [column for column, key in enumerate(keys) if pattern.fullmatch(key)]

        sites = [column for pattern in SITE_HEADINGS for column in headed(pattern) if columns[column]]
        rank, country = (next(iter(headed(pattern)), None) for pattern in (RANK_HEADING, COUNTRY_HEADING))
        if not sites and ((rank is None and country is None) or not _cell(header.cells, fullest)):
            return None
        return cls(sites[0] if sites else fullest, rank, country, header)


def _entries(text: str) -> list[str]:
    return re.findall(r"[^,;\s]+", text)


def _has_file_ending(entry: str) -> bool:
    return not SCHEME.match(entry) and bool(FILE_NAME.fullmatch(entry))


def _file_named(text: str) -> Path | None:
    """The file that the text means, even if it is missing; None if it means sites."""
    path = Path(os.path.expanduser(text))  # noqa: PTH111  # Path.expanduser raises on an unknown user
    if os.path.exists(path) and not path.is_dir():  # noqa: PTH110
        return path
    if not text or ("," in text and any(map(_is_surely_site, _entries(text)))):
        return None
    return None if all(map(_is_surely_site, _entries(text))) else path


def _is_surely_site(entry: str) -> bool:
    if SCHEME.match(entry):
        return True
    if entry.startswith((".", "/", "~")) or _has_file_ending(entry) or not (domain := _domain_in(entry)):
        return False
    host = bare_host(domain)
    return host.rpartition(".")[2] in LOCAL_SUFFIXES or bool(literal_address(host)) or has_public_suffix(host)


def _cell(cells: list[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def _without_comment(cell: str) -> str:
    return COMMENT.sub("", cell) if "#" in cell else cell


def _domain_in(cell: str) -> str | None:
    try:
        return clean_domain(_without_comment(cell))
    except InvalidDomainError:
        return None


def _other_site(cells: list[str], domain: str) -> str | None:
    for cell in cells:
        if "." in cell and (other := _domain_in(cell)) and not same_site(other, domain):
            return other
    return None


def _rank(cell: str) -> int | None:
    if cell.isdecimal() and len(cell) < 10:
        return int(cell)
    if number := WHOLE_NUMBER.fullmatch(cell):
        return int(re.sub(r"\D", "", number[1]))
    return round(float(cell)) if EXPONENT.fullmatch(cell) else None
