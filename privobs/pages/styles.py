"""The few styles that change what a text says: struck and raised words, and the labels of lists."""

import re
from contextlib import suppress
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

LIST_STYLE = r"(?:lower|upper)-(?:alpha|latin|roman|greek)"
TELLING = ("line-through", "-alpha", "-latin", "-roman", "counters(", ":super", ": super")
DECLARATION = re.compile(
    rf"text-decoration[\w-]*: ?line-through|vertical-align: ?super|list-style[\w-]*: ?(?:{LIST_STYLE}|decimal)"
    rf"|counter\([\w-]+, ?{LIST_STYLE}|counters\("
)
BEFORE = re.compile(r"::?(?:before|marker)")
MAX_SHEET = 30_000  # characters; a larger one is a framework's, and not written for this text
MAX_RULES = 20


def inline_styles(tree: LexborHTMLParser, body: LexborNode) -> None:
    """Copies such declarations from the page's own style sheets into `style` attributes, where the last one counts."""
    sheets = (css for sheet in tree.tags("style") if len(css := sheet.text()) <= MAX_SHEET)
    for selectors, declaration in reversed([rule for css in sheets for rule in rules(css)][:MAX_RULES]):
        is_label = declaration.startswith("counter")
        with suppress(SelectolaxError):
            for node in body.css(BEFORE.sub("", selectors) if is_label else selectors):
                node.attrs["style"] = f"{declaration};{node.attrs.sget('style')}"


@lru_cache(maxsize=512)
def rules(css: str) -> list[tuple[str, str]]:
    """A site's pages share their sheets, hence the cache."""
    if not any(word in css for word in TELLING):
        return []
    found = []
    for match in DECLARATION.finditer(css):
        opening = css.rfind("{", 0, match.start())
        start = max(css.rfind(mark, 0, opening) for mark in "{};")
        if start < 0 or css[start] != "{":  # else it holds only for some screens
            found.append((css[start + 1 : opening].rpartition("*/")[2].strip(), match[0]))
    return found
