"""What a document says, apart from how it is laid out and from what its page makes up anew for each visitor."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby, takewhile
from operator import eq

from privobs.pages.language import text_language
from privobs.policies.addresses import identity
from privobs.policies.volatile import steady

LINK_TARGET = re.compile(r"\]\((?<!\\\]\()[^()\s]*\)")
LINE_MARKS = re.compile(r"\n(?:[ >]*(?:#+|[*+-]|\d+\.) )+|\n[ >]+")
TABLE_RULE = re.compile(r"\n\|(?: --- \|)+")
STRUCK = re.compile(r"(?<!\\)~~(?:\\.|[^\\\n])+?~~")
CELL_RULE = re.compile(r"(?<!\\)\|")
INLINE_MARKS = re.compile(r"\\(.)|[*\[]")
URL_QUERY = re.compile(r"(://[^\s?#;]*)\S*")
TYPOGRAPHY = re.compile("[\xa0\xad\u2000-\u2015\u2018-\u201f\u2022\u2028\u2029\u202f\u2060\u3000\ufeff«»‹›´·]")
LAYOUT = b" \t\r\n\f\v*_#>|`~-[]\\\"'"
# Where such characters are no layout: between and before digits, and in an e-mail address.
DIGIT_GAP = re.compile(
    r"(?<=[0-9])(?:([\s*|]*+[-\u2010-\u2015\u2212][\s*|]*+)|(?!\s\d{3}(?!\d))\**+[\s|][\s*|]*+)(?=[0-9])"
)
SIGN = re.compile(r"[>~](?= ?[0-9])")
MAILBOX = re.compile(r"(?<![\w.-])[\w.-]{1,64}+@[\w.-]+")
SESSION = re.compile(r";\w+=[^/?#]*|(?<=[?&])[^=&#?]+=(?=[^&#?]*\d)[\w%.+/=-]{8,}&?")
LANGUAGE_SAMPLE = 1500


@dataclass(frozen=True)
class Snapshot:
    """A document's Markdown as one visit saw it."""

    markdown: str
    seen_at: datetime

    @cached_property
    def lang(self) -> str | None:
        middle = max(0, len(self.markdown) - LANGUAGE_SAMPLE) // 2
        return text_language(LINK_TARGET.sub("", self.markdown[middle : middle + LANGUAGE_SAMPLE]))

    @cached_property
    def visible(self) -> str:
        """Without link targets, and without the queries of addresses that are written out."""
        return URL_QUERY.sub(r"\1", _without_structure(self.markdown))


def plain_text(markdown: str) -> str:
    """What the document says, a paragraph or a table's row a line. Struck words are left out."""
    return "\n".join(_plain_lines(_without_structure(markdown).split("\n")))


def aligned_texts(old_markdown: str, new_markdown: str) -> tuple[str, str]:
    """The plain texts, with the rows of the old one's tables in the order that the new one has them."""
    old, new = (_without_structure(markdown).split("\n") for markdown in (old_markdown, new_markdown))
    return "\n".join(_plain_lines(_rows_as_in(old, new))), "\n".join(_plain_lines(new))


def _plain_lines(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if words := INLINE_MARKS.sub(r"\1", CELL_RULE.sub(" ", line) if line.startswith("|") else line).split():
            yield " ".join(words)


def _without_structure(markdown: str) -> str:
    text = LINK_TARGET.sub("", markdown)
    return LINE_MARKS.sub("\n", TABLE_RULE.sub("", "\n" + (STRUCK.sub("", text) if "~~" in text else text)))


def essence(text: str) -> bytes:
    """The same for texts that differ only in white space, case, emphasis, dashes and quotation marks.

    "1-2", "1 2" and "12" stay apart, and so do addresses.
    """
    text = DIGIT_GAP.sub(lambda gap: "\1" if gap[1] else "\2", text)
    if ">" in text or "~" in text:
        text = SIGN.sub(lambda sign: "\3" if sign[0] == ">" else "\4", text)
    if "@" in text:
        text = MAILBOX.sub(lambda address: address[0].strip("-_").replace("-", "\1").replace("_", "\2"), text)
    return (text if text.isascii() else TYPOGRAPHY.sub("", text)).casefold().encode().translate(None, LAYOUT)


def _differing_parts(old: Snapshot, new: Snapshot) -> tuple[Snapshot, Snapshot]:
    """Without the lines that both begin and end with, which are nearly all and need no closer look."""
    lines = [LINK_TARGET.sub("", snapshot.markdown).split("\n") for snapshot in (old, new)]
    start = _in_common(*lines)
    end = _in_common(*(reversed(each[start:]) for each in lines))
    old_part, new_part = ("\n".join(each[start : len(each) - end]) for each in lines)
    return Snapshot(old_part, old.seen_at), Snapshot(new_part, new.seen_at)


def _in_common(old: Iterable[str], new: Iterable[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))


def same_wording(old: Snapshot, new: Snapshot) -> bool:
    """Both visits' dates are taken out of both texts: a date that was today's when first seen may be there to stay."""
    if eq(*(essence(part.visible) for part in _differing_parts(old, new))):
        return True
    both = old.visible.split("\n"), new.visible.split("\n")
    shared, visits = set(both[0]) & set(both[1]), (old.seen_at, new.seen_at)
    before, after = ([line if line in shared else steady(line, visits, old.lang) for line in lines] for lines in both)
    return essence("\n".join(_rows_as_in(before, after))) == essence("\n".join(after))


def _rows_as_in(old: list[str], new: list[str]) -> list[str]:
    """The old lines, with each table's rows in the new order. A row that changed is known by its first cell."""
    places: dict[bytes, deque[int]] = defaultdict(deque)
    for place, entry in enumerate(entry for table in _tables(new) for entry in table if entry[0].startswith("|")):
        for key in _keys(entry):
            places[key].append(place)
    lines = []
    for table in _tables(old):
        place, order = -1, []
        for entry in table:
            if entry[0].startswith("|"):
                found = [places[key].popleft() for key in _keys(entry) if places[key]]
                place = found[0] if found else place
            order.append((place, entry))
        lines += [line for _, entry in sorted(order, key=lambda pair: pair[0]) for line in entry]
    return lines


def _keys(entry: list[str]) -> tuple[bytes, bytes]:
    return essence("\n".join(entry)), b"|" + essence(entry[0].split("|")[1])


def _tables(lines: list[str]) -> Iterator[list[list[str]]]:
    """Runs of entries whose order says nothing. An entry is a row with those that its first cell spans.

    Any other line is a run of its own, as is a row of one cell, which heads the rows below it.
    """
    for is_row, run in groupby(lines, key=lambda line: line.startswith("|") and _fills_cells(line)):
        if not is_row:
            yield from ([[line]] for line in run)
            continue
        table: list[list[str]] = []
        for row in run:
            if table and not row.split("|")[1].strip():
                table[-1].append(row)
            else:
                table.append([row])
        yield table


def _fills_cells(row: str) -> bool:
    return any(cell.strip() for cell in row.split("|")[2:])


def same_place(old_url: str, new_url: str) -> bool:
    """A scheme, `www.`, or a session's or campaign's token in the address is no move."""

    def place(url: str) -> str:
        return identity(SESSION.sub("", url).rstrip("?&"))

    return old_url == new_url or place(old_url) == place(new_url)
