"""What else than the sites may have moved a figure from one run to another. Trends and comparisons say it alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from privobs.store.database import Database
from privobs.store.jobs import distinct_facts, run_locations
from privobs.store.runs import Run
from privobs.tracking.list_cache import ADBLOCK_LISTS, BUILTIN_COOKIES, COOKIE_DATABASE, expand_names

LISTS = "lists"


class ListsInUse:
    """Counts the results that were judged without a default list that their run asked for.

    Each node of a run has lists of its own. The cookie database goes with any choice but the built-in list alone.
    """

    def __init__(self, run: Run) -> None:
        asked = expand_names(run.arguments.get(LISTS, "")) or ["default"]
        self._run = run
        self._trackers = tuple(ADBLOCK_LISTS) if "default" in asked else ()
        self._cookies = () if asked == ["builtin"] else (COOKIE_DATABASE,)
        self._lacking: Counter[tuple[str, ...]] = Counter()

    def count(self, item: dict[str, Any]) -> dict[str, Any]:
        if isinstance(used := item.get(LISTS), dict):
            wanted = self._trackers + self._cookies if BUILTIN_COOKIES in used else self._trackers
            self._lacking[tuple(name for name in wanted if name not in used)] += 1
        return item

    def caveats(self) -> Iterator[str]:
        run = self._run
        for names, sites in self._lacking.items():
            if names:
                part = "" if sites == self._lacking.total() else f" {sites:,} site{'s' * (sites > 1)}"
                yield (
                    f"Run {run.id} judged{part} without the default list{'s' * (len(names) > 1)} {', '.join(names)},"
                    " so some tracking may have been missed."
                )


def changes_of_method(runs: Sequence[Run]) -> Iterator[str]:
    """A run keeps the declaration that it was judged by, so an upgrade changes the method of later runs only."""
    for pair in pairwise(runs):
        old, new = ({each.key: each.method for each in run.study.measurements} for run in pair)
        if keys := [key for key in new if old.get(key, new[key]) != new[key]]:
            run, method = (pair[1], new[keys[0]]) if new[keys[0]] else (pair[0], old[keys[0]])
            yield (
                f"The method changed between runs {pair[0].id} and {pair[1].id}: run {run.id} counts {method}."
                f" A step there in {', '.join(keys)} may come from that."
            )


def changes_of_location(database: Database, crawled: Sequence[Run]) -> Iterator[str]:
    """Sites show other banners, trackers and documents to visitors from elsewhere, or with another language."""
    places = [_place(database, run) for run in crawled]
    for (old, before), (new, after) in pairwise(zip(crawled, places, strict=True)):
        if before.casefold() != after.casefold():
            yield (
                f"The location changed between runs {old.id} and {new.id}, from {before} to {after}, so a step there"
                " may come from that."
            )


def _place(database: Database, run: Run) -> str:
    place = " and ".join(run_locations(database, run)) or ("a proxy's" if run.proxied else "an unnamed one")
    languages = {facts["settings"].get("PRIVOBS_LANGUAGE") for facts in distinct_facts(database, run.id)}
    asked = " and ".join(sorted(filter(None, languages)))
    return f"{place} (asking for {asked})" if asked else place
