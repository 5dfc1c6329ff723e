"""Visits a site as four visitors would, side by side, and reads its documents meanwhile."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, ClassVar

from privobs.browser.launch import BrowserLostError
from privobs.crawl.browser_spider import SITES_AT_ONCE, BrowserSpider
from privobs.crawl.browsing import Browsing, browser_failure
from privobs.crawl.declarations import read_declarations
from privobs.crawl.documents import search_documents
from privobs.crawl.judging import judged
from privobs.crawl.refusal import RefusalVisit
from privobs.crawl.responses import FetchError
from privobs.crawl.second_visitor import Route, note_aliases, send_second_visitor
from privobs.crawl.visit import Visit
from privobs.net.status import Failure
from privobs.observations.records import Banner, Choice
from privobs.pages.page import Page
from privobs.policies.classifier import model
from privobs.policies.extraction import Extractor
from privobs.studies.audit import AUDIT
from privobs.studies.audit_results import NOT_SHOWN, Audit
from privobs.tracking.compliance import needs_second_visitor
from privobs.tracking.declarations import UnreadDeclarationsError, find_installation
from privobs.tracking.identifiers import Tracing
from privobs.tracking.runs import AFTER_ACCEPT, AFTER_WITHDRAWAL
from privobs.tracking.sent_cookies import Knowledge


class AuditSpider(BrowserSpider):
    study = AUDIT
    custom_settings: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        "PRIVOBS_SITES_AT_ONCE": max(SITES_AT_ONCE // 2, 1),  # each has up to three tabs
        "PRIVOBS_SITE_SECONDS": 450,
        "DOWNLOADER_MIDDLEWARES": {"privobs.middlewares.banners.BannerMiddleware": 950},
        "ITEM_PIPELINES": {"privobs.pipelines.documents.MarkdownPipeline": 200},
    }

    def prepare(self) -> None:
        super().prepare()
        self.knowledge = Knowledge.load(self.config, self.arguments["lists"])
        model()
        Extractor.named(self.settings.get("EXTRACTOR"))

    async def set_up(self) -> None:
        await super().set_up()
        self.record_versions(self.knowledge.versions)

    async def browse(self, visit: Visit) -> None:
        scenarios = Scenarios(self, visit)
        try:
            await scenarios.play()
        finally:  # what was seen before a deadline or a fault still counts
            if "landing_url" in visit.result.fields:
                await judged(scenarios.audit.conclude)


class Scenarios:
    """The cookies study's visitor makes no choice and then refuses. The others start once that one sees the site."""

    def __init__(self, spider: AuditSpider, visit: Visit) -> None:
        self._spider, self._visit, self._url = spider, visit, ""
        self._tasks = asyncio.TaskGroup()
        self._has_banner = False
        self.audit = Audit(visit.result, spider.config.location)

    async def play(self) -> None:
        try:
            async with self._tasks:
                await self._apart("refusal", self._refuse)
                if self._visit.result.fields.get("banner_found"):
                    self._meet_banner()
        except ExceptionGroup as group:
            lost = group.subgroup(BrowserLostError)
            raise (lost or group).exceptions[0] from None
        if self._url and self._spider.arguments["behaviour"] == "1":
            await self._apart("behaviour", self._withhold)

    async def _apart(self, name: str, scenario: Callable[[], Awaitable[None]]) -> None:
        """A scenario that fails costs only its own fields."""
        from playwright.async_api import Error

        try:
            await scenario()
        except (FetchError, Error) as error:
            failure = error.failure if isinstance(error, FetchError) else browser_failure(error)
            self.audit.fail(name, failure)

    def _start(self, name: str, scenario: Callable[[], Awaitable[None]]) -> None:
        self._tasks.create_task(self._apart(name, scenario))

    async def _refuse(self) -> None:
        await RefusalVisit(self._spider, self._visit, self._spider.knowledge, "click", self._arrive).run()

    async def _arrive(self, browsing: Browsing, landing: Page) -> None:
        self._url, banner = browsing.entrance, browsing.banner
        shows_site = browsing.tab.is_whole and not (banner and banner.is_wall)
        self._start("documents", lambda: self._read_documents(landing, shows_site=shows_site))
        if banner:
            self._meet_banner()
        browsing.tab.pictures = self.audit.pictures
        await browsing.tab.photograph(None, "")

    def _meet_banner(self) -> None:
        if not self._has_banner:
            self._has_banner = True
            self._start("consent", self._accept_and_withdraw)
            self._start("settings", self._open_settings)

    async def _answer(self, browsing: Browsing, phase: str, choice: Choice) -> tuple[Page, Banner | None]:
        """Some banners wait for a visitor's second page."""
        browsing.tab.begin(phase)
        browsing.tab.pictures = self.audit.pictures
        landing = await browsing.reload(self._url, banner=choice)
        if not browsing.banner:
            landing = await browsing.reload(self._url, banner=choice)
            browsing.doubt_missing_banner()
        return landing, browsing.banner

    async def _open_settings(self) -> None:
        async with self._spider.open_tab(self._visit) as browsing:
            self.audit.settings = browsing.tab.observations
            _, self.audit.inspected = await self._answer(browsing, "before_settings", "inspect")
            if not self.audit.inspected:
                self.audit.problems["settings"] = NOT_SHOWN

    async def _accept_and_withdraw(self) -> None:
        from privobs.crawl.withdrawal import withdraw

        spider, audit = self._spider, self.audit
        depth, limit = int(spider.arguments["depth"]), int(spider.arguments["pages"])
        async with spider.open_tab(self._visit) as browsing:
            tab = browsing.tab
            observations = tab.observations
            audit.consent = lambda: Tracing(observations, spider.knowledge)
            landing, banner = await self._answer(browsing, "before_accept", "accept")
            if not audit.note_acceptance(banner):
                return
            landing = await browsing.reenter(landing, AFTER_ACCEPT)
            steps = await browsing.explore(landing, depth, limit)
            landing = await browsing.reload(landing)  # a tracker that is new sets its cookie on the first load
            await tab.photograph(None, "")
            if banner and banner.asks:
                tab.begin("reopening")
                withdrawal = await withdraw(browsing, landing)
                if audit.note_withdrawal(withdrawal, tab.phase):
                    await browsing.begin(AFTER_WITHDRAWAL)
                    await browsing.retrace(steps)
                    await browsing.reload(landing)
                    await tab.photograph(None, "")
        await note_aliases(observations, spider.network)
        tracing = await judged(audit.consent)
        audit.consent = lambda: tracing
        route = Route(landing, steps, "accept")
        await send_second_visitor(spider, self._visit, tracing, route, lambda: needs_second_visitor(tracing))

    async def _read_documents(self, landing: Page, *, shows_site: bool) -> None:
        """The browser's copy of the landing page serves, unless it is a wall or lacks a part."""
        visit = self._visit
        if installation := find_installation(landing):
            try:
                self.audit.declared = installation.platform, await read_declarations(visit, landing, installation)
            except UnreadDeclarationsError as error:
                self.audit.problems["declarations"] = str(error)
        page = landing if shows_site else await visit.fetch(self._url, meta={"landing": True})
        if isinstance(page, Failure):
            raise FetchError(page)
        await search_documents(visit, page, self._spider.arguments["kinds"].split(","), {})

    async def _withhold(self) -> None:
        from privobs.crawl.behaviour import withhold_cookies

        cookies = await withhold_cookies(self._spider, self._visit, self._url, self._spider.knowledge.categories)
        self.audit.note_behaviour(cookies)
