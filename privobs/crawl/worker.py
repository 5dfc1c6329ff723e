"""One process's share of a run: it leases as many sites as it has room for, visits them, and stores the results."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from scrapy.crawler import Crawler
from sqlalchemy.exc import DBAPIError

from privobs.crawl.outage import ANSWERED, OutageWatch, answers, deserves_retry
from privobs.crawl.pace import Pace, make_room_for, measure_load
from privobs.crawl.watchdog import Watchdog
from privobs.net.network import Network
from privobs.store.database import Database
from privobs.store.queue import Lease, SiteQueue
from privobs.store.runs import Run, some_sites_with
from privobs.studies.result import Result

T = TypeVar("T")

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5
BATCH_SECONDS = 0.4
RETRY_SECONDS = 2
CONTROL_SITES = 3
CANCEL_SECONDS = 3
IDLE_STATS = ("log_count/", "memusage/")  # these move in a worker that does nothing


class Worker:
    """A site takes up room from its claim until its result is stored, so memory is bounded whatever is slow."""

    def __init__(
        self,
        crawler: Crawler,
        database: Database,
        network: Network,
        run: Run,
        visit: Callable[[Lease], Awaitable[Result]],
    ) -> None:
        settings = crawler.settings
        self.crawler, self.stats, self.database, self.run, self._visit = crawler, crawler.stats, database, run, visit
        self.queue = SiteQueue(database, run.id, settings.getfloat("PRIVOBS_LEASE_SECONDS"))
        self._pace = Pace(make_room_for(settings.getint("PRIVOBS_SITES_AT_ONCE")), settings.getint("PRIVOBS_WORKER_MB"))
        self._quota = settings.getint("PRIVOBS_SITES_A_JOB") or sys.maxsize
        burst, pause = settings.getint("PRIVOBS_OUTAGE_SITES"), settings.getfloat("PRIVOBS_OUTAGE_SECONDS")
        self._outage = OutageWatch(network, burst, pause, self._control)
        self._thread = ThreadPoolExecutor(1, "database")
        self._held: dict[str, Lease] = {}
        self._unstored: dict[Result, asyncio.Future[bool]] = {}
        self._ready: asyncio.Queue[Result | BaseException | None] = asyncio.Queue()
        self._freed, self._batch_full = asyncio.Event(), asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        self._writes: set[asyncio.Task[None]] = set()
        stall_seconds = settings.getfloat("PRIVOBS_STALL_SECONDS") or 2 * settings.getfloat("PRIVOBS_SITE_SECONDS") + 60
        self.watchdog = Watchdog(self._progress, stall_seconds, self._hand_back)

    async def results(self) -> AsyncIterator[Result]:
        """Ends when the run has no open site, or this job has had its share. Raises whatever stops the work."""
        self._spawn(self._dispatch(), self._tasks)
        self._spawn(self._keep_leases(), self._tasks)
        self._spawn(self._keep_pace(), self._tasks)
        while isinstance(ready := await self._ready.get(), Result):
            yield ready
        if ready:
            raise ready

    def offer(self, result: Result) -> None:
        """Sends a result down the pipelines."""
        self._ready.put_nowait(result)

    def fail(self, error: BaseException) -> None:
        self._ready.put_nowait(error)

    async def store(self, result: Result) -> bool:
        """False if another worker has taken the site over. Results that come close together share a transaction."""
        result.reached_store = True
        if not self._unstored:
            self._spawn(self._write_batch(), self._writes)
        self._unstored[result] = asyncio.get_running_loop().create_future()
        if len(self._unstored) >= len(self._held) / 2:
            self._batch_full.set()
        return await self._unstored[result]

    async def close(self) -> None:
        """Ends the visits and hands back their sites. Scrapy may have left `results` paused, so that cannot."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._writes, return_exceptions=True)
        await asyncio.get_running_loop().run_in_executor(self._thread, self._hand_back)
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=CANCEL_SECONDS)
        self._thread.shutdown(wait=False)

    def _hand_back(self) -> None:
        with suppress(DBAPIError):  # their leases will run out instead
            self.queue.release()

    async def call(self, work: Callable[..., T], *arguments: Any) -> T:
        """Runs database work off the event loop, one piece at a time."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, self.database.patiently, partial(work, *arguments))

    def _progress(self) -> dict[str, Any] | None:
        """Every reply, document and result moves a counter, as does a wait for the database, which is limited."""
        if not self._held:
            return None
        counters = {name: n for name, n in self.stats.get_stats().copy().items() if not name.startswith(IDLE_STATS)}
        return counters | {"database waits": self.database.waits}

    @property
    def _is_stopping(self) -> bool:
        return not self.crawler.engine.running

    def _spawn(self, work: Coroutine[Any, Any, None], group: set[asyncio.Task[None]]) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            group.discard(task)
            if not task.cancelled() and (error := task.exception()):
                self.fail(error)

        group.add(task := asyncio.create_task(work))
        task.add_done_callback(ended)

    async def _dispatch(self) -> None:
        while self._held or (self._quota and not await self.call(self.queue.is_empty)):
            if self._outage.cause and not self._held:
                await self._sit_out_outage()
            self._freed.clear()
            for lease in await self._claim():
                self._quota -= 1
                self._held[lease.site.domain] = lease
                self._spawn(self._work_on(lease), self._tasks)
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._freed.wait()
        self._ready.put_nowait(None)

    async def _claim(self) -> list[Lease]:
        room = min(self._pace.width - len(self._held), self._quota)
        if (
            room <= 0
            or self._is_stopping
            or any(self._outage.cause or lease.is_suspect for lease in self._held.values())
        ):
            return []
        leases = await self.call(self.queue.claim, room, list(self._held.values()))
        return leases if leases or self._held else await self.call(self.queue.claim_suspect)

    async def _sit_out_outage(self) -> None:
        if seconds := await self._outage.next_pause():
            logger.warning("Pausing %g s, since this machine may be offline: %s.", seconds, self._outage.cause)
            self.stats.inc_value("sites/outage_pauses")
            await asyncio.sleep(seconds)

    async def _control(self) -> bool | None:
        sites = await self.call(some_sites_with, self.database, self.run.id, ANSWERED, CONTROL_SITES)
        for site in sites:
            if await answers(self.crawler, self.run, site):
                return True
        return False if sites else None

    async def _work_on(self, lease: Lease) -> None:
        result = await self._visit(lease)
        if self._is_stopping:  # Scrapy is closing its connections, which is no fault of the site
            return
        blameless = await self._outage.blameless(lease, result.failure)
        if not blameless and not deserves_retry(lease, result.failure):
            self.offer(result)
            return
        self.stats.inc_value("sites/postponed")
        pause = result.failure.retry_after if result.failure else 0
        await self.call(self.queue.postpone, lease, max(RETRY_SECONDS, pause))
        if blameless:
            await self.call(self.queue.forgive, blameless)
        self._free(lease)

    def _free(self, lease: Lease) -> None:
        self._held.pop(lease.site.domain, None)
        self._freed.set()

    async def _write_batch(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._batch_full.wait(), BATCH_SECONDS)
        self._batch_full.clear()
        waiting, self._unstored = self._unstored, {}
        batch = {self._held[result.site.domain]: result for result in waiting}
        stored: set[Lease] = set()
        try:
            stored = await self.call(self.queue.finish, batch)
            for lease in batch:
                self._free(lease)
        finally:
            for lease, result in batch.items():
                waiting[result].set_result(lease in stored)

    async def _keep_pace(self) -> None:
        while True:
            self._pace.note(await measure_load(), len(self._held))
            self.stats.max_value("sites/most_at_once", len(self._held))

    async def _keep_leases(self) -> None:
        while not await self.call(self.queue.is_cancelled):
            await asyncio.sleep(min(self.queue.lease_seconds / 4, 5))
            if self._is_stopping:
                return
            await self.call(self.queue.renew, list(self._held.values()))
        logger.warning("Run %d was cancelled.", self.run.id)
        self._ready.put_nowait(None)
