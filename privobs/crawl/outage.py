"""Telling sites that are down from a node that has lost its network."""

from privobs.sites.status import Failure, Status
from privobs.store.queue import Lease

UNREACHABLE = frozenset({Status.DNS_ERROR, Status.TCP_ERROR, Status.TIMEOUT})
RETRIES, RETRIES_IN_OUTAGE = 1, 3
PAUSES = 3


class OutageWatch:
    """An outage is `burst` unreachable sites in a row. Each further burst triples the pause, `PAUSES` times at most.

    Sites on their second try have failed before, so their failing again says nothing about the node.
    """

    def __init__(self, burst: int, pause_seconds: float) -> None:
        self.burst, self.pause_seconds = burst, pause_seconds
        self._streak = self._pauses = 0

    def should_retry(self, lease: Lease, failure: Failure | None) -> bool:
        """Notes how a visit ended, and says whether its site goes to the end of the queue."""
        if failure is None or failure.status not in UNREACHABLE:
            self._streak = self._pauses = 0
            return failure is not None and failure.temporary and lease.retries < RETRIES
        self._streak += not lease.retries
        # Even "no such name" is asked again: a resolver that is cut off often says so.
        return lease.retries < (RETRIES_IN_OUTAGE if self._pauses else RETRIES)

    def take_pause(self) -> float:
        """Seconds for which to claim nothing; usually 0."""
        if self._streak < self.burst or self._pauses == PAUSES:
            return 0
        self._streak, self._pauses = 0, self._pauses + 1
        return float(self.pause_seconds * 3 ** (self._pauses - 1))

    @property
    def is_lasting(self) -> bool:
        return self._pauses == PAUSES and self._streak >= self.burst
