"""One render: a fresh context, scrapy-playwright, and a deadline."""

import asyncio
from dataclasses import replace

from playwright.async_api import Error, Page
from playwright.async_api import Request as PageRequest
from playwright.async_api import TimeoutError as PlaywrightTimeoutError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy_playwright.page import PageMethod

from privobs.browser.building import TEXT_ONLY, Parts, leave_out_needless, prepare
from privobs.browser.launch import hide_headless
from privobs.browser.painting import Thumbnail
from privobs.browser.pool import Browsers
from privobs.browser.pressing import mark_controls, press
from privobs.browser.profiles import default_profile
from privobs.crawl.browsing import RETRY_SECONDS, browser_failure, browser_options, despite_lost_browser, oversize
from privobs.crawl.responses import FetchError, page_of
from privobs.crawl.spider import spider_of
from privobs.crawl.visit import Visit
from privobs.net.status import Failure, Status
from privobs.observations.records import host_of
from privobs.pages.shell import is_refusal

ROUTING_SETTINGS = ("PLAYWRIGHT_ABORT_REQUEST", "PLAYWRIGHT_PROCESS_REQUEST_HEADERS")


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.spider = crawler, spider_of(crawler)
        self.seconds = crawler.settings.getfloat("PRIVOBS_RENDER_SECONDS")
        self.keeps_cookies = crawler.settings.getbool("COOKIES_ENABLED")
        self.profile = replace(default_profile(self.spider.config), switches=TEXT_ONLY)
        self.is_routed = any(map(crawler.settings.get, ROUTING_SETTINGS))
        self.browsers = Browsers(self.spider.network, self.spider.exclusions, browser_options(crawler.settings))

    async def render(self, request: Request, visit: Visit) -> Response | Request:
        """A request is for the document that a press asked for. Raises FetchError."""
        for is_last in (False, True):
            answer = await despite_lost_browser(self.crawler, lambda: self._render(request, visit))
            if is_last or isinstance(answer, Request) or not page_of(answer).lost_parts:
                break
            self.crawler.stats.inc_value("rendering/lost_part")
            await asyncio.sleep(RETRY_SECONDS)
        return answer

    async def _render(self, request: Request, visit: Visit) -> Response | Request:
        with visit.clock_stopped():
            self.crawler.stats.set_value("versions/chromium", (await self.browsers.browser(self.profile)).version)
        hosts = [host_of(request.url)]

        def note_host(asked: PageRequest) -> None:
            if asked.is_navigation_request() and not asked.frame.parent_frame:
                hosts.append(host_of(asked.url))

        try:
            async with asyncio.timeout(self.seconds), self.browsers.context(self.profile) as context:
                (page := await context.new_page()).on("request", note_host)
                parts = Parts(page)
                response = await self._press(page, request, await self._load(page, request, visit, parts), parts)
                source = await parts.sole_source() if request.meta.get("patient") else b""
                if self.keeps_cookies:
                    visit.browser_cookies = list(await context.cookies())
        except (TimeoutError, PlaywrightTimeoutError):
            raise FetchError(Failure(Status.TIMEOUT, "the browser did not finish in time", temporary=True)) from None
        except Error as error:
            raise FetchError(self.browsers.failure(self.profile, hosts[-1]) or browser_failure(error)) from None
        if isinstance(response, Request):
            return response
        if not response.url.startswith("http"):
            nowhere = Failure(Status.REDIRECT_ERROR, "a script led to a page that does not load")
            raise FetchError(self.spider.exclusions.objection(hosts[-1]) or nowhere)
        if failure := oversize(response.body, self.crawler.settings):
            raise FetchError(failure)
        built = page_of(response)
        built.lost_parts, built.lacks_script = (*parts.lost, *parts.awaited()), parts.lacks_script
        built.opened_at, built.source_size = request.url, len(source)
        return response

    async def _load(self, page: Page, request: Request, visit: Visit, parts: Parts) -> Response:
        """Cookies pass from one render of a visit to the next, so that a consent wall is met only once."""
        if visit.browser_cookies:
            await page.context.add_cookies(visit.browser_cookies)
        session = await hide_headless(page, user_agent=self.browsers.user_agent)
        await asyncio.gather(
            Thumbnail(page, session, mobile=False).shrink(),
            leave_out_needless(session, host_of(request.url)),
            prepare(page, is_patient=bool(request.meta.get("patient"))),
        )

        async def build(page: Page) -> None:
            await parts.wait_until_built()
            await mark_controls(page)

        meta = {
            "visit": visit,
            "download_handler": "playwright",
            "playwright": True,
            "playwright_page": page,
            "playwright_include_page": True,
            "playwright_page_goto_kwargs": {"wait_until": "domcontentloaded"},
            "playwright_page_methods": [PageMethod(build)],
            "playwright_page_init_callback": None if self.is_routed else _stop_routing,
            "parts": parts,
            "dont_redirect": True,
            "dont_retry": True,
            "dont_cache": bool(request.meta.get("presses")),
        }
        return await self.crawler.engine.download_async(Request(request.url, meta=meta))

    async def _press(self, page: Page, request: Request, response: Response, parts: Parts) -> Response | Request:
        """What the request's presses bring into view: a page, a part of one, or nothing."""
        labels = list(request.meta.get("presses", ()))
        while labels and not is_refusal(page_of(response)):
            if not (opened := await press(page, label := labels.pop(0), parts)):
                raise FetchError(Failure(Status.BAD_CONTENT_TYPE, f'the browser found no "{label}" to press'))
            if opened.asked.startswith("http"):
                rendering = "always" if labels else "if needed"
                return request.replace(url=opened.asked, meta=request.meta | {"presses": labels, "render": rendering})
            is_whole = opened.part is None or request.meta.get("whole_page")
            body = (await page.content() if is_whole else opened.part or "").encode(errors="replace")
            response = HtmlResponse(page.url, body=body, encoding="utf-8", flags=["playwright"], request=request)
        return response

    async def close(self) -> None:
        await self.browsers.close()


async def _stop_routing(page: Page, request: Request) -> None:
    """The plugin would lead each of the page's requests through Python, only to let it go on."""
    await page.unroute_all()
