"""Passages of documents, for the terminal."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from privobs.cli._terminal import harmless
from privobs.policies.diff import Diff, Piece
from privobs.store.documents import Document
from privobs.store.search import Hit

# Git's marks, so that a change shows without colour too.
MARKS = {"removed": ("[-", "-]", "red"), "added": ("{+", "+}", "green")}


def print_diff(document: Document, old: int, new: int, diff: Diff, whole: bool) -> None:
    console = Console(soft_wrap=True)
    console.print(Text(f"{document.domain}, {document.kind}: +{diff.added:,} -{diff.removed:,} words", "bold"))
    for sign, version in (("---", document.numbered(old)), ("+++", document.numbered(new))):
        print(f"{sign} version {version.number}, first seen {version.seen_at:%Y-%m-%d} at {harmless(version.url)}")
    for block in diff.blocks:
        if whole or any(piece.kind != "same" for piece in block):
            console.print(Text.assemble("\n", *map(_marked, block)))


def _marked(piece: Piece) -> Text:
    text = harmless(piece.text)
    if piece.kind == "same":
        return Text(text)
    (opening, closing, colour), words = MARKS[piece.kind], text.rstrip()
    return Text.assemble((f"{opening}{words}{closing}", colour), text[len(words) :])


def print_hits(hits: Iterable[Hit]) -> None:
    console = Console(soft_wrap=True)
    for hit in hits:
        version = f"version {hit.version}" + ("" if hit.is_current else " (past)")
        console.print(Text.assemble((hit.domain, "bold"), f"  {hit.kind}, {version}  {harmless(hit.url)}"))
        passage = harmless(hit.before), (harmless(hit.match), "bold yellow"), harmless(hit.after)
        console.print(Text.assemble("    ", *passage, "\n"))
