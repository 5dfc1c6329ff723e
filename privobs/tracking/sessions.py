"""Finding the cookies that keep a session, by leaving cookies out and seeing whether it lasts."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class SessionSearch(Generic[T]):
    """`stays_logged_in` loads a page with only the given cookies. It must hold for all of them, and fail for none."""

    def __init__(self, cookies: Sequence[T], stays_logged_in: Callable[[frozenset[T]], Awaitable[bool]]) -> None:
        self._cookies, self._trial = cookies, stays_logged_in
        self._outcomes = {frozenset(cookies): True, frozenset[T](): False}

    async def combinations(self) -> list[frozenset[T]]:
        """Every smallest set that is enough.

        Leaving out one cookie at a time would find none where either of two will do, such as a session's cookie and
        a "remember me" one. So each set that is found is broken in every way, and the rest searched again.
        """
        found: list[frozenset[T]] = []
        waiting = [frozenset[T]()]
        while waiting:
            left_out = waiting.pop()
            rest = [cookie for cookie in self._cookies if cookie not in left_out]
            if await self._suffice(frozenset(rest)):
                known = next((each for each in found if each.isdisjoint(left_out)), None)
                if known is None:
                    found.append(known := await self._needed(frozenset(), rest))
                waiting += [left_out | {cookie} for cookie in known]
        return found

    async def _needed(self, kept: frozenset[T], doubtful: Sequence[T]) -> frozenset[T]:
        """Those of `doubtful` that `kept` cannot do without. Leaving out halves saves most of the page loads."""
        if await self._suffice(kept):
            return frozenset()
        if len(doubtful) == 1:
            return frozenset(doubtful)
        first, second = doubtful[: len(doubtful) // 2], doubtful[len(doubtful) // 2 :]
        of_second = await self._needed(kept.union(first), second)
        return of_second | await self._needed(kept | of_second, first)

    async def _suffice(self, cookies: frozenset[T]) -> bool:
        for tried, outcome in self._outcomes.items():
            if tried <= cookies if outcome else cookies <= tried:
                return outcome
        self._outcomes[cookies] = await self._trial(cookies)
        return self._outcomes[cookies]
