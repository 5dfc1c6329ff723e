import pytest

from privobs.pages.formats import UnreadableError
from privobs.pages.page import Page
from privobs.pages.pdf import MAX_PAGES
from privobs.policies.extraction import document_markdown
from tests.support.documents import pdf_with


def markdown(body):
    return document_markdown(Page("https://fernway.test/terms", body, "application/pdf"))


def test_a_pdf_becomes_headings_paragraphs_and_lists():
    first = ["1. Your data", "We keep your <name> and your address for as long as the law tells us to, and"]
    second = ["no longer.", "- orders", "- letters"]
    assert markdown(pdf_with(first, second)) == (
        "## 1. Your data\n\n"
        "We keep your \\<name> and your address for as long as the law tells us to, and no longer.\n\n"
        "* orders\n* letters\n"
    )


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"%PDF-1.7 and then nothing", "damaged"),
        (pdf_with([]), "OCR"),
        (pdf_with(*[["page"]] * (MAX_PAGES + 1)), "301 pages"),
    ],
    ids=["broken", "scanned", "huge"],
)
def test_a_pdf_that_cannot_be_read_says_why(body, reason):
    with pytest.raises(UnreadableError, match=reason):
        markdown(body)
