"""A render's wait for the scripts and data that a page is built from, and what it spares the page."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error, Page, Request, Response
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from privobs.browser.scripts import call, script
from privobs.browser.settling import PATIENCE_SECONDS, QUIET_SECONDS
from privobs.net.names import same_site
from privobs.observations.records import host_of
from privobs.pages.scripts import needless_places
from privobs.pages.shell import PASSING_ERRORS, SHELL_CHARACTERS

# Playwright's own Blink settings, which say that there is a mouse, would be lost to a second such switch.
MOUSE = "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"
TEXT_ONLY = (f"--blink-settings=imagesEnabled=false,{MOUSE}", "--disable-remote-fonts")
DATA = frozenset({"xhr", "fetch"})
PARTS = DATA | {"script"}
NETWORK_SECONDS, TIMER_SECONDS = 5, 1
FILL = {"quiet": 400, "limit": 4000, "least": SHELL_CHARACTERS}
DOCUMENTS = 3


class Parts:
    """Follows the requests by which a page builds itself. `lost` has the site's own that met a passing fault."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self.pending: set[Request] = set()
        self.lost: list[str] = []
        self.lacks_script = False  # one threw, or one of the site's own did not load
        self._is_at_rest = self._has_data = False
        self._document: Response | None = None
        self._begun = 0
        page.on("request", self._begin)
        page.on("response", self._note_status)
        page.on("requestfinished", self._finish)
        page.on("requestfailed", self._fail)
        page.on("pageerror", self._note_error)

    async def wait_until_built(self) -> None:
        """A script may lead on to another document meanwhile; the wait then starts again."""
        for _ in range(DOCUMENTS):
            try:
                self._is_at_rest = await self._settle()
                break
            except Error:
                if self._page.is_closed():
                    raise
        with suppress(Error):  # a strict content security policy forbids it
            await self._page.evaluate(script("flatten"))

    async def _settle(self) -> bool:
        """After the load event only scripts and data are waited for, and not for ever on a page that keeps asking."""
        end = time.monotonic() + NETWORK_SECONDS
        with suppress(PlaywrightTimeoutError):
            await self._page.wait_for_load_state("load", timeout=NETWORK_SECONDS * 1000)
        while True:
            while self.pending and time.monotonic() < end:
                await asyncio.sleep(QUIET_SECONDS)
            begun, is_last = self._begun, time.monotonic() >= end
            is_filled = await self._page.evaluate(script("fill"), FILL)
            if (is_quiet := begun == self._begun and not self.pending) or is_last:
                return is_quiet and bool(is_filled)

    async def sole_source(self) -> bytes:
        """The markup, if the page came to rest and its scripts had no other data to build it from. Otherwise empty."""
        with suppress(Error):  # the browser no longer has it
            if self._document and self._is_at_rest and not self._has_data:
                return await self._document.body()
        return b""

    def _note_error(self, error: Error) -> None:
        self.lacks_script = True

    def _begin(self, request: Request) -> None:
        if request.resource_type in PARTS:
            self.pending.add(request)
            self._begun += 1

    def _note_status(self, response: Response) -> None:
        if response.request.is_navigation_request() and response.frame == self._page.main_frame:
            self._document = response
        if response.status >= 400 and self._is_own(response.request):
            self.lacks_script |= response.request.resource_type == "script"
            if response.status in PASSING_ERRORS:
                self.lost.append(response.url)

    def _finish(self, request: Request) -> None:
        self.pending.discard(request)
        self._has_data |= request.resource_type in DATA

    def _fail(self, request: Request) -> None:
        self.pending.discard(request)
        self._has_data |= request.resource_type in DATA and _is_network_fault(request)
        if self._is_own(request) and "ABORTED" not in (request.failure or ""):
            self.lacks_script |= request.resource_type == "script"
            # Another host may be gone for good, while this one has just answered.
            if host_of(request.url) == host_of(self._page.url) and _is_network_fault(request):
                self.lost.append(request.url)

    def _is_own(self, request: Request) -> bool:
        is_part = request.resource_type in PARTS and request.method == "GET"
        return is_part and same_site(host_of(request.url), host_of(self._page.url))

    def awaited(self) -> list[str]:
        """The site's own scripts that have not come yet."""
        return [each.url for each in self.pending if each.resource_type == "script" and self._is_own(each)]


def _is_network_fault(request: Request) -> bool:
    return any(sign in (request.failure or "") for sign in ("CONNECTION", "TIMED", "EMPTY"))


async def prepare(page: Page, *, is_patient: bool) -> None:
    """From the next load on, the page counts as built only when its short timers have run, and draws few frames."""
    timers = call("timers", (PATIENCE_SECONDS if is_patient else TIMER_SECONDS) * 1000)
    await page.add_init_script(call("veil") + call("animations") + call("frame_loops") + timers)


async def lift_veil(page: Page) -> None:
    """A page is laid out only if it may notice, or once this is called."""
    with suppress(Error):  # the page has moved on
        await page.evaluate(script("lift_veil"))


async def leave_out_needless(session: CDPSession, host: str) -> None:
    """Refuses media, and the trackers and players of others than `host`. No other request is held up."""

    async def refuse(event: dict[str, Any]) -> None:
        with suppress(Error):  # the tab has closed
            await session.send("Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"})

    places = [place for place in needless_places() if not same_site(place.partition("/")[0], host)]
    patterns = [{"urlPattern": f"http*://{names}{place}*"} for place in places for names in ("", "*.")]
    session.on("Fetch.requestPaused", refuse)
    await session.send("Fetch.enable", {"patterns": [*patterns, {"resourceType": "Media"}]})
