"""A run's statistics, over all its sites and by language, country and rank."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, Literal

from babel import Locale

from privobs.findings.statistics.estimates import COMMONEST, KINDS, Statistic, estimate
from privobs.studies.declaration import Field, Measurement, Population, Study

Dimension = Literal["language", "country", "rank"]

DIMENSIONS: tuple[Dimension, ...] = ("language", "country", "rank")
UNKNOWN = "unknown"
ITEMS_A_BATCH = 2000
COMMON_KEYS = ("domain", "index_status", "visited_at", "lang", "country", "rank")


@dataclass(frozen=True)
class Group:
    """Sites that have something in common: `name` is `de`, say, and `title` German. `statistics` is by measurement."""

    name: str
    title: str
    sites: int
    statistics: dict[str, Statistic]


@dataclass(frozen=True)
class Summary:
    """`statuses` counts each `index_status`, and `hours` the visits begun in each hour, such as `2026-01-31T09`.

    `by` has the largest language and country first and ranks in order. It is empty where no site has the property.
    `caveats` belong beside the figures wherever they are shown.
    """

    sites: int
    statistics: dict[str, Statistic]
    by: dict[Dimension, list[Group]]
    statuses: dict[str, int]
    hours: dict[str, int]
    caveats: tuple[str, ...] = ()

    @property
    def unmeasured(self) -> list[str]:
        """The measurements that were taken on no site."""
        return [key for key, each in self.statistics.items() if not each.has_figures]


def counted(study: Study) -> list[Measurement]:
    """The measurements that statistics can be made of."""
    return [measurement for measurement in study.measurements if measurement.type in KINDS]


def measurement_of(study: Study, key: str) -> Measurement:
    """A figure that an output.txt reported may have no declaration."""
    return next((each for each in study.measurements if each.key == key), None) or Measurement(key, "number", key)


def rank_band(rank: int) -> int:
    """The last rank of a band: 100, 1,000, 10,000 and so on. CrUX's buckets fit into these."""
    return 100 if rank <= 100 else int(10 ** len(str(rank - 1)))


def band_name(last: int) -> str:
    return f"{last // 10 + 1 if last > 100 else 1:,}–{last:,}"


def population_of(field: Field) -> Population | None:
    return field.among if isinstance(field, Measurement) else None


def keys_of(fields: Sequence[Field]) -> list[str]:
    """What an item needs for these fields' statistics."""
    return [each.key for field in fields for each in (field, population_of(field)) if each]


def values_of(field: Field, items: Iterable[Mapping[str, Any]]) -> list[Any]:
    """What each site adds to the field's statistics; None if nothing."""
    key, types = field.key, (str,) if field.type == "text" else (int, float)
    if among := population_of(field):
        return [value if item[among.key] and isinstance(value := item[key], types) else None for item in items]
    return [value if isinstance(value := item[key], types) else None for item in items]


class Tally:
    """How often each value of each field occurs, so memory grows with the distinct values and not the sites."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self.sites, self.fields = 0, fields
        self.values: list[Counter[Any]] = [Counter() for _ in fields]
        self.outside: Counter[str] = Counter()  # the sites of which a field's question is not asked

    def add(self, items: Sequence[Mapping[str, Any]]) -> None:
        self.sites += len(items)
        for field, values in zip(self.fields, self.values, strict=True):
            values.update([value for value in values_of(field, items) if value is not None])
            if among := population_of(field):
                self.outside[field.key] += sum(item[among.key] is False for item in items)

    def merge(self, other: "Tally") -> None:
        self.sites += other.sites
        self.outside += other.outside
        for values, more in zip(self.values, other.values, strict=True):
            values.update(more)

    def statistics(self, most: int | None = COMMONEST) -> dict[str, Statistic]:
        statistics = {}
        for field, values in zip(self.fields, self.values, strict=True):
            each, among = estimate(field, values, self.sites - self.outside[field.key], most), population_of(field)
            statistics[field.key] = replace(each, among=among.words) if among else each
        return statistics

    def group(self, name: str, title: str | None = None) -> Group:
        return Group(name, title or name, self.sites, self.statistics())


def summarize_items(
    study: Study, items: Iterable[Mapping[str, Any]], panel: Container[str] = ()
) -> tuple[Summary, Summary]:
    """Of all sites, and of those in `panel`, which has only `sites` and `statistics`.

    Items have `COMMON_KEYS` and every measurement. Each is counted once, among those alike in every dimension.
    """
    new_tally = partial(Tally, counted(study))
    cells: dict[tuple[Any, ...], Tally] = defaultdict(new_tally)
    statuses: Counter[str] = Counter()
    hours: Counter[str] = Counter()
    remaining = iter(items)
    while batch := list(islice(remaining, ITEMS_A_BATCH)):
        statuses.update([item["index_status"] for item in batch])
        hours.update([item["visited_at"][:13] for item in batch])
        alike = defaultdict(list)
        for item in batch:
            band = None if item["rank"] is None else rank_band(item["rank"])
            alike[item["domain"] in panel, item["lang"], item["country"], band].append(item)
        for cell, members in alike.items():
            cells[cell].add(members)
    whole, fixed = new_tally(), new_tally()
    parts: dict[Dimension, dict[Any, Tally]] = {dimension: defaultdict(new_tally) for dimension in DIMENSIONS}
    for (is_in_panel, *names), tally in cells.items():
        groups = (parts[dimension][name] for dimension, name in zip(DIMENSIONS, names, strict=True))
        for total in (whole, *groups, *[fixed] * is_in_panel):
            total.merge(tally)
    by = {dimension: _groups(dimension, tallies) for dimension, tallies in parts.items()}
    return (
        Summary(whole.sites, whole.statistics(), by, dict(statuses.most_common()), dict(sorted(hours.items()))),
        Summary(fixed.sites, fixed.statistics(), {}, {}, {}),
    )


def _groups(dimension: Dimension, tallies: dict[Any, Tally]) -> list[Group]:
    unknown = tallies.pop(None, None)
    if dimension == "rank":
        groups = [tallies[last].group(band_name(last)) for last in sorted(tallies)]
    else:
        groups = [tally.group(name, _in_english(dimension, name)) for name, tally in tallies.items()]
        groups.sort(key=lambda group: (-group.sites, group.name))
    return [*groups, unknown.group(UNKNOWN)] if groups and unknown else groups


def _in_english(dimension: Dimension, code: str) -> str | None:
    english = Locale("en")
    title: str | None = (
        english.languages.get(code) if dimension == "language" else english.territories.get(code.upper())
    )
    return title
