import gzip

import pytest

from privobs.pages.sitemap import MAX_BYTES, MAX_URLS, Sitemap, read_sitemap

URLS = ["https://a.test/", "https://a.test/?page=privacy&lang=en"]
XML = b"""<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>
  https://a.test/
</loc><image:image><image:loc>https://a.test/logo.png</image:loc></image:image></url>
<url><loc>https://a.test/?page=privacy&amp;lang=en</loc></url></urlset>"""


@pytest.mark.parametrize(
    "body",
    [
        XML,
        gzip.compress(XML),
        XML.removesuffix(b"</url></urlset>"),
        "".join(f"<sm:loc><![CDATA[{url}]]></sm:loc>" for url in URLS).encode(),
        "\r\n".join(URLS).encode("utf-8-sig"),
    ],
)
def test_every_form_of_sitemap_gives_its_pages(body):
    assert read_sitemap(body) == Sitemap(URLS)


def test_an_index_is_told_from_a_list_of_pages():
    body = b"<sitemapindex><sitemap><loc>https://a.test/pages.xml</loc></sitemap></sitemapindex>"
    assert read_sitemap(body) == Sitemap(["https://a.test/pages.xml"], is_index=True)


@pytest.mark.parametrize("body", [b"", b"\x1f\x8bbroken", b"<html>\nhttps://a.test/\n</html>", b"<loc>file:///x</loc>"])
def test_what_is_not_a_sitemap_has_no_pages(body):
    assert read_sitemap(body).urls == []


def test_entities_are_never_expanded():
    body = b'<!DOCTYPE x [<!ENTITY big "boom">]><urlset><url><loc>https://a.test/&big;</loc></url></urlset>'
    assert read_sitemap(body).urls == ["https://a.test/&big;"]


def test_reading_stops_at_the_limits():
    entry = b"<loc>https://a.test/</loc>"
    assert len(read_sitemap(entry * (MAX_URLS + 1)).urls) == MAX_URLS
    assert len(read_sitemap(gzip.compress(entry + b" " * MAX_BYTES + entry, 1)).urls) == 1
