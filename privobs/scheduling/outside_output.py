"""An output.txt: checking it, and storing it as the results of an outside study's run or of an import."""

import json
import logging
import re
from collections.abc import Container
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import Annotated

from pydantic import AfterValidator, BaseModel, StrictBool, StrictFloat, StrictInt, StrictStr, ValidationError
from sqlalchemy import update

from privobs.errors import PrivobsError
from privobs.net.names import InvalidDomainError, clean_domain, www_twin
from privobs.net.status import Failure, Status
from privobs.sites.entries import Site
from privobs.store.database import Database
from privobs.store.results import insert_results
from privobs.store.runs import Run, State, listed_sites
from privobs.store.schema.core import run_sites, runs
from privobs.store.schema.scheduling import study_runs
from privobs.store.summaries import keep_reported
from privobs.studies.declaration import COMMON_FIELDS, Field, FieldType, Measurement, Study
from privobs.studies.result import Result, storable

logger = logging.getLogger(__name__)

RESULTS_A_STATEMENT = 1_000
MOST_KEYS = 1_000
LARGEST = 1e120  # beyond it a number stands for infinity, and sums would overflow
BLANKS = {"", "None", "null", "NA", "N/A", "n/a", "NaN", "nan"}
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?")
TAKEN_KEYS = {field.key for field in COMMON_FIELDS} | {"lang"}


def _or_null(value: object) -> object:
    """The original studies write a missing value as "None", and Python's json writes NaN."""
    is_blank = isinstance(value, str) and value.strip() in BLANKS
    return None if is_blank or (isinstance(value, int | float) and not abs(value) < LARGEST) else value


Scalar = Annotated[StrictBool | StrictInt | StrictFloat | StrictStr | None, AfterValidator(_or_null)]


class Output(BaseModel):
    stats: dict[str, Scalar | dict[str, Scalar]]
    doms: dict[str, dict[str, Scalar]] | None = None


