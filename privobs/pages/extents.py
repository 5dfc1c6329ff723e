"""How far the text under a title reaches, in a tree that may not nest as its headings do."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice

from selectolax.lexbor import LexborNode

from privobs.pages.content import ancestors, size, words_of

RANKS = {f"h{rank}": rank for rank in range(1, 7)}
UNRANKED = 7  # a title that is not a heading
MAX_TITLE = 90  # characters
SOME_TEXT = 300


def rank_of(node: LexborNode) -> int:
    return RANKS.get(node.tag or "", UNRANKED)


def is_same(node: LexborNode, other: LexborNode) -> bool:
    return node.mem_id == other.mem_id


def without(root: LexborNode, nodes: Iterable[LexborNode]) -> LexborNode:
    """A copy that lacks those nodes."""
    gone, copy = {node.mem_id for node in nodes}, root.clone()
    pairs = zip(root.traverse(include_text=True), copy.traverse(include_text=True), strict=True)
    for twin in [twin for node, twin in pairs if node.mem_id in gone]:
        twin.decompose(recursive=False)
    return copy


def container(title: LexborNode) -> LexborNode | None:
    """The smallest element that holds the title and some text for it."""
    needed = min(size(title), MAX_TITLE) + SOME_TEXT
    return next((node for node in (title, *ancestors(title)) if size(node) > needed), None)


def enclosure(title: LexborNode, opening: re.Pattern[str]) -> LexborNode | None:
    """The modal, tab or fold whose title this is: the nearest that holds more than its own header.

    `opening` is sought in the element's name and attributes, since a selector would search all that it holds.
    """
    box = container(title)
    for node in (box, *islice(ancestors(box), 2)) if box else ():
        if node.tag != "body" and opening.search(outline_of(node)):
            return node if words_of(title)[:MAX_TITLE] in words_of(node)[: 3 * MAX_TITLE] else None
    return None


def outline_of(node: LexborNode) -> str:
    """The tag, then a line `name=value` for each attribute."""
    return "\n".join(
        [
            node.tag or "",
            *(f"{name}={' '.join((value or '')[:300].split())}" for name, value in node.attributes.items()),
        ]
    )


def next_heading(title: LexborNode, box: LexborNode) -> LexborNode | None:
    """The first heading after the title that ranks as high."""
    rank = min(rank_of(title), UNRANKED - 1)
    nodes = islice(dropwhile(lambda node: not is_same(node, title), box.traverse()), 1, None)
    return next((node for node in nodes if rank_of(node) <= rank), None)


def between(start: LexborNode, stop: LexborNode | None, box: LexborNode) -> Iterator[LexborNode]:
    """The fewest nodes that cover the text from `start` up to `stop`, within `box`."""
    around_stop = {node.mem_id for node in ancestors(stop)} if stop else set()
    node: LexborNode | None = start
    while node and not (stop and is_same(node, stop)):
        if node.mem_id in around_stop:
            node = node.first_child
            continue
        yield node
        while node and not is_same(node, box) and node.next is None:
            node = node.parent
        node = node.next if node and not is_same(node, box) else None
