"""A rendered page's controls, and what a press brings up."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from playwright.async_api import Error, Page

from privobs.browser.building import Parts, lift_veil
from privobs.browser.scripts import script
from privobs.browser.settling import QUIET_SECONDS

RELOADED = "Execution context was destroyed"
ANSWER_SECONDS = 10


class Opened(NamedTuple):
    """A press asks for another document, or shows `part` of this one. With neither, the page has become another."""

    asked: str
    part: str | None


async def mark_controls(page: Page) -> None:
    with suppress(Error):  # the page has moved on
        await page.evaluate(script("mark_controls"))


async def press(page: Page, label: str, parts: Parts) -> Opened | None:
    """None if no control has this label."""
    await lift_veil(page)
    earlier = set(parts.pending)
    try:
        asked = await page.evaluate(script("press"), label)
    except Error as error:
        if RELOADED not in error.message:
            raise
        asked = ""
    if asked != "":
        return Opened(asked, None) if asked else None
    await parts.wait_until_built()
    if parts.pending - earlier:
        with suppress(TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                while parts.pending - earlier:
                    await asyncio.sleep(QUIET_SECONDS)
        parts.lost += [request.url for request in parts.pending - earlier][:1]
        await parts.wait_until_built()
    await mark_controls(page)
    return Opened(**await page.evaluate(script("opened")))
