"""One fetched or saved page, parsed on first need."""

from codecs import BOM_UTF8
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import urljoin

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from privobs.pages.assembly import assemble
from privobs.pages.complexity import is_too_complex
from privobs.pages.content import Content, words_of
from privobs.pages.formats import UnreadableError, html_of_markdown, html_of_text
from privobs.pages.pdf import pdf_text
from privobs.pages.pruning import main_content
from privobs.pages.readable import readable_body

HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
PDF_TYPE = "application/pdf"
UNSEEN = frozenset({"script", "style", "noscript", "template", "title"})
MUCH_TEXT = 1500  # characters


@dataclass(eq=False)
class Page:
    """`url` is where redirects ended, and `body` the bytes as they came. `encoding` is None if they are no text."""

    url: str
    body: bytes = field(repr=False)
    media_type: str = "text/html"
    encoding: str | None = "utf-8"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict, repr=False)  # names in lower case
    rendered: bool = False
    lost_parts: tuple[str, ...] = ()  # the site's own scripts and data that met a passing fault in the browser
    lacks_script: bool = False  # whether one of its own scripts failed there, be it for good
    opened_at: str = ""  # the address that the browser was given; the one that its scripts went on to may not load
    source_size: int = 0  # of the markup that the browser was sent, if it would surely build the same from it again

    @property
    def is_html(self) -> bool:
        return self.media_type in HTML_TYPES

    @property
    def is_pdf(self) -> bool:
        return b"%PDF-" in self.body[:16]

    @cached_property
    def is_too_complex(self) -> bool:
        """Whether the markup would stall the parser. Then `tree`, and all that needs it, raises UnreadableError."""
        return is_too_complex(self._markup)

    @property
    def source(self) -> str:
        return html_to_unicode(f"charset={self.encoding}", self.body)[1] if self.encoding else ""

    @cached_property
    def _markup(self) -> bytes:
        """In UTF-8, as the parser takes it. Most pages came that way, and are never decoded as a whole."""
        return self.body.removeprefix(BOM_UTF8) if self.encoding == "utf-8" else self.source.encode(errors="replace")

    @cached_property
    def tree(self) -> LexborHTMLParser:
        """Shared by every reader of the page, so none may change it."""
        if self.is_too_complex:
            raise UnreadableError("The page has too many elements, or nests them too deeply, to be read.")
        return assemble(LexborHTMLParser(self._markup, options=LexborDocumentOptions.WO_EVENTS))

    @cached_property
    def pdf_text(self) -> str | UnreadableError:
        """Reading a PDF can take seconds, so a crawl asks for this in a thread first."""
        try:
            return pdf_text(self.body)
        except UnreadableError as error:
            return error

    @cached_property
    def document_tree(self) -> LexborHTMLParser:
        """`tree`, or for a PDF or a text file an HTML rendition. Raises UnreadableError for a PDF that is broken."""
        if self.is_pdf or self.media_type == PDF_TYPE:
            if isinstance(self.pdf_text, UnreadableError):
                raise self.pdf_text
            return self.with_html(html_of_text(self.pdf_text)).tree
        if self.is_html:
            return self.tree
        convert = html_of_markdown if self.media_type == "text/markdown" else html_of_text
        return self.with_html(convert(self.source)).tree

    @cached_property
    def title(self) -> str:
        head = self.document_tree.head
        title = head.css_first("title") if head else None
        return words_of(title) if title else ""

    @cached_property
    def visible_characters(self) -> int:
        """Counted only as far as `MUCH_TEXT`, and in paragraphs first, so it costs little on an ordinary page."""
        if sum(len(paragraph.text(deep=False, strip=True)) for paragraph in self.tree.tags("p")[:60]) >= MUCH_TEXT:
            return MUCH_TEXT
        count = 0
        for node in self.tree.body.traverse(include_text=True, skip_empty=True) if self.tree.body else ():
            if node.is_text_node and node.parent and node.parent.tag not in UNSEEN:
                count += len((node.text_content or "").strip())
                if count >= MUCH_TEXT:
                    return MUCH_TEXT
        return count

    @cached_property
    def has_scripts(self) -> bool:
        return self.is_html and self.tree.css_first("script:not([type*=json]), body[onload]") is not None

    @cached_property
    def base_url(self) -> str:
        """What the page's relative links start from."""
        base = self.document_tree.css_first("base[href]")
        try:
            return urljoin(self.url, base.attrs.sget("href").strip()) if base else self.url
        except ValueError:
            return self.url

    @cached_property
    def readable(self) -> LexborNode:
        """The body without code, controls and consent dialogs. Shared, like `tree`."""
        return readable_body(self.document_tree)

    @cached_property
    def content(self) -> Content:
        """The main content, with its `text` and `headings`."""
        return main_content(self.readable, self.base_url)

    def drop_tree(self) -> None:
        """Frees what takes ten times the memory of `body`. `content` stays, and the rest is parsed again on need."""
        for name in ("tree", "document_tree", "readable", "_markup"):
            vars(self).pop(name, None)

    def with_html(self, html: str) -> "Page":
        """A page at the same address that holds other markup, such as one section of this one."""
        return replace(self, body=html.encode(errors="replace"), media_type="text/html", encoding="utf-8")
