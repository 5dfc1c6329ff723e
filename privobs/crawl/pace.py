"""How many visits to run at once."""

import time

FEWEST, STEP = 16, 4
SAMPLE_SECONDS = 0.5
IDLE, SATURATED = 0.85, 0.95


class Pace:
    """As many as keep the event loop busy, up to `most`.

    More would finish no sooner. They would only hold parsed pages in memory, and run their timeouts down in the queue.
    """

    def __init__(self, most: int) -> None:
        self.most, self._width = most, 2 * FEWEST
        self._since, self._worked = time.monotonic(), time.thread_time()

    def width(self) -> int:
        """Call it from the event loop's thread."""
        if (passed := time.monotonic() - self._since) >= SAMPLE_SECONDS:
            self.note((time.thread_time() - self._worked) / passed)
            self._since, self._worked = time.monotonic(), time.thread_time()
        return min(self._width, self.most)

    def note(self, busy_share: float) -> None:
        if busy_share < IDLE:
            self._width = min(self._width + STEP, self.most)
        elif busy_share > SATURATED:
            self._width = max(self._width - STEP, FEWEST)
