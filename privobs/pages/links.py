"""Every way in which a site leads somewhere: anchors, frames, elements that a script makes clickable, and sitemaps."""

import html
import re
import zlib
from collections.abc import Container, Iterator, Mapping
from itertools import islice
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborNode

from privobs.pages.page import Page

MAX_LINKS = 5000
MAX_TEXT_LENGTH = 200
MAX_URL_LENGTH = 2000

URL_ATTRIBUTES = ("data-href", "data-url", "data-link", "data-target-url", "formaction", "routerlink")
TARGET_ATTRIBUTES = ("data-bs-target", "data-target", "aria-controls", "popovertarget", "data-modal", "data-open")
CLICKABLE = "a,area,button,summary,[role=link],[role=button]," + ",".join(
    f"[{name}]" for name in ("onclick", "data-privobs-control", *URL_ATTRIBUTES)
)
ICON_FONTS = "[aria-hidden=true],[class*=material-icons],[class*=material-symbols]"
FRAMES = ":not(noscript)>:is(iframe,frame,embed,object)"

URL_IN_SCRIPT = re.compile(
    r"""(?:location(?:\.href)?\s*=|\b(?:open|location\.assign|location\.replace)\s*\()\s*["'`]([^"'`]+)["'`]"""
    r"""|["'`]((?:https?:)?/[^"'`\s]+|[^"'`\s]+\.(?:html?|php|aspx?|pdf))["'`]"""
)
LIGATURE = re.compile(r"[a-z_]+")  # what an icon font draws as one picture
TOOLTIP = re.compile(r"(?:tooltip|tippy-content|-tip|-title)$")
PLAIN_WEB_URL = re.compile(r"https?://[\w.-]+(?:[/?#]|$)", re.ASCII)
IGNORED_IN_URLS = re.compile(r"[\t\r\n]")


class Link(NamedTuple):
    """A control that opens something on the page itself has the page's URL, with a fragment if it names its target."""

    url: str
    text: str = ""
    language: str = ""  # its hreflang


class Resolver:
    """Makes a page's references absolute."""

    def __init__(self, page: Page) -> None:
        self.page_url = page.url.partition("#")[0]
        self.route = page.url if is_route(page.url) else None
        self.base = web_url(page.url, page.base_url) or page.url
        self.origin = "/".join(re.split("[/?#]", self.base, maxsplit=3)[:3])

    def __call__(self, reference: str) -> str | None:
        """As `web_url`, but quicker."""
        reference = reference.strip()
        if len(reference) > MAX_URL_LENGTH:
            return None
        if not reference.isprintable():
            reference = IGNORED_IN_URLS.sub("", reference)
        if not reference or reference[0] == "#":
            return self.route if self.route and not is_route(reference) else self.page_url + reference
        # The two usual forms skip urljoin, which would cost more than all else in listing links.
        if "/." not in reference:
            if reference[0] == "/" and not reference.startswith("//"):
                return self.origin + reference
            if PLAIN_WEB_URL.match(reference):
                return reference
        return web_url(self.base, reference)


def is_route(url: str) -> bool:
    """Whether the fragment selects a page of a single-page application, and not a place on a page."""
    fragment = url.partition("#")[2]
    return fragment.startswith(("/", "!")) and bool(fragment.strip("/!"))


def page_links(page: Page, without: Container[str] = ()) -> list[Link]:
    """Each link once, in the page's order, less those to the URLs in `without`.

    Past `MAX_LINKS` the middle is left out, since legal links are at the ends.
    """
    return _links(page, _select(page, CLICKABLE), without)


def last_links(page: Page, count: int) -> list[Link]:
    """Those of the last `count` anchors, which is where a footer is, at a fraction of the cost of all."""
    return _links(page, _select(page, "a[href]")[-count:])


def footer_links(page: Page) -> list[Link]:
    return _links(page, _select(page, ":is(footer,[role=contentinfo],div[class*=footer i],div[id*=footer i]) a"))


def frame_links(page: Page) -> list[Link]:
    """The pages and files that this one shows inside itself."""
    return list(_references(page, FRAMES, ("src", "data-src", "data")))


def option_links(page: Page) -> list[Link]:
    """The choices of a drop-down list whose values are addresses."""
    resolve, options = Resolver(page), _select(page, "option[value*='/']")
    return [Link(url, _label(each, {})) for each in options if (url := resolve(each.attrs.sget("value")))]


def menu_labels(page: Page) -> list[str]:
    """By which to press the menus that a browser found closed and empty."""
    return [node.attrs.sget("data-privobs-menu") for node in _select(page, "[data-privobs-menu]")]


def translation_links(page: Page) -> list[Link]:
    """The versions in other languages that the page's head declares."""
    return list(_references(page, "link[hreflang]", ("href",)))


def _select(page: Page, selector: str) -> list[LexborNode]:
    nodes = page.tree.css(selector) if page.is_html else []
    return nodes[: MAX_LINKS // 2] + nodes[-MAX_LINKS // 2 :] if len(nodes) > MAX_LINKS else nodes


def _links(page: Page, nodes: list[LexborNode], without: Container[str] = ()) -> list[Link]:
    if not nodes:
        return []
    resolve = Resolver(page)
    links: dict[Link, None] = {}
    for node in nodes:
        attributes = node.attributes
        if (url := resolve(_reference(attributes))) and url not in without:
            links[Link(url, _label(node, attributes), attributes.get("hreflang") or "")] = None
    return list(links)


def _references(page: Page, selector: str, names: tuple[str, ...]) -> Iterator[Link]:
    if not (nodes := _select(page, selector)):
        return
    resolve = Resolver(page)
    for node in nodes:
        attributes = node.attributes
        urls = (resolve(reference) for name in names if (reference := attributes.get(name)))
        if url := next(filter(None, urls), None):
            yield Link(url, attributes.get("title") or "", attributes.get("hreflang") or "")


def _reference(attributes: Mapping[str, str | None]) -> str:
    href = (attributes.get("href") or "").strip()
    is_script = href[:11].lower() == "javascript:"
    if href and href not in ("#", "#!") and not is_script:
        return href
    for name in URL_ATTRIBUTES:
        if reference := attributes.get(name):
            return reference
    script = (attributes.get("onclick") or "") + (href if is_script else "")
    if match := URL_IN_SCRIPT.search(script[:MAX_URL_LENGTH]):
        return (match[1] or match[2]).replace("\\/", "/")
    target = next(filter(None, map(attributes.get, TARGET_ATTRIBUTES)), None)
    return "#" + target.removeprefix("#") if target else ""


def _label(node: LexborNode, attributes: Mapping[str, str | None]) -> str:
    text = node.text(separator=" ", skip_empty=True).strip()
    if len(text) < 2 or (LIGATURE.fullmatch(text) and node.css_first(ICON_FONTS)):
        image = node.css_first("img[alt]")
        tips = (value for name, value in attributes.items() if TOOLTIP.search(name))
        names = (*map(attributes.get, ("aria-label", "title", "alt", "value")), *tips)
        text = next(filter(None, names), None) or (image and image.attributes["alt"]) or text
    return " ".join(text.split(maxsplit=MAX_TEXT_LENGTH))[:MAX_TEXT_LENGTH]


def web_url(base: str, reference: str) -> str | None:
    """The absolute URL, or None for a malformed reference and for any scheme but HTTP(S)."""
    try:
        url = urljoin(base, reference)
        parts = urlsplit(url)
        return url if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 else None
    except ValueError:
        return None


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