def read_output(content: bytes) -> Output:
    if not content.strip():
        raise PrivobsError("output.txt is empty.")
    try:
        output = Output.model_validate_json(content.decode(json.detect_encoding(content), errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        where = f" at {'.'.join(map(str, first['loc'][:3]))!r}" if first["loc"] else ""
        what = "a value must be a number, boolean or text" if len(first["loc"]) > 2 else first["msg"]
        raise PrivobsError(f"output.txt must be a JSON object with `stats` and `doms`, but{where}: {what}.") from None
    for key, figures in output.stats.items():
        output.stats[key] = (
            {name: _unquoted(each) for name, each in figures.items()}
            if isinstance(figures, dict)
            else _unquoted(figures)
        )
    _settle_types(list((output.doms or {}).values()))
    return output


def _unquoted(value: Scalar) -> Scalar:
    """Many programs write every value as text."""
    if not isinstance(value, str):
        return value
    if number := NUMBER.fullmatch(value):
        return float(value) if number.lastindex else int(value)
    return {"true": True, "false": False}.get(value.lower(), value)


def _settle_types(sites: list[dict[str, Scalar]]) -> None:
    """A key is text only if it has words and no figures. A word among figures, such as "timeout", is no measurement,
    and moves to `KEY_note`.
    """
    figures, words = set(), set()
    for key, value in (pair for values in sites for pair in values.items()):
        if isinstance(value, int | float):
            figures.add(key)
        elif isinstance(_unquoted(value), str):
            words.add(key)
    text = words - figures
    for values in sites:
        for key in [key for key, value in values.items() if isinstance(value, str) and key not in text]:
            values[key] = _unquoted(values[key])
            if isinstance(values[key], str):
                values.setdefault(f"{key}_note", values.pop(key))


def store_output(
    database: Database, run: Run, output: Output, at: datetime | None = None, excluded: Container[Site] = ()
) -> None:
    """Gives every site its result and ends the run, in one transaction; nothing if the run has ended already."""
    at = at or datetime.now(UTC)
    sites = list(listed_sites(database, run.id))
    reported = _by_listed_site(output, sites)
    study = _declare(run.study, reported)
    results = (_result(study, site, reported.get(site.domain), at, site in excluded) for site in sites)
    ending = {"state": State.DONE, "finished_at": at, "declaration": study.to_json()}
    with database.write() as connection:
        still_open = update(runs).where(runs.c.id == run.id, runs.c.state == State.OPEN)
        if not connection.execute(still_open.values(ending)).rowcount:
            return
        connection.execute(update(run_sites).where(run_sites.c.run_id == run.id).values(due=None))
        connection.execute(update(study_runs).where(study_runs.c.run_id == run.id).values(problem=None))
        keep_reported(connection, run.id, output.stats)
        while batch := list(islice(results, RESULTS_A_STATEMENT)):
            insert_results(database, connection, run.id, batch)


def _by_listed_site(output: Output, sites: list[Site]) -> dict[str, dict[str, Scalar]]:
    """Programs add or drop `www.` and write URLs. A site's exact name wins over such a form."""
    listed = {site.domain for site in sites}
    reported: dict[str, dict[str, Scalar]] = {}
    strangers = []
    for name, values in (output.doms or {}).items():
        try:
            domain = clean_domain(name)
        except InvalidDomainError:
            domain = name
        values = {f"reported_{key}" if key in TAKEN_KEYS else storable(key): value for key, value in values.items()}
        if domain in listed:
            reported[domain] = values
        elif (twin := www_twin(domain)) in listed:
            reported.setdefault(twin, values)
        else:
            strangers.append(name)
    if strangers and not reported:
        raise PrivobsError(f"The `doms` of output.txt name no site of input.txt; the first is {strangers[0][:100]!r}.")
    if strangers:
        logger.warning("Left out %d `doms` that input.txt does not list, such as %r.", len(strangers), strangers[0])
    return reported


def _declare(study: Study, reported: dict[str, dict[str, Scalar]]) -> Study:
    """Each key's type is that of its values. Text is a detail, unless the study describes it as a measurement."""
    types: dict[str, set[type]] = {}
    for values in reported.values():
        for key, value in values.items():
            types.setdefault(key, set()).add(type(value))
    if len(types) > MOST_KEYS:
        raise PrivobsError(f"The `doms` of output.txt have {len(types):,} different keys; the limit is {MOST_KEYS:,}.")
    measurements, details = {each.key: each for each in study.measurements}, []
    for key, seen in types.items():
        seen.discard(type(None))
        kind: FieldType = "text" if str in seen else "boolean" if seen == {bool} else "number"
        if not seen and key in measurements:
            continue
        if kind == "text" and key not in measurements:
            details.append(Field(key, kind, key))
        else:
            measurements[key] = replace(measurements.get(key, Measurement(key, kind, key)), type=kind)
    # A denominator that the file says nothing of would have no site.
    declared = (
        each if each.among and types.get(each.among.key) else replace(each, among=None)
        for each in measurements.values()
    )
    return replace(study, measurements=tuple(declared), details=tuple(details))


def _result(study: Study, site: Site, values: dict[str, Scalar] | None, at: datetime, is_excluded: bool) -> Result:
    result = Result(study, site, visited_at=at)
    if is_excluded:
        result.failure = Failure(Status.EXCLUDED, "the site is in PRIVOBS_EXCLUDE")
    elif values is None:
        result.failure = Failure(Status.NOT_REPORTED, "output.txt does not name the site")
    else:
        result.fields = {field.key: _as(field.type, values.get(field.key)) for field in study.own_fields}
        result.failure = _failure(study, values)
        if result.failure:
            result.fields |= dict.fromkeys(each.key for each in study.measurements)
    return result


def _failure(study: Study, values: dict[str, Scalar]) -> Failure | None:
    """A site that was blocked is written with no value, or with its status."""
    status = Status.__members__.get(str(values.get("reported_index_status")).upper())
    if status and status is not Status.OK:
        return Failure(status, "as output.txt reports")
    if not status and all(values.get(field.key) is None for field in study.measurements or study.details):
        return Failure(Status.NOT_REPORTED, "output.txt has no value for the site")
    return None


def _as(kind: FieldType, value: Scalar) -> Scalar:
    if value is None:
        return None
    return str(value) if kind == "text" else int(value) if kind == "number" and isinstance(value, bool) else value
