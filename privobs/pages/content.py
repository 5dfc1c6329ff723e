"""The main content of a page: what is left without its menus, footers and consent dialogs.

Losing a clause is worse than keeping a menu. So hidden and collapsed text stays, and an element that looks like
furniture stays too if it holds most of the page's prose.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

from selectolax.lexbor import LexborHTMLParser, LexborNode

FURNITURE = tomllib.loads(files("privobs.pages").joinpath("furniture.toml").read_text("utf-8"))
HEADINGS = "h1,h2,h3,h4,h5,h6"
CONTAINERS = "div,section,ul,ol,header,form,table,td,span[id],p[id]"
CONSENT_NAME, FRAME_NAME = (re.compile("|".join(FURNITURE[key])) for key in ("consent_names", "frame_names"))
MAX_DESCENT = 60  # levels; each costs a pass over the text


@dataclass(frozen=True)
class Content:
    """`root` is a pruned copy, so the page's own tree is untouched."""

    root: LexborNode

    @cached_property
    def text(self) -> str:
        return self.root.text(separator=" ", skip_empty=True)

    @cached_property
    def headings(self) -> list[str]:
        return [text for node in self.root.css(HEADINGS)[:200] if (text := words_of(node))]

    @cached_property
    def link_share(self) -> float:
        return 1 - prose_size(self.root) / max(1, size(self.root))


def words_of(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())


def size(node: LexborNode) -> int:
    return len(node.text(strip=True))


def prose_size(node: LexborNode) -> int:
    """Characters outside links."""
    return max(0, size(node) - sum(map(size, node.css("a[href]"))))


def readable_body(tree: LexborHTMLParser) -> LexborNode:
    """A copy of the body without code, controls and consent dialogs."""
    body = (tree.body or tree.create_node("body")).clone()
    body.strip_tags(FURNITURE["never_text"])
    for node in named(body, CONSENT_NAME):
        if not node.css_first("main,[role=main]") and not is_consent_wrapper(node):
            node.decompose(recursive=False)
    return body


def is_consent_wrapper(node: LexborNode) -> bool:
    """Whether an element named like a consent dialog is really a document: it has a title and nothing to click."""
    return not node.css_first("button,[role=button]") and size(node) > 1500 and bool(node.css_first("h1"))


def main_content(tree: LexborHTMLParser) -> Content:
    return content_of(readable_body(tree))


def content_of(body: LexborNode) -> Content:
    """Prunes `body` in place."""
    drop_frame(body)
    root = narrowest(body)
    drop_menus(root)
    return Content(root)


def named(root: LexborNode, pattern: re.Pattern[str]) -> list[LexborNode]:
    """The outermost containers first."""
    return [
        node
        for node in root.css(CONTAINERS)
        if pattern.search(f" {node.id or ''} {node.attrs.sget('class')} "[:300].lower())
    ]


def drop_frame(body: LexborNode) -> None:
    total = prose_size(body)
    for node in body.css(",".join(FURNITURE["frame"])):
        if prose_size(node) < 0.4 * total:
            node.decompose(recursive=False)
    total = prose_size(body)
    for node in named(body, FRAME_NAME):
        prose = prose_size(node)
        if (
            prose < 0.3 * total
            and (prose < 0.5 * size(node) or "footer" in f"{node.id}{node.attrs.sget('class')}".lower())
            and not node.css_first("h1")
        ):
            node.decompose(recursive=False)


def narrowest(root: LexborNode) -> LexborNode:
    """Steps into the child that holds nearly all the prose, for as long as there is one."""
    total = prose_size(root)
    for _ in range(MAX_DESCENT):
        child = max(root.iter(), key=prose_size, default=None)
        if child is None or prose_size(child) < 0.9 * total:
            break
        root = child
    return root


def drop_menus(root: LexborNode) -> None:
    pass
