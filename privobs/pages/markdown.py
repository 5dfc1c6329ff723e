"""Markdown of a part of a page. html2text lays it out, fed from the tree that is already parsed.

A page's text stays text: whatever a Markdown reader would take for a tag, a link or a heading is escaped.
"""

import re
from collections.abc import Callable
from functools import partial
from itertools import islice
from urllib.parse import quote, urljoin

from html2text import HTML2Text
from selectolax.lexbor import LexborNode

from privobs.pages.content import has_text
from privobs.pages.formats import within_limit

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
STRUCTURES = frozenset({"ul", "ol", "li", "blockquote", "hr"})
PARAGRAPHS = {
    *("address", "article", "aside", "button", "caption", "center", "dd", "details", "dialog", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "legend", "main", "nav", "p", "section"),
    *("summary", "table", "td", "th", "tr"),
}
BLOCKS = {*PARAGRAPHS, *HEADINGS, *STRUCTURES, "br", "pre"}
EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
MEANINGFUL = {"a", *BLOCKS, *EMPHASIS}
LINK_SCHEMES = ("http://", "https://", "mailto:", "tel:")
MAX_INDENT = 8  # levels of lists and quotations
MAX_ROWS, MAX_COLUMNS = 5000, 30  # a larger table is written as paragraphs
MAX_INLINE = 100  # elements in a link or an emphasis
MAX_CELL = 4000  # characters; a larger cell holds the page, not data
MAX_HEADING = 400  # characters; a longer one was never closed
MAX_URL = 2000

MARKUP = re.compile(r"[\\`*<\[\]]")
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\ufeff\u202a-\u202e\u2066-\u2069]")
LINE_MARKUP = re.compile(r"\d+(?=[.)](?: |$))|(?=[#>]|[-+](?: |$)|[-=~_]{2})")

Step = LexborNode | Callable[[], object]


def markdown_of(root: LexborNode, base_url: str) -> str:
    within_limit(root.text(skip_empty=True))
    writer = Writer(base_url)
    writer.write(root)
    return text + "\n" if (text := writer.finish().strip()) else ""


def plain_markdown(text: str) -> str:
    """Text on one line, with no character that would make a tag or a link, or that steers a terminal."""
    text = text.strip()
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
        if not text.isprintable():
            text = " ".join(UNPRINTABLE.sub("", text).split())
    if "[" in text or "]" in text or "*" in text or "<" in text or "`" in text or "\\" in text:  # quicker than a search
        return MARKUP.sub(r"\\\g<0>", text)
    return text


