"""Finds one document in a page that may hold several."""

from privobs.pages.page import Page
from privobs.policies.classifier import classify


def document_in(page: Page, kind: str) -> Page | None:
    """The page itself if it is a document of this kind."""
    return page if classify(page).kind == kind else None
