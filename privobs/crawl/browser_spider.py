"""The base of the studies that watch a site in a browser."""

from __future__ import annotations

import json
import os
from abc import abstractmethod
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from scrapy.settings import BaseSettings

from privobs.browser.launch import BrowserLostError
from privobs.browser.profiles import Profile, default_profile
from privobs.crawl.browsing import HANDLER, Browsing, browser_failure, browser_options, despite_lost_browser
from privobs.crawl.components import extend
from privobs.crawl.opening import NOT_IN_A_BROWSER, refuse_browser_headers, refuse_useless
from privobs.crawl.responses import FetchError
from privobs.crawl.spider import StudySpider
from privobs.crawl.visit import Visit
from privobs.store.results import STATE_FILE, last_state
from privobs.studies.declaration import PROFILE

if TYPE_CHECKING:
    from playwright.async_api import StorageState

    from privobs.browser.pool import Browsers

SITES_A_CORE, CORES = 3, 4  # one process cannot follow more tabs
SITES_AT_ONCE = SITES_A_CORE * min(os.cpu_count() or 1, CORES)
LOAD_SECONDS = 30
SITE_SECONDS = 300  # a visit is several loads, and each has its own limits


class BrowserSpider(StudySpider):
    """A study writes `browse`, and opens as many tabs in it as it needs.

    One that overrides `prepare`, `set_up` or `tear_down` calls the inherited one too.
    """

    cores = CORES

    profile: Profile
    browsers: Browsers

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        settings.set("PRIVOBS_SITES_AT_ONCE", SITES_AT_ONCE, "spider")
        settings.set("PRIVOBS_SITE_SECONDS", SITE_SECONDS, "spider")
        settings.set("DOWNLOAD_TIMEOUT", LOAD_SECONDS, "spider")
        super().update_settings(settings)
        extend(settings, "DOWNLOAD_HANDLERS_BY_NAME", {HANDLER: "privobs.crawl.handlers.tab.TabHandler"})

    def prepare(self) -> None:
        refuse_useless(self.settings, NOT_IN_A_BROWSER)
        refuse_browser_headers(self.settings)
        self.profile = default_profile(self.config)

    async def set_up(self) -> None:
        # Scrapy imports every spider, and a study without a browser is spared Playwright's import.
        from privobs.browser.pool import Browsers
        from privobs.browser.third_party_cookies import check_third_party_cookies

        self.browsers = Browsers(self.network, self.exclusions, browser_options(self.settings))
        await check_third_party_cookies(self.browsers, self.profile)
        self.record_versions({"chromium": (await self.browsers.browser(self.profile)).version})

    def record_versions(self, versions: Mapping[str, str]) -> None:
        """For the run's manifest."""
        for name, version in versions.items():
            self.crawler.stats.set_value(f"versions/{name}", version)

    async def tear_down(self) -> None:
        if hasattr(self, "browsers"):
            await self.browsers.close()
            self.crawler.stats.set_value("browser/started", self.browsers.started)

    @abstractmethod
    async def browse(self, visit: Visit) -> None:
        """Measures one site, into `visit.result`. It is called afresh if the browser dies meanwhile."""

    async def visit(self, visit: Visit) -> None:
        from playwright.async_api import Error

        result, seconds = visit.result, visit.seconds_left

        async def browse() -> None:
            try:
                await self.browse(visit)
            except BrowserLostError:
                self.extend_deadline(visit, seconds - visit.seconds_left)
                for kept in (result.fields, result.trail, result.evidence):
                    kept.clear()
                raise

        try:
            await despite_lost_browser(self.crawler, browse)
        except FetchError as error:
            result.cut_short(error.failure)
        except Error as error:
            result.cut_short(browser_failure(error))

    def extend_deadline(self, visit: Visit, seconds: float) -> None:
        """For a visit that was asked to load many pages."""
        if (when := visit.deadline.when()) is not None:
            visit.deadline.reschedule(when + seconds)

    @asynccontextmanager
    async def open_tab(
        self, visit: Visit, profile: Profile | None = None, storage_state: StorageState | None = None
    ) -> AsyncIterator[Browsing]:
        """A tab in a fresh context, which is closed however the block ends. Its observations outlast it, and
        include what its last page sends as it is left.

        In a stateful study, a tab that is given no `storage_state` goes on from the site's last visit.
        """
        profile = profile or self.profile
        is_stateful = storage_state is None and bool(self.arguments.get("profile"))
        with visit.clock_stopped():
            await self.browsers.browser(profile)
        async with self.browsers.tab(
            profile, await earlier_state(self, visit) if is_stateful else storage_state
        ) as tab:
            yield (browsing := Browsing(visit, tab, partial(self.browsers.failure, profile)))
            if not browsing.is_frozen:
                await tab.see_off()
            if is_stateful:
                keep_state(visit, await tab.storage_state())


async def earlier_state(spider: StudySpider, visit: Visit) -> Any:
    """Playwright's storage state; None in a stateless run, and on a site's first visit."""
    if not visit.run.arguments.get(PROFILE.name):
        return None
    with visit.clock_stopped():
        state = await spider.worker.call(last_state, spider.database, visit.run, visit.site.domain)
    if state is None:
        return None
    visit.result.note("The browser returned with the cookies and storage of its last visit.")
    return json.loads(state)


def keep_state(visit: Visit, state: Mapping[str, Any]) -> None:
    visit.result.keep(STATE_FILE, json.dumps(state), "application/json")
