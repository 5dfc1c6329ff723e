"""Gets past a consent wall on a page that the browser has rendered."""

from contextlib import suppress
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from privobs.crawl.browsing import platforms_in_use
from privobs.crawl.responses import page_of
from privobs.pages.shell import may_be_wall


class BannerMiddleware:
    """On a page that scrapy-playwright holds open, a wall is answered, and the response becomes the page behind it."""

    def __init__(self, crawler: Crawler) -> None:
        self.stats, self.platforms = crawler.stats, platforms_in_use(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        if "parts" not in request.meta or "cached" in response.flags or not may_be_wall(page_of(response)):
            return response
        # Most crawls render nothing, and are spared Playwright's import.
        from playwright.async_api import Error

        from privobs.browser.building import lift_veil
        from privobs.consent.answering import pass_wall

        await lift_veil(page := request.meta["playwright_page"])
        with suppress(Error):  # the wall is still an answer
            if await pass_wall(page, self.platforms):
                await request.meta["parts"].wait_until_built()
                self.stats.inc_value("banner/wall_passed")
                body = (await page.content()).encode(errors="replace")
                return response.replace(url=page.url, status=200, body=body, encoding="utf-8")
        return response
