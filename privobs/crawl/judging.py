"""Judging a visit beside the event loop. A busy page takes seconds, in which no other site's tab would be served."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_THREAD = ThreadPoolExecutor(1, "judging")  # more would only take the interpreter from the loop more often


async def judged(work: Callable[[], T]) -> T:
    """Runs `work` in a thread. A cancellation waits for its end, so that no result is stored while it is written."""
    job = asyncio.get_running_loop().run_in_executor(_THREAD, work)
    try:
        return await asyncio.shield(job)
    finally:
        await asyncio.wait([job])
