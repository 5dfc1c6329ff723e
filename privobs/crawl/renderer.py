"""One render: a fresh context, scrapy-playwright, and a deadline."""

import asyncio
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error, async_playwright
from playwright.async_api import TimeoutError as PlaywrightTimeoutError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.page import PageMethod

from privobs.browser.launch import context_options, hide_headless, launch
from privobs.browser.rendering import wait_until_built
from privobs.crawl.failures import FetchError
from privobs.crawl.spider import spider_of
from privobs.crawl.visit import Visit
from privobs.sites.status import Failure, Status


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.spider = crawler, spider_of(crawler)
        self.seconds = crawler.settings.getfloat("PRIVOBS_RENDER_SECONDS")
        self.max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._started = asyncio.ensure_future(self._start())

    async def _start(self) -> None:
        self._playwright = await async_playwright().start()
        self._browser = await launch(self._playwright, self.spider.config, await self.spider.proxy_url())

    async def render(self, request: Request, visit: Visit) -> Response:
        """Raises FetchError."""
        await asyncio.shield(self._started)
        try:
            async with (
                await self._browser.new_context(**context_options(self._browser)) as context,
                asyncio.timeout(self.seconds),
            ):
                response = await self._load(context, request, visit)
        except (TimeoutError, PlaywrightTimeoutError):
            raise FetchError(
                Failure(Status.TIMEOUT, "the browser did not finish the page in time", temporary=True)
            ) from None
        except Error as error:
            broken = Failure(Status.TCP_ERROR, error.message.splitlines()[0], temporary=True)
            raise FetchError(self.spider.proxy.failure(urlsplit(request.url).hostname or "") or broken) from None
        if not response.url.startswith("http"):
            raise FetchError(Failure(Status.REDIRECT_ERROR, "a script led to a page that does not load"))
        if (host := urlsplit(response.url).hostname or "") in self.spider.exclusions:
            raise FetchError(Failure(Status.EXCLUDED, f"{host} is on the exclusion list"))
        if len(response.body) > self.max_size:
            raise FetchError(Failure(Status.TOO_LARGE, f"the rendered page has over {self.max_size:,} bytes"))
        return response

    async def _load(self, context: BrowserContext, request: Request, visit: Visit) -> Response:
        """Cookies pass from one render of a visit to the next, so that a consent wall is met only once."""
        if visit.browser_cookies:
            await context.add_cookies(visit.browser_cookies)
        page = await context.new_page()
        await hide_headless(page)
        meta = {
            "visit": visit,
            "download_handler": "playwright",
            "playwright": True,
            "playwright_page": page,
            "playwright_include_page": True,
            "playwright_page_goto_kwargs": {"wait_until": "domcontentloaded"},
            "playwright_page_methods": [PageMethod(wait_until_built)],
            "banner": "pass",
            "dont_redirect": True,
            "dont_retry": True,
        }
        response = await self.crawler.engine.download_async(Request(request.url, meta=meta))
        visit.browser_cookies = list(await context.cookies())
        return response

    async def close(self) -> None:
        await self._browser.close()
        await self._playwright.stop()
