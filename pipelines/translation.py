"""Keeps an English copy of each document, if `LIBRETRANSLATE_URL` names a server."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from privobs.pages.page import Page
from privobs.policies.classifier import classify
from privobs.policies.sections import document_in
from privobs.studies.result import Result

from .documents import DocumentPipeline

DOCUMENTS_AT_ONCE = 4


class TranslationPipeline(DocumentPipeline):
    """Has threads of its own, so that a slow server holds up neither name look-ups nor storage."""

    step = "translation"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        url, key = (
            crawler.settings.get(name) or os.environ.get(name)
            for name in ("LIBRETRANSLATE_URL", "LIBRETRANSLATE_API_KEY")
        )
        if not url:
            raise NotConfigured
        from privobs.policies.translation import Translator

        self.translator = Translator(url.strip(), key)
        self.threads = ThreadPoolExecutor(DOCUMENTS_AT_ONCE, "translation")

    async def process_document(self, item: Result, kind: str, name: str, page: Page) -> None:
        if not (original := item.evidence.get(f"{name}.md")):
            return
        if (lang := classify(document_in(page, kind) or page).lang) == "en":
            self.count("already_english")
            return
        loop = asyncio.get_running_loop()
        english = await loop.run_in_executor(self.threads, self.translator.english, original.body.decode(), lang)
        item.keep(f"{name}.en.md", english, "text/markdown", page.url)
        self.count("translated")

    def close_spider(self) -> None:
        self.threads.shutdown(wait=False, cancel_futures=True)
