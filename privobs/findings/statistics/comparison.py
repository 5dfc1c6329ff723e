"""Two runs, paired by site: of two dates, two locations or two ways to answer the banner."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import fsum, hypot, sqrt
from typing import Any, NamedTuple

from privobs.errors import PrivobsError
from privobs.findings.statistics.circumstances import changes_of_location, changes_of_method
from privobs.findings.statistics.estimates import KINDS, figure, percent, wilson
from privobs.findings.statistics.runs import summarize
from privobs.findings.statistics.summary import counted, keys_of, values_of
from privobs.store.conditions import Where, find_field
from privobs.store.database import Database
from privobs.store.results import count_results
from privobs.store.runs import Run, State
from privobs.store.summaries import paired_items
from privobs.studies.declaration import Field

FIRST_SITES = 50


@dataclass(frozen=True)
class Difference:
    """One measurement over the `pairs` sites that have it in both runs. Of a text, it is the share with one `value`.

    `a` and `b` are shares from 0 to 1, or means. `difference` is b − a, with its 95% interval from `low` to `high`.
    `rose` and `fell` count the sites that changed, and `unpaired` those that have it in only one of the runs.
    """

    key: str
    value: str | None
    is_share: bool
    pairs: int
    unpaired: int
    rose: int
    fell: int
    a: float
    b: float
    difference: float
    low: float | None
    high: float | None

    def alike(self, number: float) -> str:
        return percent(number) if self.is_share else figure(number)

    def __str__(self) -> str:
        def signed(number: float) -> str:
            digits = percent(abs(number))[:-1] if self.is_share else figure(abs(number))
            return f"{'+' if number > 0 else '-' if number < 0 else ''}{digits}"

        interval = "" if self.low is None or self.high is None else f" ({signed(self.low)} to {signed(self.high)})"
        return f"{signed(self.difference)}{' points' * self.is_share}{interval}"


@dataclass(frozen=True)
class ChangedSite:
    """`changes` has both values of each measurement that differs. To or from "not measured" is no change."""

    domain: str
    changes: dict[str, tuple[Any, Any]]


@dataclass(frozen=True)
class Comparison:
    """Of the `sites` that are in both runs, `changed` differ in a measurement; `first_changed` has some by name.

    `caveats` say how else the runs differ.
    """

    a: int
    b: int
    sites: int
    changed: int
    differences: list[Difference]
    first_changed: list[ChangedSite]
    caveats: list[str]


def compare(database: Database, a: Run, b: Run, keys: Sequence[str] = (), where: Where = ()) -> Comparison:
    """`keys` name any fields in place of the measurements. `where` chooses sites by what they are in run `a`."""
    fields = compared_fields(a, b, keys)
    pairs: dict[str, Counter[tuple[Any, Any]]] = {field.key: Counter() for field in fields}
    sites, changed = 0, 0
    first: list[ChangedSite] = []
    for batch in _batches(database, a, b, fields, where):
        for key, (olds, news) in batch.values.items():
            pairs[key].update(zip(olds, news, strict=True))
        found = batch.changed()
        sites, changed = sites + len(batch.domains), changed + len(found)
        first += found[: FIRST_SITES - len(first)]
    differences = [each for field in fields for each in _differences(field, pairs[field.key])]
    caveats = list(_caveats(database, a, b, None if where else sites))
    return Comparison(a.id, b.id, sites, changed, differences, first, caveats)


def changed_sites(
    database: Database, a: Run, b: Run, keys: Sequence[str] = (), where: Where = (), after: str = ""
) -> Iterator[ChangedSite]:
    """All of them, by domain."""
    batches = _batches(database, a, b, compared_fields(a, b, keys), where, after)
    return (site for batch in batches for site in batch.changed())


def compared_fields(a: Run, b: Run, keys: Sequence[str] = ()) -> list[Field]:
    of_a = {field.key: KINDS.get(field.type) for field in a.study.fields}
    wanted = [find_field(b.study, key) for key in dict.fromkeys(keys)] or counted(b.study)
    fields: list[Field] = [each for each in wanted if each.type in KINDS and of_a.get(each.key) == KINDS[each.type]]
    if keys and (lacking := [each.key for each in wanted if each not in fields]):
        raise PrivobsError(f"{lacking[0]} is not a yes or no, a number or a text in both runs.")
    if not fields:
        raise PrivobsError(f"Runs {a.id} ({a.study.name}) and {b.id} ({b.study.name}) have no measurement in common.")
    return fields


class _Batch(NamedTuple):
    """Some of the sites that both runs have. `values` has two columns for each field: the old values and the new."""

    domains: list[str]
    values: dict[str, tuple[list[Any], list[Any]]]

    def changed(self) -> list[ChangedSite]:
        changes: defaultdict[int, dict[str, tuple[Any, Any]]] = defaultdict(dict)
        for key, (olds, news) in self.values.items():
            for place, (old, new) in enumerate(zip(olds, news, strict=True)):
                if old != new and old is not None and new is not None:
                    changes[place][key] = old, new
        return [ChangedSite(self.domains[place], changes[place]) for place in sorted(changes)]


def _batches(
    database: Database, a: Run, b: Run, fields: Sequence[Field], where: Where, after: str = ""
) -> Iterator[_Batch]:
    for olds, news in paired_items(database, a.id, b.id, {"domain", *keys_of(fields)}, where, after):
        values = {field.key: (values_of(field, olds), values_of(field, news)) for field in fields}
        yield _Batch([item["domain"] for item in olds], values)


def _differences(field: Field, counts: Counter[tuple[Any, Any]]) -> Iterator[Difference]:
    unpaired = sum(count for pair, count in counts.items() if pair.count(None) == 1)
    if not (pairs := Counter({pair: count for pair, count in counts.items() if None not in pair})):
        return
    if KINDS[field.type] == "number":
        yield _of_means(field.key, pairs, unpaired)
        return
    in_a: Counter[Any] = Counter()
    in_b: Counter[Any] = Counter()
    for (old, new), count in pairs.items():
        in_a[old] += count
        in_b[new] += count
    total, is_text = pairs.total(), field.type == "text"
    for value in [value for value, _ in (in_a + in_b).most_common()] if is_text else [True]:
        both = pairs[value, value]
        fell, rose = in_a[value] - both, in_b[value] - both
        shares = in_a[value] / total, in_b[value] / total, (rose - fell) / total
        interval = newcombe(both, fell, rose, total - both - fell - rose)
        yield Difference(
            field.key, str(value) if is_text else None, True, total, unpaired, rose, fell, *shares, *interval
        )


def newcombe(both: int, fell: int, rose: int, neither: int) -> tuple[float, float]:
    """The 95% interval of a difference of paired shares, by method 10 of Newcombe (1998), which joins two Wilson's."""
    total = both + fell + rose + neither
    a, b = (both + fell) / total, (both + rose) / total
    (a_low, a_high), (b_low, b_high) = wilson(both + fell, total), wilson(both + rose, total)
    agreement: float = both * neither - fell * rose
    agreement = max(agreement - total / 2, 0) if agreement > 0 else agreement
    margins = (both + fell) * (rose + neither) * (both + rose) * (fell + neither)
    phi = agreement / sqrt(margins) if margins else 0

    def joined(one: float, other: float) -> float:
        return sqrt(max(0, hypot(one, other) ** 2 - 2 * phi * one * other))

    return b - a - joined(b - b_low, a_high - a), b - a + joined(b_high - b, a - a_low)


