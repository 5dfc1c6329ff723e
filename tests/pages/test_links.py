import gzip
from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from privobs.pages.links import (
    MAX_BYTES,
    MAX_LINKS,
    MAX_URLS,
    Link,
    Resolver,
    Sitemap,
    frame_links,
    page_links,
    read_sitemap,
    translation_links,
)
from privobs.pages.page import Page

URL = "https://a.test/shop/index.html?page=2"


def page(html, url=URL):
    return Page(url, html.encode())


@pytest.mark.parametrize(
    "html",
    [
        '<a href="/privacy">Privacy</a>',
        '<a href=" ../pri\nvacy ">\n <b>Privacy</b> </a>',
        '<a href="//a.test/privacy" onclick="track(\'/clicks/footer\')">Privacy</a>',
        '<base href="https://a.test/"><a href="privacy">Privacy</a>',
        '<base href="http://[bad"><a href="/privacy">Privacy</a>',
        "<span onclick=\"window.location.href='/privacy'\">Privacy</span>",
        "<a href=\"#\" onclick=\"window.open('../privacy', 'popup')\">Privacy</a>",
        "<a href=\"javascript:showPopup('/privacy')\">Privacy</a>",
        '<div data-href="/privacy">Privacy</div>',
        '<button formaction="/privacy">Privacy</button>',
        '<a href="/privacy"><img src="lock.png" alt="Privacy"></a>',
        '<a href="/privacy" aria-label="Privacy"><svg></svg></a>',
        '<a href="/privacy" mattooltip="Privacy"><mat-icon aria-hidden="true">shield_lock</mat-icon></a>',
        '<a href="/privacy" data-bs-title="Privacy"><i class="bi-lock"></i></a>',
        '<map><area href="/privacy" alt="Privacy"></map>',
        '<a href="/privacy">Privacy</a><a href="/privacy">Privacy</a>',
    ],
)
def test_every_way_of_linking_gives_the_same_link(html):
    assert page_links(page(html)) == [Link("https://a.test/privacy", "Privacy")]


@pytest.mark.parametrize(
    "href",
    ["http://[bad", "http://a.test:port/", "http://:80/", "mailto:a@a.test", "file:///etc/passwd", "/" + "x" * 3000],
)
def test_a_malformed_or_foreign_link_loses_only_itself(href):
    links = page_links(page(f'<a href="{href}">Bad</a><a href="/privacy.pdf">Privacy</a>'))
    assert links == [Link("https://a.test/privacy.pdf", "Privacy")]


def test_a_control_leads_to_the_page_itself_and_names_its_target():
    links = page_links(page('<button data-bs-target="#terms">Terms</button><a href="javascript:void(0)">Privacy</a>'))
    assert links == [Link(URL + "#terms", "Terms"), Link(URL, "Privacy")]


def test_a_page_of_100000_links_keeps_those_of_its_header_and_footer():
    filler = "".join(f'<a href="/{number}">x</a>' for number in range(100_000))
    links = page_links(page(f'<a href="/terms">Terms</a>{filler}<a href="/privacy">Privacy</a>'))
    assert (len(links), links[0].text, links[-1].text) == (MAX_LINKS, "Terms", "Privacy")


def test_frames_and_embedded_files_are_listed():
    html = '<iframe src="about:blank" data-src="/a" title="Policy"></iframe><object data="/b.pdf"></object><iframe>'
    assert frame_links(page(html)) == [Link("https://a.test/a", "Policy"), Link("https://a.test/b.pdf")]


def test_translations_carry_their_language():
    html = '<link rel="alternate" hreflang="en-GB" href="/en/"><a hreflang="de" href="/de/">Deutsch</a>'
    assert translation_links(page(html)) == [Link("https://a.test/en/", "", "en-GB")]
    assert page_links(page(html)) == [Link("https://a.test/de/", "Deutsch", "de")]


def test_a_file_has_no_links():
    assert page_links(Page(URL, b"%PDF-<a href=/x>x</a>", "application/pdf")) == []


@given(st.from_regex(r"(/|https://b\.test/|\.\./)?([a-z.]{1,3}/){0,3}[a-z]{1,3}(\?[a-z]=1)?", fullmatch=True))
def test_the_shortcuts_resolve_as_the_standard_library_does(reference):
    assert Resolver(page(""))(reference) == urljoin(URL, reference)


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
