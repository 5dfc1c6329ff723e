"""Two scripts that are told where each site's documents are: `python -m ... script|browser PROXY FILE`."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from privobs.browser.launch import find_browser
from privobs.config import Config


def script(proxy: str, sites: list[list[str]]) -> None:
    """Stock Scrapy and trafilatura."""
    import trafilatura
    from scrapy import Request, Spider
    from scrapy.crawler import CrawlerProcess

    class Told(Spider):
        name = "told"

        async def start(self) -> AsyncIterator[Request]:
            for landing, *documents in sites:
                yield Request(landing, meta={"proxy": proxy}, cb_kwargs={"documents": documents})

        def parse(self, response: Any, documents: list[str]) -> list[Request]:
            response.css("a::attr(href)").getall()
            return [Request(url, self.read, meta={"proxy": proxy}) for url in documents]

        def read(self, response: Any) -> dict[str, str | None]:
            return {"markdown": trafilatura.extract(response.text, output_format="markdown")}

    off = dict.fromkeys(("TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED"), False)
    process = CrawlerProcess({"CONCURRENT_REQUESTS": 64, "LOG_LEVEL": "ERROR", **off})
    process.crawl(crawler := process.create_crawler(Told))
    process.start()
    if crawler.stats.get_value("item_scraped_count") != sum(len(urls) - 1 for urls in sites):
        sys.exit("It did not read every document.")


async def browser(proxy: str, sites: list[list[str]]) -> None:
    """Chromium for every page, then Readability and html2text, as the thesis has it."""
    from html2text import html2text
    from playwright.async_api import async_playwright
    from readabilipy import simple_json_from_html_string

    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(
            executable_path=find_browser(Config.load()), proxy={"server": proxy}
        )
        for landing, *documents in sites:
            async with await chromium.new_context(ignore_https_errors=True) as context:
                page = await context.new_page()
                await page.goto(landing)
                for url in documents:
                    await page.goto(url)
                    html2text(simple_json_from_html_string(await page.content(), use_readability=True)["content"])
        await chromium.close()


if __name__ == "__main__":
    which, proxy_url, file = sys.argv[1:]
    told = json.loads(Path(file).read_text())
    if which == "script":
        script(proxy_url, told)
    else:
        asyncio.run(browser(proxy_url, told))