class Writer(HTML2Text):
    """Walks with a stack of steps, since a page can be nested deeper than Python can recurse."""

    def __init__(self, base_url: str) -> None:
        super().__init__(bodywidth=0)
        self.out = self.outtextlist.append  # type: ignore[assignment]  # the original costs a call more
        self.base_url = base_url
        self.steps: list[Step] = []
        self.inside: set[str] = set()  # of heading, link, emphasis and cell, each of which must stay on one line
        self.indents = [""]
        self.preformatted = 0
        self.opening = ""  # marks that wait for the first word, so that an empty element leaves none

    def write(self, root: LexborNode) -> None:
        steps, paragraph = self.steps, self.paragraph
        steps.append(root)
        while steps:
            step = steps.pop()
            if not isinstance(step, LexborNode):
                step()
            elif step.is_text_node:
                if step.is_empty_text_node and not self.preformatted:
                    self.space = True
                else:
                    self.text(step.text_content or "")
            elif (tag := step.tag) == "table" and not self.inside and (rows := data_rows(step)):
                self.table(step, rows)
            else:
                if tag in PARAGRAPHS and not self.inside:
                    paragraph()
                    steps.append(paragraph)
                elif tag in MEANINGFUL:
                    self.element(step, tag)
                child = step.last_child
                while child is not None:
                    steps.append(child)
                    child = child.prev

    def text(self, text: str) -> None:
        if self.preformatted and not self.inside and "\n" in text:
            for number, line in enumerate(text.split("\n")):
                if number:
                    self.line_break()
                self.text(line)
            return
        if text[:1].isspace():
            self.space = True
        if not (words := plain_markdown(text)):
            return
        if "cell" in self.inside:
            words = words.replace("|", "\\|")
        elif (self.p_p or self.start) and not self.opening and (mark := LINE_MARKUP.match(words)):
            words = f"{mark[0]}\\{words[mark.end() :]}"
        self.put(self.opening + words)
        self.opening = ""
        self.space = text[-1].isspace()

    def put(self, markdown: str) -> None:
        if self.p_p and not self.start:
            markdown = self.indents[-1] + markdown
        elif markdown[0] == "[" and not self.space and self.outtextlist and self.outtextlist[-1].endswith("!"):
            self.space = True  # or the link would be an image
        self.o(markdown)

    def element(self, node: LexborNode, tag: str) -> None:
        """Writes what opens the element, and schedules what closes it."""
        if tag not in BLOCKS:
            if tag == "a":
                self.link(node)
            elif tag in EMPHASIS and self.inside.isdisjoint(("emphasis", "heading")) and is_one_line(node):
                self.enclose("emphasis", EMPHASIS[tag], EMPHASIS[tag])
        elif self.inside:
            self.gap()
            self.steps.append(self.gap)
        elif tag == "br":
            self.line_break()
        elif tag in STRUCTURES and len(self.list) + self.blockquote < MAX_INDENT and (tag == "hr" or has_text(node)):
            self.structure(node, tag)
        else:
            self.paragraph()
            self.steps.append(self.paragraph)
            if tag == "pre":
                self.preformatted += 1
                self.steps.append(self.end_preformatted)
            elif tag in HEADINGS and len(node.text(strip=True)) <= MAX_HEADING:
                self.enclose("heading", "#" * int(tag[1]) + " ", "")

    def gap(self) -> None:
        self.space = True

    def paragraph(self) -> None:
        self.p_p, self.br_toggle = 2, ""

    def line_break(self) -> None:
        self.p_p, self.br_toggle = (2, "") if self.p_p else (1, "  ")

    def end_preformatted(self) -> None:
        self.preformatted -= 1

    def enclose(self, name: str, opening: str, closing: str) -> None:
        self.inside.add(name)
        self.opening += opening
        self.steps.append(partial(self.close_marks, name, opening, closing))

    def close_marks(self, name: str, opening: str, closing: str) -> None:
        self.inside.remove(name)
        if self.opening:
            self.opening = self.opening.removesuffix(opening)
        else:
            self.out(closing)

    def link(self, node: LexborNode) -> None:
        target = link_target(node.attrs.sget("href"), self.base_url)
        if target and "link" not in self.inside and (is_one_line(node) or len(node.text()) <= MAX_HEADING):
            self.enclose("link", "[", f"]({target})")

    def structure(self, node: LexborNode, tag: str) -> None:
        first = node.attrs.sget("start")
        self.lastWasList = False
        self.handle_tag(tag, {"start": first} if first.isdecimal() and len(first) < 9 else {}, start=True)
        self.indents.append(self.list_code_indent if tag == "li" else self.indents[-1])
        self.steps.append(partial(self.end_structure, tag))

    def end_structure(self, tag: str) -> None:
        self.indents.pop()
        if tag in ("ul", "ol"):
            self.list.pop()
            self.p_p = self.p_p if self.list else 2
        else:
            self.handle_tag(tag, {}, start=False)

    def table(self, node: LexborNode, rows: list[list[LexborNode | None]]) -> None:
        """One line a row, whatever the cells hold."""
        width = max(map(len, rows))
        steps: list[Step] = [child for child in node.iter() if child.tag == "caption"]
        steps += [self.paragraph, partial(self.inside.add, "cell")]
        for number, row in enumerate(rows):
            for cell in [*row, *[None] * (0 if number else width - len(row))]:
                steps += [partial(self.put, "|"), cell or self.gap]
            steps += [partial(self.put, "|"), self.pbr]
            if not number:
                steps += [partial(self.put, "|" + " --- |" * width), self.pbr]
        self.steps.extend(reversed([*steps, partial(self.inside.remove, "cell"), self.paragraph]))


def is_one_line(node: LexborNode) -> bool:
    tags = [inner.tag for inner in islice(node.traverse(), MAX_INLINE)]
    return len(tags) < MAX_INLINE and BLOCKS.isdisjoint(tags)


def link_target(href: str, base_url: str) -> str | None:
    """An absolute address that is safe to follow. A saved file has no address, so its relative links stay relative."""
    href = href.strip()
    if not href or href.startswith("#"):
        return None
    try:
        url = href if href.startswith(LINK_SCHEMES) else urljoin(base_url, href)
    except ValueError:
        return None
    if len(url) > MAX_URL or (":" in url.partition("/")[0] and not url.lower().startswith(LINK_SCHEMES)):
        return None
    target = quote(url, safe="%/:?#@!$&'*+,;=~", errors="replace")
    return target if base_url or url.lower().startswith(LINK_SCHEMES) else target.replace("&", "\\&")


def data_rows(table: LexborNode) -> list[list[LexborNode | None]]:
    """The cells, with None where one spans a neighbour's place. A table that only lays out the page has no rows."""
    rows = [row for group in table.iter() for row in group.iter() if row.tag == "tr"]
    if not 1 < len(rows) <= MAX_ROWS or table.css_first("td table,td h1,td h2"):
        return []
    grid: list[list[LexborNode | None]] = []
    covered: dict[int, int] = {}  # for a column, the last row that a cell above reaches
    for number, row in enumerate(rows):
        cells: list[LexborNode | None] = []
        for cell in (child for child in row.iter() if child.tag in ("td", "th")):
            while covered.get(len(cells), -1) >= number:
                cells.append(None)
            for place in range(span(cell, "colspan")):
                covered[len(cells)] = number + span(cell, "rowspan") - 1
                cells.append(None if place else cell)
            if len(cells) > MAX_COLUMNS or len(cell.text(strip=True)) > MAX_CELL:
                return []
        grid.append(cells)
    return [cells for cells in grid if cells] if max(map(len, grid)) > 1 else []


def span(cell: LexborNode, name: str) -> int:
    value = cell.attrs.sget(name)
    return min(MAX_COLUMNS, max(1, int(value[:4]))) if value.isdecimal() else 1
