"""Tables as people save them: CSV or TSV with any usual separator, or xlsx; bare, gzipped or zipped.

Files are told apart by content, never by name, and are read as a stream.
"""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from w3lib.encoding import read_bom

from privobs.errors import PrivobsError

MAX_BYTES = 1_000_000_000
MAX_LINE = 1_000_000
MAX_PACKING = 100  # real lists pack 3 to 10 times
SMALL_BYTES = 5_000_000  # up to here, any packing will do
MAX_SHEET_ROWS = 1_048_576
HEAD_ROWS = 100
SEPARATORS = "\t;,|"
NO_COMMENT = re.compile(r"#|#N/?[AV]|#[A-Z/0]+[!?]")  # the heading of row numbers, and spreadsheets' errors
END = "\0"  # a last line, which only an unclosed quotation mark can swallow

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
OTHER_FORMATS = (b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf", b"\xfd7zXZ", b"BZh9", b"7z\xbc\xaf", b"Rar!", b"PAR1")
TEXT_ENDINGS = (".csv", ".tsv", ".tab", ".txt", "")
FORMATS = "Save it as CSV (UTF-8), plain text or xlsx"
# zipfile raises the fourth for a compression method or version that it does not know.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, UnicodeDecodeError)


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    """A text file, a sheet, or a file in an archive. `rows` has no empty rows and no `#` comments."""

    name: str
    rows: Iterator[Row]
    is_sheet: bool = False


class Record(NamedTuple):
    line: int
    values: dict[str, str]


def column_key(heading: str) -> str:
    """`Policy URL`, `policy_url` and `policy-url` are one column."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def read_records(path: Path, required: Iterable[str]) -> Iterator[Record]:
    """The rows under the first header that has the `required` columns, keyed by `column_key`."""
    wanted = list(required)
    with open_tables(path) as tables:
        for table in tables:
            for header in islice(table.rows, HEAD_ROWS):
                keys = [column_key(cell) for cell in header.cells]
                if set(wanted) <= set(keys):
                    yield from _records(table, keys)
                    return
    raise PrivobsError(f"{path} needs a header row with the columns {', '.join(wanted)}.")


def _records(table: Table, keys: list[str]) -> Iterator[Record]:
    if twice := [key for key, count in Counter(keys).items() if key and count > 1]:
        raise PrivobsError(f"{table.name} has two columns named {twice[0]}. Rename one.")
    for line, cells in table.rows:
        if any(cells[len(keys) :]) and not table.is_sheet:  # in a sheet it is a note, since cells cannot slip
            raise PrivobsError(
                f"{table.name}, line {line}, has more cells than the header. "
                "Put quotation marks around a value that contains the separator."
            )
        if [column_key(cell) for cell in cells] != keys:
            padded = cells + [""] * len(keys)
            yield Record(line, {key: cell for key, cell in zip(keys, padded, strict=False) if key})


@contextmanager
def open_tables(path: Path, name: str | None = None) -> Iterator[Iterator[Table]]:
    """The tables of a file, likeliest first. `name` stands for the file in messages."""
    name = name or str(path)
    with _open(path, name) as (file, limit):
        yield _tables(file, name, limit)


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a text file that is no table, bare or gzipped."""
    with _open(path, str(path)) as (file, limit):
        yield from _lines(_gunzipped(file, str(path), limit), str(path), limit)


def _gunzipped(file: io.BufferedReader, name: str, limit: int) -> IO[bytes] | gzip.GzipFile:
    if not file.peek(2).startswith(GZIP):
        return file
    unpacked = gzip.GzipFile(fileobj=file)
    if file.seekable():  # finds a bomb or damage a hundred times sooner than reading lines would
        if unpacked.seek(limit + 1) > limit:
            raise _too_large(name, limit)
        unpacked.rewind()
    return unpacked


@contextmanager
def _open(path: Path, name: str) -> Iterator[tuple[io.BufferedReader, int]]:
    """The file, and how many bytes it may unpack to."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise PrivobsError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
    size = path.stat().st_size
    if size > MAX_BYTES:
        file.close()
        raise _too_large(name, MAX_BYTES)
    limit = min(MAX_BYTES, max(SMALL_BYTES, size * MAX_PACKING)) if path.is_file() else MAX_BYTES
    with file:
        try:
            yield file, limit
        except DAMAGE as error:
            raise PrivobsError(f"{name} is damaged or cut short ({error}). Save or download it again.") from None


def _too_large(name: str, limit: int) -> PrivobsError:
    return PrivobsError(
        f"{name} holds more than {limit:,} bytes. The limit is {MAX_BYTES:,}, and {MAX_PACKING} times the size of "
        "a packed file. Split or unpack it."
    )


def _tables(file: io.BufferedReader, name: str, limit: int) -> Iterator[Table]:
    if not file.peek(4).startswith(ZIP):
        yield Table(name, _text_rows(_gunzipped(file, name, limit), name, limit))
        return
    archive = zipfile.ZipFile(file)
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise _too_large(name, limit)
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise PrivobsError(f"{name} is locked with a password. Unpack it first.")
    if "xl/workbook.xml" in archive.namelist():
        yield from _sheets(file, name)
        return
    members = [member for member in archive.infolist() if _may_be_table(PurePosixPath(member.filename.lower()))]
    if not members or "mimetype" in archive.namelist():
        raise PrivobsError(f"{name} holds no CSV or text file. {FORMATS}.")
    for member in sorted(members, key=lambda member: not member.filename.lower().endswith("sv")):
        label = name if len(members) == 1 else f"{name} ({member.filename!r})"
        yield Table(label, _text_rows(archive.open(member), label, limit))


def _may_be_table(member: PurePosixPath) -> bool:
    packaging = member.name.startswith((".", "readme", "licen", "__macosx"))
    return member.suffix in TEXT_ENDINGS and not packaging


def _sheets(file: IO[bytes], name: str) -> Iterator[Table]:
    from openpyxl import load_workbook

    with _workbook_errors(name):
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            sheet.reset_dimensions()  # many programs declare a wrong size
            label = name if len(sheets) == 1 else f"{name} (sheet {sheet.title!r})"
            yield Table(label, _sheet_rows(sheet.iter_rows(values_only=True), label), is_sheet=True)


@contextmanager
def _workbook_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, LookupError, SyntaxError, TypeError, ValueError) as error:
        raise PrivobsError(f"{name} is not a readable workbook. {FORMATS}.") from error


def _sheet_rows(rows: Iterable[tuple[object, ...]], name: str) -> Iterator[Row]:
    with _workbook_errors(name):
        for line, values in enumerate(islice(rows, MAX_SHEET_ROWS), 1):
            cells = ["" if value is None else str(value).strip() for value in values]
            if _has_content(cells):
                yield Row(line, cells)


def _has_content(cells: list[str]) -> bool:
    if cells and cells[0].startswith("#"):
        return bool(NO_COMMENT.fullmatch(cells[0])) and any(cells[1:])
    return any(cells)


def _text_rows(stream: IO[bytes] | gzip.GzipFile, name: str, limit: int) -> Iterator[Row]:
    lines = _lines(stream, name, limit)
    head = list(islice(lines, HEAD_ROWS))
    reader = csv.reader(chain(head, lines, [END]), delimiter=_separator(head), skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == [END]:
                return
            if cells and cells[-1].endswith(END):
                break
            cells = [cell.strip() for cell in cells]
            if _has_content(cells) and not (line == 1 and cells[0].startswith("sep=")):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        pass
    raise PrivobsError(f"{name}, line {line}, has a cell that does not end. Close or remove its quotation mark.")


def _lines(stream: IO[bytes] | gzip.GzipFile, name: str, limit: int) -> Iterator[str]:
    buffered = io.BufferedReader(stream)  # type: ignore[type-var]
    start = buffered.peek(8)
    encoding, mark = read_bom(start)
    if start.startswith((*OTHER_FORMATS, ZIP, GZIP)) or (not encoding and b"\0" in start):
        raise PrivobsError(f"{name} is not in a format that privobs reads. {FORMATS}.")
    buffered.read(len(mark or b""))
    size = 0
    with io.TextIOWrapper(buffered, encoding or "utf-8", errors="replace") as text:
        while line := text.readline(MAX_LINE):
            size += len(line)
            if size > limit:
                raise _too_large(name, limit)
            if len(line) == MAX_LINE:
                raise PrivobsError(f"{name} has a line of more than {MAX_LINE:,} characters. Put one entry on a line.")
            yield "\n" if line.startswith("# ") else line


def _separator(head: list[str]) -> str:
    """The one that cuts most lines into the same number of cells; a space only where no other occurs."""
    lines = [re.sub(r'"[^"]*"|\s#\s.*', "_", line.strip(" \n")) for line in head if line.strip() and line[0] != "#"]

    def agreeing(separator: str) -> int:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return max(counts.values(), default=0)

    best = max(SEPARATORS, key=agreeing)
    spaced = sum(" " in line for line in lines) * 2 > len(lines)
    return " " if spaced and not agreeing(best) else best
