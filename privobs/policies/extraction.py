"""From a page to the Markdown of one document on it."""

from collections.abc import Container
from enum import StrEnum

from privobs.errors import PrivobsError
from privobs.pages.markdown import markdown_of
from privobs.pages.page import Page
from privobs.pages.readability import article_of, prepare
from privobs.policies.kinds import KINDS
from privobs.policies.sections import document_in

EXTRACTOR_VERSION = 3
"""Raised whenever the same page can give other Markdown, so that a change of ours is never taken for the site's."""


class Extractor(StrEnum):
    DEFAULT = "default"
    READABILITY = "readability"

    @classmethod
    def named(cls, name: str | None) -> "Extractor":
        """The extractor that the `EXTRACTOR` setting names, once it is known to work here."""
        try:
            extractor = cls((name or "").strip().lower() or cls.DEFAULT)
        except ValueError:
            raise PrivobsError(f"EXTRACTOR must be {' or '.join(cls)}, not {name!r}.") from None
        if extractor is cls.READABILITY:
            prepare()
        return extractor

    @property
    def label(self) -> str:
        return f"{self}-{EXTRACTOR_VERSION}"

    @property
    def media_type(self) -> str:
        """To keep its Markdown under, so that history knows what made it."""
        return f"text/markdown; charset=utf-8; extractor={self.label}"


def extractor_in(media_type: str) -> str:
    """The label in an `Extractor.media_type`."""
    return media_type.partition("extractor=")[2]


def source_name(kind: str, names: Container[str]) -> str | None:
    """Which of a visit's files is the page that the document of this kind was extracted from."""
    return next((name for ending in (".html", ".pdf", ".txt") if (name := KINDS[kind].stem + ending) in names), None)


def document_markdown(page: Page, kind: str | None = None, extractor: Extractor = Extractor.DEFAULT) -> str:
    """Only the document of that kind, if the page holds several; otherwise all its main content.

    Raises UnreadableError for a page that cannot be read.
    """
    part = (document_in(page, kind) if kind else None) or page
    if extractor is Extractor.READABILITY and part.is_html and not part.is_pdf:
        return markdown_of(article_of(part), part.base_url)
    return markdown_of(part.content.root, part.content.base_url)