def _of_means(key: str, pairs: Counter[tuple[float, float]], unpaired: int) -> Difference:
    """With Student's interval for paired values, which one pair cannot give."""
    from scipy.special import stdtrit

    total = pairs.total()
    a, b = (fsum(pair[side] * count for pair, count in pairs.items()) / total for side in (0, 1))
    rose = sum(count for (old, new), count in pairs.items() if new > old)
    fell = sum(count for (old, new), count in pairs.items() if new < old)
    low = high = None
    if total > 1:
        variance = fsum((new - old - (b - a)) ** 2 * count for (old, new), count in pairs.items()) / (total - 1)
        margin = float(stdtrit(total - 1, 0.975)) * sqrt(variance / total)
        low, high = b - a - margin, b - a + margin
    return Difference(key, None, False, total, unpaired, rose, fell, a, b, b - a, low, high)


def _caveats(database: Database, a: Run, b: Run, in_both: int | None) -> Iterator[str]:
    for run in (a, b):
        if run.state is not State.DONE:
            yield f"Run {run.id} is not complete."
        if in_both is not None and (alone := count_results(database, run.id) - in_both):
            yield f"Left out, since only run {run.id} has them: {alone:,} of its sites."
        yield from summarize(database, run, exact=False).caveats
    yield from changes_of_method((a, b))
    yield from changes_of_location(database, (a, b))
    for name, value in a.arguments.items():
        if b.arguments.get(name, value) != value:
            yield f"The argument {name} differs between the runs."
