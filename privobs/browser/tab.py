"""One page in a fresh context, with all that it does recorded by phase."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, Self

from playwright import async_api as playwright

from privobs.browser.chromium_traffic import ChromiumTraffic
from privobs.browser.firefox_traffic import FirefoxTraffic
from privobs.browser.launch import hide_headless
from privobs.browser.painting import Thumbnail
from privobs.browser.reading import read_to_end
from privobs.browser.recording import Recording, cookie_from
from privobs.browser.scripts import call, script
from privobs.browser.settling import PATIENCE_SECONDS, TIMER_SECONDS, responsive, see_off, settle
from privobs.browser.traces import note_traces, watch_traces
from privobs.net.names import same_site
from privobs.observations.records import Observations, Phase, Picture, Request, host_of, valid_text
from privobs.pages.page import Page

MAX_SOURCE_LENGTH = 5_000_000
NAVIGATION_SECONDS = 30
ERROR_PAGE_MILLISECONDS = 3000
TCF_MILLISECONDS = 1000
SCREENSHOT_MILLISECONDS = 15_000
MAX_PICTURES = 40
SECOND_NAVIGATION = "interrupted by another navigation"


class _Marks(NamedTuple):
    pages: int
    requests: int
    cookie_writes: int
    socket_messages: int
    probes: int


class Tab:
    """`page` is Playwright's, for what a study does by itself, such as typing. Methods raise Playwright's `Error`."""

    def __init__(self, page: playwright.Page, recording: Recording, traffic: ChromiumTraffic | FirefoxTraffic) -> None:
        self.page, self.context = page, page.context
        self._recording, self._traffic = recording, traffic
        self.shown_at = time.monotonic()  # when the last load had its document
        self.is_whole = True  # whether the page had all its parts when it last settled
        self.pictures: list[Picture] | None = None
        self._load_began = _Marks(0, 0, 0, 0, 0)
        self._shows_site = False
        self._thumbnail: Thumbnail | None = None

    @classmethod
    async def open(
        cls, context: playwright.BrowserContext, *, mobile: bool = False, user_agent: str | None = None
    ) -> Self:
        recording = Recording()
        await watch_traces(context, recording)
        await context.add_init_script(call("watch") + call("animations") + call("frame_loops"))
        await context.add_init_script(call("clock", {"longestTimer": TIMER_SECONDS * 1000}))
        page = await context.new_page()
        context.on("page", _close_popup)
        if context.browser and context.browser.browser_type.name == "firefox":
            tab = cls(page, recording, FirefoxTraffic(page, recording))
        else:
            session = await hide_headless(page, mobile=mobile, user_agent=user_agent)
            tab = cls(page, recording, ChromiumTraffic(page, session, recording))
            tab._thumbnail = Thumbnail(page, session, mobile=mobile)
            await asyncio.gather(tab._thumbnail.shrink(), tab.run_first(call("hidden_traffic")))
        await tab._traffic.start()
        return tab

    @property
    def observations(self) -> Observations:
        return self._recording.observations

    @property
    def phase(self) -> Phase:
        """The one being recorded. It is called "visit" until one is begun."""
        return self._recording.phase

    def begin(self, name: str) -> Phase:
        """Call `leave` first if the new phase must hold nothing that the present page still sends."""
        return self._recording.begin(name)

    async def leave(self) -> None:
        """What the page sends as it is left goes into the present phase."""
        await self.see_off()
        if self.page.url != "about:blank":
            await self._go("about:blank")

    async def see_off(self) -> None:
        """Tells the page that it is being left. That is enough where the tab is about to load another, or to close."""
        if self._shows_site:
            self._shows_site, events = False, self._recording.events
            if not await see_off(self.page, self._recording):
                self.phase.truncated = True
            if self._recording.events != events:
                await self._note_state()

    async def leave_as_stranger(self) -> None:
        """Removes the open site's own cookies and storage. Those of third parties stay."""
        site = host_of(self.page.url)
        await self.see_off()
        with suppress(playwright.Error):
            await self.page.evaluate(script("clear_storage"))
        await self.leave()
        for domain in {cookie["domain"] for cookie in await self.context.cookies()}:
            if same_site(domain, site):
                await self.context.clear_cookies(domain=domain)

    async def load(self, url: str, referer: str | None = None, seconds: float = NAVIGATION_SECONDS) -> Page:
        """Opens a page and lets it settle. Studies load through their visit, which applies robots.txt and limits."""
        await self.see_off()
        phase = self.phase
        self._load_began = _Marks(
            len(phase.pages),
            len(phase.requests),
            len(phase.cookie_writes),
            len(phase.socket_messages),
            len(phase.probes),
        )
        await self._go(url, referer, seconds)
        await self._stir()
        self.shown_at = time.monotonic()
        await self.settle()
        page = await self.snapshot()
        phase.pages.append(page.url)
        self._shows_site = True
        return page

    def discard_last_load(self) -> None:
        """What an error page or another site did is not this site's doing. Its cookies do stay in the jar."""
        phase, began, self._shows_site = self.phase, self._load_began, False
        del phase.pages[began.pages :], phase.requests[began.requests :]
        del phase.cookie_writes[began.cookie_writes :], phase.socket_messages[began.socket_messages :]
        del phase.probes[began.probes :]

    @property
    def last_requests(self) -> list[Request]:
        """Those of the last load, until another phase is begun."""
        return self.phase.requests[self._load_began.requests :]

    @property
    def last_navigation(self) -> Request | None:
        """The last request for a top-level page, be it answered or not."""
        return next(self._navigations(), None)

    async def _go(self, url: str, referer: str | None = None, seconds: float = NAVIGATION_SECONDS) -> None:
        self._recording.forget_flights()
        for last_try in (False, True):
            try:
                await self.page.goto(url, referer=referer, wait_until="commit", timeout=seconds * 1000)
            except playwright.Error as error:
                if "ERR_CERT" in error.message:  # its error page comes late, and would cut into the next load
                    with suppress(playwright.TimeoutError):
                        await self.page.wait_for_event("framenavigated", timeout=ERROR_PAGE_MILLISECONDS)
                # The page that is being left can cut in with a navigation of its own, and so can an error page.
                if last_try or SECOND_NAVIGATION not in error.message:
                    raise
            else:
                return

    async def _stir(self) -> None:
        """Speed plug-ins hold back all scripts, banner and trackers alike, until a visitor moves the mouse."""
        async with responsive():
            with suppress(playwright.TimeoutError):
                await self.page.wait_for_load_state("domcontentloaded", timeout=NAVIGATION_SECONDS * 1000)
            await self.page.mouse.move(2, 300)

    def _navigations(self) -> Iterator[Request]:
        requests = (request for phase in reversed(self.observations.phases) for request in reversed(phase.requests))
        return (request for request in requests if request.in_main_frame and request.resource_type == "document")

    async def settle(self, patience: float = PATIENCE_SECONDS) -> None:
        """Waits for the page's requests, and its timers of up to `patience` seconds. Then notes the jar."""
        self.is_whole = await settle(self.page, self._recording, patience)
        self.phase.truncated |= not self.is_whole
        await self._note_state()

    async def scroll(self) -> None:
        """Stays as a reader does: moves the pointer, scrolls to the end, and lets the page's later timers run."""
        self.is_whole &= await read_to_end(self.page, self._recording)
        self.phase.truncated |= not self.is_whole
        await self._note_state()

    async def _note_state(self) -> None:
        settled = time.time()
        self.phase.jar = [cookie_from(entry) for entry in await self.context.cookies()]
        await note_traces(self.page, self._recording)
        with suppress(playwright.Error):  # the page has moved on
            found = await self.page.evaluate(script("tc_string"), TCF_MILLISECONDS)
            self.phase.tc_string = valid_text(found) if isinstance(found, str) and found else None
            if self.phase.optional_groups is None and any(each.name == "OptanonConsent" for each in self.phase.jar):
                self.phase.optional_groups = await self.page.evaluate(script("optional_groups"))
        if isinstance(self._traffic, ChromiumTraffic):
            self._traffic.add_unannounced(before=settled)

    async def snapshot(self) -> Page:
        """The document as it stands now."""
        try:
            source = await self.page.evaluate(script("source"), MAX_SOURCE_LENGTH)
        except playwright.Error:  # it moved on just then
            await self.page.wait_for_load_state("domcontentloaded")
            source = await self.page.evaluate(script("source"), MAX_SOURCE_LENGTH)
        answer = next((each for each in self._navigations() if each.status and not each.error), None)
        source, headers = valid_text(str(source)), answer.response_headers if answer else {}
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower() or "text/html"
        status = (answer and answer.status) or 200
        return Page(self.page.url, source.encode(), media_type, status=status, headers=headers, rendered=True)

    async def screenshot(self) -> bytes | None:
        """A JPEG of the window, or None if the page would not hold still for one."""
        jpeg = None
        with suppress(playwright.Error):
            jpeg = await self.page.screenshot(type="jpeg", quality=60, caret="initial", timeout=SCREENSHOT_MILLISECONDS)
        if jpeg and self._thumbnail:
            await self._thumbnail.shrink()
        return jpeg

    async def photograph(self, control: playwright.ElementHandle | None, text: str) -> None:
        """If the tab has `pictures`, adds the top of the page, or as much lower as shows the control."""
        if self.pictures is None or len(self.pictures) >= MAX_PICTURES:
            return
        mark, window = None, self.page.viewport_size
        with suppress(playwright.Error):
            await self.page.evaluate(script("to_top"))
            if control and window:
                await control.scroll_into_view_if_needed(timeout=SCREENSHOT_MILLISECONDS)
                if box := await control.bounding_box():
                    across, down = 100 / window["width"], 100 / window["height"]
                    mark = box["x"] * across, box["y"] * down, box["width"] * across, box["height"] * down
        if jpeg := await self.screenshot():
            self.pictures.append(Picture(self.phase.name, time.time(), self.page.url, text, mark, jpeg))

    async def run_first(self, statement: str) -> None:
        """From the next load on, runs JavaScript before the scripts of each frame and, in Chromium, each worker."""
        await self.context.add_init_script(statement)
        if isinstance(self._traffic, ChromiumTraffic):
            self._traffic.worker_script += statement

    async def storage_state(self) -> playwright.StorageState:
        """Cookies and local storage, as JSON that a later tab can start from."""
        return await self.context.storage_state()


async def _close_popup(popup: playwright.Page) -> None:
    """A visitor's browser would have blocked it. Playwright's own pages have no opener."""
    with suppress(playwright.Error):
        if await popup.opener():
            await popup.close()
