"""Sitemaps: XML lists of pages, indexes of such lists and plain lists, gzipped or not."""

import html
import re
import zlib
from itertools import islice
from typing import NamedTuple

MAX_BYTES = 10_000_000
MAX_URLS = 50_000  # what the sitemap protocol allows

# Read by pattern and never as XML: no entity is expanded, and a file that is cut off or ill-formed still has its URLs.
LOCATION = re.compile(
    rb"<(?:(?!image|video)\w{1,20}:)?loc>\s{0,200}(?:<!\[CDATA\[\s{0,200})?(https?://[^\s<\]]{1,2000})"
)
LINE = re.compile(rb"^(?:\xef\xbb\xbf)?(https?://[^\s<]{1,2000})", re.MULTILINE)
INDEX = re.compile(rb"<(?:\w{1,20}:)?sitemapindex\b")


class Sitemap(NamedTuple):
    """The `urls` of an index are further sitemaps."""

    urls: list[str]
    is_index: bool = False


def read_sitemap(body: bytes) -> Sitemap:
    """Reads the first `MAX_URLS` URLs of the first `MAX_BYTES`. Anything that is not a sitemap has none."""
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_BYTES)
        except zlib.error:
            return Sitemap([])
    pattern = LOCATION if b"<" in body[:1000] else LINE
    matches = islice(pattern.finditer(body, 0, MAX_BYTES), MAX_URLS)
    urls = [match[1].decode(errors="replace") for match in matches]
    return Sitemap([html.unescape(url) if ";" in url else url for url in urls], bool(INDEX.search(body, 0, 5000)))
