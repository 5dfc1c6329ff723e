import asyncio
import threading

import pytest

from privobs.crawl.judging import judged


def test_the_loop_goes_on_while_a_visit_is_judged_and_a_cancellation_waits_for_the_verdict():
    began, may_end, verdicts = threading.Event(), threading.Event(), []

    def judge():
        began.set()
        verdicts.append(may_end.wait(60))

    async def visit():
        task = asyncio.create_task(judged(judge))
        await asyncio.to_thread(began.wait)
        task.cancel()
        assert (await asyncio.wait([task], timeout=0.05))[1] == {task}
        may_end.set()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert verdicts == [True]

    asyncio.run(visit())
