import pytest

from privobs.errors import PrivobsError
from privobs.policies.extraction import Extractor, document_markdown
from tests.support.documents import PRIVACY, framed, page_with


def test_readability_js_extracts_the_article_and_drops_what_is_hidden():
    page = page_with(framed(f'{PRIVACY}<p>Ask <a href="dpo">the café</a>.</p><p hidden>A collapsed clause.</p>'))
    markdown = document_markdown(page, "privacy", Extractor.named("Readability"))
    assert "### Your rights" in markdown
    assert markdown.endswith("Ask [the café](https://fernway.test/legal/dpo).\n")
    assert "A collapsed clause." in document_markdown(page, "privacy")


def test_without_node_it_says_so_and_uses_no_other_algorithm(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(PrivobsError, match=r"needs Node\.js"):
        Extractor.named("readability")
