"""One fetched or saved page, parsed once."""

from dataclasses import dataclass, field
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser

from privobs.pages.content import Content, main_content, words_of
from privobs.pages.formats import html_of_markdown, html_of_pdf, html_of_text

HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})


@dataclass(eq=False)
class Page:
    """`url` is where redirects ended, `body` the bytes as they came, and `source` their text, if they have one."""

    url: str
    body: bytes = field(repr=False)
    source: str = field(repr=False)
    media_type: str = "text/html"
    encoding: str = "utf-8"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict, repr=False)  # names in lower case
    rendered: bool = False

    @property
    def is_html(self) -> bool:
        return self.media_type in HTML_TYPES

    @property
    def is_pdf(self) -> bool:
        return b"%PDF-" in self.body[:16]

    @cached_property
    def tree(self) -> LexborHTMLParser:
        """Shared by every reader of the page, so none may change it."""
        return LexborHTMLParser(self.source)

    @cached_property
    def document_tree(self) -> LexborHTMLParser:
        """`tree`, or for a PDF or a text file an HTML rendition. Raises UnreadableError for a PDF that is broken."""
        if self.is_pdf:
            return LexborHTMLParser(html_of_pdf(self.body))
        if self.is_html:
            return self.tree
        convert = html_of_markdown if self.media_type == "text/markdown" else html_of_text
        return LexborHTMLParser(convert(self.source))

    @cached_property
    def title(self) -> str:
        title = self.document_tree.css_first("title")
        return words_of(title) if title else ""

    @cached_property
    def content(self) -> Content:
        """The main content, with its `text` and `headings`."""
        return main_content(self.document_tree)
