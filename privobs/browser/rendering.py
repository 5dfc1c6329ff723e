"""Letting a page's scripts build it, when all that is wanted is its text and links."""

from contextlib import suppress

from playwright.async_api import Error, Page, Request
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from privobs.browser.scripts import script
from privobs.pages.shell import SHELL_CHARACTERS

NEEDLESS = frozenset({"image", "font", "media"})
NETWORK_MILLISECONDS = 5000
FILL = {"quiet": 400, "limit": 4000, "least": SHELL_CHARACTERS}
DOCUMENTS = 3


def is_needless(request: Request) -> bool:
    return request.resource_type in NEEDLESS


async def wait_until_built(page: Page) -> None:
    """A script may lead on to another document meanwhile; the wait then starts again."""
    for _ in range(DOCUMENTS):
        try:
            with suppress(PlaywrightTimeoutError):  # pages with advertising never fall idle
                await page.wait_for_load_state("networkidle", timeout=NETWORK_MILLISECONDS)
            await page.evaluate(script("fill"), FILL)
            break
        except Error:
            if page.is_closed():
                raise
    with suppress(Error):  # a strict content security policy forbids it
        await page.evaluate(script("flatten"))
