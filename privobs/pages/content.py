"""A page's main content, and the measures by which its parts are told from what surrounds them."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import islice

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

BOILERPLATE = tomllib.loads(files("privobs.pages").joinpath("boilerplate.toml").read_text("utf-8"))
HEADINGS = "h1,h2,h3,h4,h5,h6"
MAIN = "main,[role=main]"
RUNNING_TEXT = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6"})
FLOATING = re.compile(r"position: ?fixed|(?<![\w-])(?:fixed|modal)(?![\w-])")
ROLE = "data-privobs-role"
MAX_DESCENT = 60  # levels; each costs a pass over the text
MAX_CHILDREN = 40  # an element with more is the text itself, not a layout
LONG = 1500  # characters of prose that could be a document
MANY_WORDS = 1000
LABEL = 40
PARAGRAPH = 150  # characters in one run of text that make it a paragraph


@dataclass(frozen=True)
class Content:
    """`root` is a pruned copy in a tree of its own, so that the page's tree is untouched and can be freed."""

    root: LexborNode
    base_url: str

    @cached_property
    def text(self) -> str:
        return self.root.text(separator=" ", skip_empty=True)

    @cached_property
    def headings(self) -> list[str]:
        """The first few."""
        return [text for node in self.root.css(HEADINGS)[:12] if (text := words_of(node))]

    @cached_property
    def word_count(self) -> int:
        """Counted only as far as `MANY_WORDS`."""
        return len(self.text.split(maxsplit=MANY_WORDS - 1))

    @cached_property
    def link_share(self) -> float:
        return 1 - prose_size(self.root) / max(1, size(self.root))


def words_of(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())


def size(node: LexborNode) -> int:
    return len(node.text(skip_empty=True))


def prose_size(node: LexborNode) -> int:
    """Characters outside links."""
    total = size(node)
    return total and max(0, total - sum(map(size, node.css("a[href]"))))


def runs_of(node: LexborNode) -> list[str]:
    """The stretches of text between tags."""
    return node.text(separator="\0", strip=True).split("\0")


def has_paragraph(node: LexborNode) -> bool:
    return any(len(run) > PARAGRAPH for run in runs_of(node))


def paragraphs_of(tree: LexborHTMLParser) -> list[str]:
    return [words_of(node) for node in tree.tags("p")]


def still_in(body: LexborNode, selector: str) -> Iterator[LexborNode]:
    """The matches, less those inside one that was dropped meanwhile. Each costs a pass, so the deepest are left."""
    return (node for node in body.css(selector) if is_in(body, node))


def is_in(body: LexborNode, node: LexborNode) -> bool:
    top, outer = body.mem_id, node.parent
    for _ in range(MAX_DESCENT):
        if outer is None or outer.mem_id == top:
            return outer is not None
        outer = outer.parent
    return False


def floats(node: LexborNode) -> bool:
    """Whether an element is shown over the page, and not in its flow."""
    attributes = node.attributes
    if node.tag == "dialog" or attributes.get("role") in ("dialog", "alertdialog") or "aria-modal" in attributes:
        return True
    return bool(FLOATING.search(f"{attributes.get('style')} {attributes.get('class')}"))


def is_clause(node: LexborNode) -> bool:
    """Whether an element stands in a text as its clauses do, whatever it is called.

    It has a heading like that of the text beside it, or it stands under a heading or a sentence that announces it.
    """
    if node.tag in ("nav", "header", "footer") or not stands_in_text(node) or floats(node):
        return False
    is_contents = len(node.css("a[href^='#']")) > 2 and not is_mostly_prose(node)
    return not (is_contents or node.css_first("form,li :is(h2,h3,h4)"))  # a login box, or a site map


def stands_in_text(node: LexborNode) -> bool:
    before, after = neighbour(node, "prev"), neighbour(node, "next")
    if not (before or after):
        return False
    if heading := opening_heading(node):
        return any(has_text_under(heading.tag, node, side) for side in ("prev", "next"))
    if not before or before.tag not in RUNNING_TEXT:
        return False
    is_announced = before.tag not in ("p", "h1") or words_of(before).endswith(":")
    is_within = has_paragraph(node) or (after is not None and after.tag in RUNNING_TEXT and is_mostly_prose(node))
    is_amid_text = before.tag != "p" or (node.parent is not None and size(node.parent) - size(node) > PARAGRAPH)
    return (is_announced or is_within) and is_amid_text


def neighbour(node: LexborNode, side: str) -> LexborNode | None:
    """The nearest element on that side, `prev` or `next`, if it is near."""
    other: LexborNode | None = node
    for _ in range(4):
        other = other and (other.prev if side == "prev" else other.next)
        if other is None or other.is_element_node:
            return other
    return None


def opening_heading(node: LexborNode) -> LexborNode | None:
    """The heading that an element's text begins with."""
    for inner in islice(node.traverse(include_text=True, skip_empty=True), 8):
        if inner.is_text_node:
            break
        if inner.tag in RUNNING_TEXT and inner.tag != "p":
            return inner
    return None


def has_text_under(rank: str | None, node: LexborNode, side: str) -> bool:
    """Whether the text on one side of an element has a heading of that rank, or the one above it."""
    other = neighbour(node, side)
    if other and other.tag == node.tag and (heading := opening_heading(other)):
        is_twin = heading.tag == rank and not floats(other)
        return is_twin and prose_size(other) > max(2 * LABEL, 0.5 * size(other))
    is_text = False
    for _ in range(MAX_CHILDREN):
        if other is None:
            break
        is_text = is_text or other.tag == "p"
        if other.tag in RUNNING_TEXT and other.tag != "p":
            return (other.tag or "") <= (rank or "") and (is_text or side == "next")
        other = neighbour(other, side)
    return False


def is_mostly_prose(node: LexborNode) -> bool:
    return prose_size(node) > 0.5 * size(node)


def copy_apart(node: LexborNode) -> LexborNode:
    """Unlike a clone, it does not keep the original's whole tree in memory."""
    holder = LexborHTMLParser("", options=LexborDocumentOptions.WO_EVENTS).create_node("div")
    holder.insert_child(node)
    copy = next(holder.iter())
    copy.decompose(recursive=False)
    return copy


def has_text(node: LexborNode) -> bool:
    """Stops at the first word, where `size` would copy them all."""
    for inner in node.traverse(include_text=True, skip_empty=True):  # noqa: SIM110
        if inner.is_text_node:
            return True
    return False


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) and parent.is_element_node:
        yield (node := parent)
