"""Keeps cookieblock's items out of the feeds until the majority rule, which needs the whole run, has been applied."""

from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from privobs.crawl.spider import spider_of
from privobs.store.results import find_item


class MajorityPipeline:
    """Comes after storage. A crawl that is stopped early writes the items as they stand, with the rule pending."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.spider = crawler, spider_of(crawler)
        self._held: list[str] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        if item["majority_status"] != "pending":
            return item
        self._held.append(item["domain"])
        raise DropItem("held back until the run ends", log_level="DEBUG")

    async def close_spider(self) -> None:
        spider = self.spider
        for domain in self._held:
            item = await spider.worker.call(find_item, spider.database, spider.run.id, domain)
            await self.crawler.signals.send_catch_log_async(
                signals.item_scraped, item=item, response=None, spider=spider
            )
            self.crawler.stats.inc_value("item_dropped_count", -1)
