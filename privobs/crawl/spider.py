"""The base of every study's spider."""

import gc
import inspect
import time
from abc import abstractmethod
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, NotConfigured
from scrapy.settings import BaseSettings

from privobs.browser.launch import find_browser
from privobs.config import Config
from privobs.crawl.components import add_study_components
from privobs.crawl.feeds import check_feeds, has_failed_feed
from privobs.crawl.opening import check_settings, join_run, plan_run
from privobs.crawl.responses import FetchError
from privobs.crawl.visit import Visit
from privobs.crawl.worker import Worker
from privobs.errors import PrivobsError, RefusalExit
from privobs.net.network import Network
from privobs.net.proxy import check_proxies
from privobs.net.status import Failure, Status
from privobs.pages.formats import UnreadableError
from privobs.sites.lists import Exclusions
from privobs.store.database import Database
from privobs.store.landings import last_landing
from privobs.store.queue import SUSPECT_AFTER, Lease
from privobs.store.runs import Run, State, end_run
from privobs.studies.declaration import Study, checked_arguments
from privobs.studies.result import Result

run_opened = object()
"""A signal with `run` and `spider`, sent once the process has a run to work on."""
work_failed = object()
"""A signal with `error`, sent when the process cannot go on."""


class StudySpider(Spider):
    """Gives exactly one item for each site of a run. A study sets `study` and writes `visit`.

    `-a domains=` starts a new run, and `-a run=` joins one. Other arguments are the study's.
    """

    study: ClassVar[Study]
    cores: ClassVar[int] = 1  # that one worker keeps busy

    config: Config
    network: Network
    exclusions: Exclusions
    database: Database
    arguments: dict[str, str]
    run: Run
    worker: Worker

    _has_run = False

    def __init_subclass__(cls) -> None:
        if "study" in vars(cls):
            cls.name = cls.study.name

    def prepare(self) -> None:
        """Checks `self.arguments` further and loads what visits need, before a run is made. Raises PrivobsError."""

    async def set_up(self) -> None:
        """Starts what visits share, before the first one. Raises PrivobsError."""

    @abstractmethod
    async def visit(self, visit: Visit) -> None:
        """Measures one site, into `visit.result`."""

    async def tear_down(self) -> None:
        """Ends what `set_up` started, however far that got."""

    def conclude(self) -> None:
        """Work on the run as a whole, once every site has its result. It runs in a thread, and may run twice."""

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """`scrapy runspider` outside the project's folder has not loaded its settings."""
        if settings["BOT_NAME"] != "privobs":
            settings.setmodule("privobs.settings", "project")
        super().update_settings(settings)
        add_study_components(settings, cls.custom_settings or {})

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, domains: str | None = None, run: str | None = None, **arguments: Any
    ) -> Self:
        spider = super().from_crawler(crawler)
        try:
            # scrapyd adds arguments of its own, such as `_job`.
            spider._open(domains, run, {name: value for name, value in arguments.items() if name[0] != "_"})
        except PrivobsError as error:
            # Leaving before the engine starts keeps an earlier `-O` file whole.
            raise RefusalExit(error) from None
        crawler.signals.connect(spider._store_without_pages, signals.item_error)
        crawler.signals.connect(spider._store_without_pages, signals.item_dropped)
        crawler.signals.connect(spider._fail_if_a_feed_did, signals.engine_stopped)
        return spider

    def _open(self, domains: str | None, run: str | None, arguments: dict[str, Any]) -> None:
        self.config = Config.load(self.settings)
        self.network = Network(self.config)
        self.database = Database(self.config)
        excluded: list[str] = []
        if run is not None:
            if domains is not None or arguments:
                raise PrivobsError("A run keeps its own sites and arguments, so give `-a run=` alone.")
            self.run, self._has_run = join_run(self.database, self.config, self.study, run, self.settings), True
            arguments, excluded = self.run.arguments, self.run.excluded
        check_settings(self.settings)
        check_feeds(self.settings)
        find_browser(self.config)  # having none is allowed, but not naming one that is not there
        self.arguments = checked_arguments(self.study, arguments)
        self.exclusions = Exclusions(self.settings.get("PRIVOBS_EXCLUDE"), excluded)
        self.prepare()
        if run is None:
            built_in = type(self).__module__.startswith("privobs.")
            file = None if built_in else str(Path(inspect.getfile(type(self).visit)).absolute())
            self._make_run = plan_run(self.database, self.config, self.study, domains, arguments, self.settings, file)

    async def start(self) -> AsyncIterator[Result]:
        try:
            await check_proxies(self.config)
            await self.set_up()
            self._open_run()
            gc.freeze()  # what is loaded by now stays, and need not be searched for cycles again and again
            async for result in self.worker.results():
                yield result
            if await self.worker.call(self.worker.queue.is_empty):
                await self.worker.call(self.conclude)
                await self.worker.call(end_run, self.database, self.run.id, State.DONE)
        except Exception as cause:
            advice = ""
            if self._has_run:
                advice = f" Nothing is lost: `privobs resume {self.run.id}` goes on from here."
            self._report_failure(f"{cause}{advice}", with_traceback=not isinstance(cause, PrivobsError))
            raise CloseSpider("failed", error=True) from cause

    def _report_failure(self, message: str, *, with_traceback: bool = False) -> None:
        self.logger.error("%s", message, exc_info=with_traceback)
        self.crawler.signals.send_catch_log(work_failed, error=PrivobsError(message))

    def _open_run(self) -> None:
        if not self._has_run:
            self.run, self._has_run = self.database.patiently(self._make_run), True
        self.logger.info("Run %d has %s sites. Results go to %s.", self.run.id, f"{self.run.size:,}", self.database)
        self.worker = Worker(self.crawler, self.database, self.network, self.run, self._visit)
        self.worker.watchdog.start()
        self.crawler.signals.connect(self.worker.watchdog.dismiss, signals.engine_stopped)
        self.crawler.signals.send_catch_log(run_opened, run=self.run, spider=self)

    async def _visit(self, lease: Lease) -> Result:
        result = Result(self.study, lease.site)
        if lease.crashes > SUSPECT_AFTER:
            result.failure = Failure(Status.CRASHED, f"{lease.crashes} workers died while they had this site")
            return result
        if self.run.operator_listed:
            self.network.allow_listed(lease.site.domain)
        earlier = partial(self.worker.call, last_landing, self.database, self.study.name, lease.site.domain)
        visit = Visit(self.crawler, self.run, result, self.settings.getfloat("PRIVOBS_SITE_SECONDS"), earlier)
        began = time.monotonic()
        try:
            async with visit.deadline:
                await self.visit(visit)
        except FetchError as error:
            result.failure = error.failure
        except TimeoutError:
            result.cut_short(Failure(Status.TIMEOUT, "the site's time ran out", temporary=True))
        except UnreadableError as error:
            result.cut_short(Failure(Status.BAD_CONTENT_TYPE, str(error)))
        except PrivobsError:
            raise
        except Exception as error:
            self.logger.exception("The visit to %s failed", lease.site.domain)
            result.cut_short(Failure(Status.CRASHED, f"a fault in privobs: {type(error).__name__}", temporary=True))
        finally:
            await visit.end()
        result.fields["duration_seconds"] = round(time.monotonic() - began, 3)
        return result

    def _store_without_pages(self, item: Result) -> None:
        """A pipeline that fails must not cost the site its item."""
        if item.reached_store:
            return
        if item.pages:
            item.pages.clear()
            item.cut_short(Failure(Status.CRASHED, "a pipeline failed on this site's pages"))
            self.worker.offer(item)
        else:
            self.worker.fail(PrivobsError(f"A pipeline fails on, or drops, the item of {item.site.domain}."))

    def _fail_if_a_feed_did(self) -> None:
        """Scrapy would only log it, and exit with 0."""
        if self._has_run and has_failed_feed(self.crawler):
            self._report_failure(f"A feed is incomplete. `privobs export {self.run.id}` writes the stored results.")
            self.crawler.stats.set_value("finish_reason_error", True)

    async def closed(self, reason: str) -> None:
        if hasattr(self, "worker"):
            await self.worker.close()
        await self.tear_down()
        self.database.close()
        gc.freeze()  # or Python would search it all for cycles once more, on its way out


def spider_of(crawler: Crawler) -> StudySpider:
    """For a component that serves studies alone, and bows out for any other spider."""
    if not isinstance(crawler.spider, StudySpider):
        raise NotConfigured
    return crawler.spider


def network_of(crawler: Crawler) -> Network:
    """A study's own, which knows the addresses that the operator listed; or a new one for any other spider."""
    spider = crawler.spider
    return spider.network if isinstance(spider, StudySpider) else Network(Config.load(crawler.settings))
