"""The cookies study as one would first write it: `python -m ... PROXY SITES_AT_ONCE DOMAINS OUT`.

A new browser for each site, and a fixed wait after each load. It is told the button's text and the tracker's host.
"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from playwright.async_api import Page, Playwright, Request, async_playwright

from privobs.benchmarks.cookies import REJECT, TRACKER
from privobs.browser.launch import find_browser
from privobs.config import Config

WAIT_SECONDS = 5


async def tracks(page: Page, url: str) -> bool:
    requests: list[Request] = []

    def note(request: Request) -> None:
        requests.append(request)

    page.on("request", note)
    await page.goto(url)
    await asyncio.sleep(WAIT_SECONDS)
    page.remove_listener("request", note)
    return any(["cookie" in await request.all_headers() for request in requests if TRACKER in request.url])


async def visit(playwright: Playwright, proxy: str, slots: asyncio.Semaphore, domain: str) -> dict[str, Any]:
    executable, url = find_browser(Config.load()), f"https://{domain}/"
    async with slots, await playwright.chromium.launch(executable_path=executable, proxy={"server": proxy}) as browser:
        page = await browser.new_page(ignore_https_errors=True)
        await tracks(page, url)
        before, after, button = await tracks(page, url), None, page.get_by_text(REJECT)
        if found := await button.is_visible():
            await button.click()
            after = await tracks(page, url)
    fields = {"tracking_before_consent": before, "tracking_after_reject": after}
    return {"domain": domain, "banner_found": found, "rejected": found, **fields}


async def main(proxy: str, at_once: str, domains: str, out: str) -> None:
    slots = asyncio.Semaphore(int(at_once))
    async with async_playwright() as playwright:
        rows = await asyncio.gather(*(visit(playwright, proxy, slots, domain) for domain in domains.split(",")))
    Path(out).write_text("".join(f"{json.dumps(row)}\n" for row in rows))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
