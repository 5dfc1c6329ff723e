"""How much of a machine a crawl takes: the sites that a worker visits at once, and the workers of a run."""

import asyncio
import os
import sys
import time
from typing import NamedTuple

import psutil

FEWEST = 16
FEWEST_FOR_MEMORY = 64
FREE_MEMORY_SHARE = 0.7  # of the budget, which a crawl may use at its full width
WIDER, NARROWER = 1.2, 0.9
NAPS, NAP_SECONDS = 10, 0.05
IDLE, SATURATED = 0.85, 0.97
PROMPT_SECONDS, LATE_SECONDS = 0.05, 0.2
FILES_A_SITE, SPARE_FILES, MOST_FILES = 8, 200, 10_240

SITES_A_WORKER = 500  # fewer are done before another process has paid for its start
BYTES_A_CORE = 1.5 * 2**30
MOST_WORKERS = 8


class Load(NamedTuple):
    """`lag` is how late the event loop wakes a task, which also shows when other programs take the core."""

    busy_share: float
    lag: float
    megabytes: float


class Pace:
    """`width` is as many sites as keep the event loop busy, up to `most`, and as `megabytes` allow.

    More would finish no sooner. They would only hold pages in memory, and run their timeouts down in the queue.
    """

    def __init__(self, most: int, megabytes: float) -> None:
        self.most, self.megabytes = most, megabytes
        self.width = min(2 * FEWEST, most)

    def note(self, load: Load, held: int) -> None:
        """Places that stand empty are no reason for more."""
        width = self.width
        if load.busy_share > SATURATED or load.lag > LATE_SECONDS:
            width = max(int(width * NARROWER), FEWEST)
        elif load.busy_share < IDLE and load.lag < PROMPT_SECONDS and held >= NARROWER * width:
            width = int(width * WIDER)
        self.width = min(width, self.most, self._affordable(load.megabytes))

    def _affordable(self, megabytes: float) -> int:
        """Falls steadily as the budget nears. Python seldom hands memory back, so narrowing until it did would never
        end, though the next sites can use what the last have freed.
        """
        room = (1 - megabytes / self.megabytes) / (1 - FREE_MEMORY_SHARE)
        return max(int(self.most * room), FEWEST_FOR_MEMORY)


async def measure_load() -> Load:
    """Watches the event loop for half a second."""
    began, worked = time.monotonic(), time.thread_time()
    for _ in range(NAPS):
        await asyncio.sleep(NAP_SECONDS)
    passed, memory = time.monotonic() - began, psutil.Process().memory_info().rss
    return Load((time.thread_time() - worked) / passed, passed / NAPS - NAP_SECONDS, memory / 2**20)


def make_room_for(sites: int) -> int:
    """Raises the limit on open files, which is often 1,024. Returns how many of `sites` then have their sockets."""
    if sys.platform == "win32":
        return min(sites, FEWEST_FOR_MEMORY)
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft = max(soft, MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, MOST_FILES))
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    return min(sites, max((soft - SPARE_FILES) // FILES_A_SITE, 1))


def workers_for(sites: int, cores_each: int) -> int:
    """As many as this process's cores and the free memory carry, and the list is long enough for."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    usable = min(cores, int(psutil.virtual_memory().available / BYTES_A_CORE))
    return max(1, min(usable // cores_each, sites // SITES_A_WORKER, MOST_WORKERS))
