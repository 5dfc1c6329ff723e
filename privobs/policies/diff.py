"""Two versions of a document, compared word by word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rapidfuzz.distance import Indel

from privobs.policies.wording import essence, plain_text

WORD = re.compile(r"\S+\s*")
MOST_PAIRS = 400_000_000  # 20,000 words against 20,000: 50 MB, and a tenth of a second
SHORTEST_COMMON_RUN = 3  # fewer shared words inside a rewritten passage are chance, and make it hard to read


@dataclass(frozen=True)
class Piece:
    """Plain text with its trailing white space. It comes from a site, so escape it."""

    kind: Literal["same", "removed", "added"]
    text: str


@dataclass(frozen=True)
class Diff:
    """A block is a paragraph that stayed, or adjacent ones that changed. `added` and `removed` count words.

    The old text is the pieces that are not `added`, and the new one those that are not `removed`.
    """

    blocks: list[list[Piece]]
    added: int
    removed: int


def word_diff(old_markdown: str, new_markdown: str) -> Diff:
    old, new = (plain_text(markdown).splitlines(keepends=True) for markdown in (old_markdown, new_markdown))
    blocks: list[list[Piece]] = []
    added = removed = 0
    for is_same, old_lines, new_lines in _runs(old, new):
        if is_same:
            blocks += [[Piece("same", line.rstrip())] for line in new_lines]
            continue
        runs = list(_runs(*(WORD.findall("".join(lines).rstrip()) for lines in (old_lines, new_lines))))
        removed += sum(len(words) for is_same, words, _ in runs if not is_same)
        added += sum(len(words) for is_same, _, words in runs if not is_same)
        blocks.append(list(_pieces(runs)))
    return Diff(blocks, added, removed)


Run = tuple[bool, Sequence[str], Sequence[str]]


def _runs(old: Sequence[str], new: Sequence[str]) -> Iterator[Run]:
    """Alternately what is the same and what differs, by the longest common subsequence."""
    old_keys, new_keys = [essence(part) for part in old], [essence(part) for part in new]
    fits = len(old) * len(new) <= MOST_PAIRS
    matches = Indel.editops(old_keys, new_keys).as_matching_blocks() if fits else [(len(old), len(new), 0)]
    old_end = new_end = 0
    for old_start, new_start, size in matches:
        if old_start > old_end or new_start > new_end:
            yield False, old[old_end:old_start], new[new_end:new_start]
        old_end, new_end = old_start + size, new_start + size
        if size:
            yield True, old[old_start:old_end], new[new_start:new_end]


def _pieces(runs: Sequence[Run]) -> Iterator[Piece]:
    removed: list[str] = []
    added: list[str] = []
    for index, (is_same, old, new) in enumerate(runs):
        if is_same and (len(new) >= SHORTEST_COMMON_RUN or index in (0, len(runs) - 1)):
            yield from _replacement(removed, added)
            removed, added = [], []
            text = "".join(new)
            yield Piece("same", text + " " if index < len(runs) - 1 and not text[-1].isspace() else text)
        else:
            removed += old
            added += new
    yield from _replacement(removed, added)


def _replacement(removed: Sequence[str], added: Sequence[str]) -> Iterator[Piece]:
    if removed:
        yield Piece("removed", "".join(removed))
    if added:
        yield Piece("added", "".join(added))
