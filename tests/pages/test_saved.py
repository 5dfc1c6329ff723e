import gzip

import pytest

from privobs.pages.formats import UnreadableError
from privobs.pages.page import Page
from privobs.pages.saved import read_page, stored_form, stored_page

TEXT = (
    "Ние обработваме вашите лични данни само с ваше съгласие и ги пазим, докато е необходимо за изпълнение на договора."
)


@pytest.mark.parametrize(
    ("head", "encoding"),
    [("", "utf-8"), ("", "utf-8-sig"), ("", "utf-16"), ('<meta charset="windows-1251">', "cp1251"), ("", "cp1251")],
)
def test_a_file_reads_the_same_in_any_encoding(tmp_path, head, encoding):
    (file := tmp_path / "saved.HTM").write_bytes(f"{head}<p>{TEXT}</p>".encode(encoding))
    assert read_page(file).content.text == TEXT


def test_a_stored_page_keeps_the_encoding_that_only_its_header_named():
    page = Page("https://a.test/", "<p>Łódź</p>".encode("iso8859-2"), encoding="iso8859-2")
    ending, media_type = stored_form(page)
    assert (ending, stored_page(page.body, media_type).source) == (".html", "<p>Łódź</p>")


def test_markdown_loses_its_front_matter(tmp_path):
    (file := tmp_path / "page.md").write_text("---\nlayout: plain\n---\n# Title\nText")
    assert read_page(file).content.text.split() == ["Title", "Text"]


def test_a_binary_file_is_refused(tmp_path):
    (file := tmp_path / "page.html").write_bytes(gzip.compress(str(list(range(3000))).encode(), mtime=0))
    with pytest.raises(UnreadableError, match="not HTML, text or PDF"):
        read_page(file)
