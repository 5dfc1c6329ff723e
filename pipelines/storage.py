"""The last pipeline: stores the result and marks its site done, in one transaction."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from privobs.crawl.spider import spider_of
from privobs.studies.result import Result


class StoragePipeline:
    """Feeds get the plain row, and only once it is stored, so no site is in them twice."""

    def __init__(self, crawler: Crawler) -> None:
        self.spider, self.stats = spider_of(crawler), crawler.stats

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Result) -> dict[str, Any]:
        item.pages.clear()  # their trees are the bulk of a site's memory
        if not await self.spider.worker.store(item):
            raise DropItem("not stored; the site is left to another worker", log_level="INFO")
        self.stats.inc_value(f"sites/status/{item.status}")
        return item.row()
