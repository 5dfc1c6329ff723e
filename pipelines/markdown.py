"""Keeps each document as it came, and as Markdown."""

import asyncio

from scrapy.crawler import Crawler

from privobs.pages.page import Page
from privobs.pages.saved import stored_form
from privobs.policies.extraction import Extractor, document_markdown
from privobs.studies.result import Result

from .documents import DocumentPipeline


class MarkdownPipeline(DocumentPipeline):
    step = "extraction"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.extractor = Extractor.named(crawler.settings.get("EXTRACTOR"))

    async def process_document(self, item: Result, kind: str, name: str, page: Page) -> None:
        ending, media_type = stored_form(page)
        item.keep(name + ending, page.body, media_type, page.url)
        if self.extractor is Extractor.DEFAULT:
            markdown = document_markdown(page, kind)
        else:
            markdown = await asyncio.to_thread(document_markdown, page, kind, self.extractor)
        item.keep(f"{name}.md", markdown, self.extractor.media_type, page.url)
        self.count(self.extractor)
