import pytest

from privobs.pages.formats import UnreadableError
from privobs.pages.markdown import markdown_of
from tests.support.documents import page_with

HOSTILE = {
    "nested": "<div>" * 10_000,
    "a million nested": "<div>" * 1_000_000,
    "end tags that close nothing": "<div></q>" * 30_000,
    "end tags in comments": "<div><!--</div>-->" * 30_000,
    "end tags that the parser ignores": "<span><div></span></div>" * 30_000,
    "attributes": "<p " + " ".join(f"a{number}" for number in range(50_000)) + ">",
    "formatting that is copied": "<p>" + "".join(f"<b id={number}>" for number in range(2000)) + "<p>x" * 2000,
    "much text, deep down": "<nav>" * 2000 + "word " * 1_000_000,
}
SLOPPY = {
    "long": "<div><p>A clause with <a href='/x'>a link</a>.</p></div>" * 20_000,
    "unclosed rows": "<table>" + "<tr><td><font size=2>cell<br><img src=x>" * 10_000,
    "a script full of tags": "<script>" + "x='<div>';" * 50_000 + "</script>",
    "a long attribute": '<p data-path="' + "1 2 " * 100_000 + '">',
}


@pytest.mark.parametrize("name", HOSTILE)
def test_markup_that_would_stall_the_parser_is_refused(name):
    with pytest.raises(UnreadableError, match="too many elements"):
        _ = page_with(HOSTILE[name]).tree


@pytest.mark.parametrize("name", SLOPPY)
def test_large_and_sloppy_pages_are_not(name):
    assert not page_with(SLOPPY[name]).is_too_complex


def test_a_page_deeper_than_python_recurses_is_read():
    page = page_with("<div><span>" * 1000 + "deep")
    assert markdown_of(page.content.root, page.url) == "deep\n"
