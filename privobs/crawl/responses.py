"""From Scrapy's response to the core's page."""

from weakref import WeakKeyDictionary

from scrapy.http import HtmlResponse, Response, TextResponse

from privobs.pages.page import Page

_pages: WeakKeyDictionary[Response, Page] = WeakKeyDictionary()


def page_of(response: Response) -> Page:
    """The same Page for every middleware and spider that asks, so that it is parsed once."""
    if (page := _pages.get(response)) is None:
        headers = {
            name.decode("latin-1").lower(): b"\n".join(values).decode("latin-1")
            for name, values in response.headers.items()
        }
        declared = headers.get("content-type", "").partition("\n")[0].partition(";")[0].strip().lower()
        page = _pages[response] = Page(
            response.url,
            response.body,
            "text/html" if isinstance(response, HtmlResponse) else declared or "application/octet-stream",
            response.encoding if isinstance(response, TextResponse) else None,
            response.status,
            headers,
            rendered="playwright" in response.flags,
        )
    return page
