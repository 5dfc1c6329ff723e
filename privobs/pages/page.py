"""One fetched or saved page, parsed once."""

from dataclasses import dataclass, field
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser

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
