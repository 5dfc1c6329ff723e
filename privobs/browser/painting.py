"""Chromium paints a thumbnail of the void beside a tab's page, since only screenshots need pixels."""

from contextlib import suppress
from itertools import cycle

from playwright.async_api import CDPSession, Error, Page

ASIDE = 1_000_000  # pixels; so far from the page, none of its images is decoded
# Chromium skips a request that repeats this session's last one, even where a screenshot has undone that.
SCALES = (1 / 32, 1 / 33)


class Thumbnail:
    """The page cannot tell: its layout, frames and observers are those of the whole window."""

    def __init__(self, page: Page, session: CDPSession, *, mobile: bool) -> None:
        self._page, self._session, self._mobile = page, session, mobile
        self._scales = cycle(SCALES)

    async def shrink(self) -> None:
        """Holds until the next screenshot, which Playwright takes at full size."""
        if not (size := self._page.viewport_size):
            return
        # All but `viewport` repeats what Playwright has set, which this replaces.
        metrics = {**size, "screenWidth": size["width"], "screenHeight": size["height"], "deviceScaleFactor": 1}
        orientation = {"angle": 0, "type": "portraitPrimary" if self._mobile else "landscapePrimary"}
        viewport = {**size, "x": ASIDE, "y": 0, "scale": next(self._scales)}
        with suppress(Error):  # the page has crashed, as its next use will tell
            await self._session.send(
                "Emulation.setDeviceMetricsOverride",
                metrics | {"mobile": self._mobile, "screenOrientation": orientation, "viewport": viewport},
            )
