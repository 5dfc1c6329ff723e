"""Waiting until a page has done what it is going to do.

A fixed wait is too long for a page that is finished and too short on a busy machine. So this asks the page which
timers it has set, and waits for those that fall due within the patience and for the requests that follow.
"""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from playwright.async_api import Error, Frame, Page

from privobs.browser.recording import Recording
from privobs.browser.scripts import script

PATIENCE_SECONDS = 2.5  # counted from the load event
GRACE_SECONDS = 1.5  # for what the last timers start, on a page that never falls quiet
QUIET_SECONDS = 0.12
LONGEST_NAP_SECONDS = 0.5
LOAD_SECONDS = 15  # one stuck image can hold back the load event for good
LIMIT_SECONDS = 30
FRAME_SECONDS = 5
MAX_FRAMES = 50


class _Activity(NamedTuple):
    document: float
    loading: bool
    wait: float | None  # seconds until the last timer within the horizon is due


async def settle(page: Page, recording: Recording, patience: float = PATIENCE_SECONDS) -> None:
    began = time.monotonic()
    horizon, document, quiet_at = began + patience, None, None
    while (now := time.monotonic()) < began + LIMIT_SECONDS:
        main = await _activity(page.main_frame, horizon)
        loading = main is None or (main.loading and now < began + LOAD_SECONDS)
        if main is None or loading or document not in (None, main.document):
            horizon = time.monotonic() + patience
        wait = main.wait if main else None
        if main and not loading and document in (None, main.document) and wait is None:
            if now > horizon + GRACE_SECONDS and not recording.awaits_answer(begun_before=horizon):
                return
            quiet = not recording.awaits_answer() and not await _busy_elsewhere(page, horizon)
            if quiet and quiet_at == recording.events:
                return
            quiet_at = recording.events if quiet else None
        else:
            quiet_at = None
        document = main.document if main else document
        await asyncio.sleep(min(max(wait or 0, QUIET_SECONDS), LONGEST_NAP_SECONDS))


def live_frames(page: Page) -> list[Frame]:
    """The page's inner frames, less those that wait to be scrolled to: these have no document to ask."""
    return [frame for frame in page.frames if frame.parent_frame and frame.url][:MAX_FRAMES]


async def _activity(frame: Frame, horizon: float) -> _Activity | None:
    """None while the frame changes documents."""
    try:
        state = await frame.evaluate(script("activity"), (horizon - time.monotonic()) * 1000)
    except Error as error:
        if frame.page.is_closed() or "crashed" in error.message:
            raise
        return None
    return _Activity(state["document"], state["loading"], None if state["wait"] is None else state["wait"] / 1000)


async def _busy_elsewhere(page: Page, horizon: float) -> bool:
    """A worker's timers cannot be seen, so a page that has one gets the whole patience."""
    if page.workers and time.monotonic() < horizon:
        return True
    with suppress(TimeoutError):
        async with asyncio.timeout(FRAME_SECONDS):
            for frame in live_frames(page):
                if (activity := await _activity(frame, horizon)) and activity.wait is not None:
                    return True
    return False
