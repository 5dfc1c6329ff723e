"""Sheets for a user to label: drawing a sample of a run, and reading the labels back."""

import hashlib
import heapq
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from babel import Locale

from privobs.errors import PrivobsError
from privobs.findings.statistics.estimates import KINDS
from privobs.findings.statistics.summary import keys_of, population_of, values_of
from privobs.languages import LANGUAGES
from privobs.net.names import clean_domain
from privobs.net.status import Status
from privobs.sites.tables import HEAD_ROWS, Record, column_key, open_tables, read_records
from privobs.store.conditions import find_field
from privobs.store.database import Database
from privobs.store.results import find_item
from privobs.store.runs import Run, find_run
from privobs.store.summaries import unordered_items
from privobs.studies.declaration import Field

COLUMNS = ("run", "domain", "site", "lang", "measurement", "question", "found", "evidence", "truth", "notes")
REQUIRED = ("run", "domain", "measurement", "truth")
WRONG_PAGE = "wrong page"
NO_LANGUAGE = "unsupported"
NO_LABEL = ("", "?", "n/a")
ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "ja", "j", "oui", "si", "sí", "wahr", "vrai", "verdadero"), "yes"),
    **dict.fromkeys(("no", "n", "false", "f", "0", "nein", "nee", "non", "falsch", "faux", "falso"), "no"),
    **dict.fromkeys((WRONG_PAGE, "wrong"), WRONG_PAGE),
}


@dataclass(frozen=True)
class Label:
    """`truth` is in the form that `answer_of` gives. `item` is the result that was labelled."""

    field: Field
    item: dict[str, Any]
    truth: str


@dataclass(frozen=True)
class Labels:
    run: Run
    labels: list[Label]
    unlabelled: int


def answer_of(field: Field, item: dict[str, Any]) -> str | None:
    """What the run found; None if it did not measure it. That a page is in no supported language is an answer too."""
    [value] = values_of(field, [dict.fromkeys(keys_of([field])) | item])
    if value is None:
        return NO_LANGUAGE if field.key == "lang" and item["index_status"] == Status.OK else None
    return _as_answer(field, _plain(str(value)))


def draw_sample(database: Database, run: Run, size: int, seed: int, keys: Sequence[str] = ()) -> list[list[Any]]:
    """Rows of `COLUMNS` for a simple random sample of the sites where something was measured.

    Sites are ordered by a hash of seed and name, so a larger sample with the same seed begins with the smaller one.
    """
    fields = list(dict.fromkeys(_field(run, key) for key in keys))
    fields = fields or [each for each in run.study.measurements if each.type == "boolean"]
    needed = ["domain", "index_status", "landing_url", "lang", *keys_of(fields), *map(url_key, fields)]
    items = unordered_items(database, run.id, needed)
    measured = (item for item in items if any(answer_of(field, item) is not None for field in fields))
    sample = heapq.nsmallest(size, measured, lambda item: hashlib.sha256(f"{seed} {item['domain']}".encode()).digest())
    if not sample:
        raise PrivobsError(f"Run {run.id} has no {'such' if keys else 'yes-or-no'} result to check.")
    return [_row(run, item, field) for item in sample for field in fields if answer_of(field, item) is not None]


def _field(run: Run, key: str) -> Field:
    if (field := find_field(run.study, key)).type not in KINDS:
        raise PrivobsError(f"{field.key} cannot be labelled. Choose a yes or no, a number or a text.")
    return field


def _row(run: Run, item: dict[str, Any], field: Field) -> list[Any]:
    site = item["landing_url"] or f"https://{item['domain']}/"
    found = answer_of(field, item) if field.type == "boolean" or item[field.key] is None else item[field.key]
    asked = [field.key, field.description, found, item[url_key(field)]]
    return [run.id, item["domain"], site, item["lang"], *asked, None, None]


def url_key(field: Field) -> str:
    """The field with the address of what was found, or of the thing that a measurement is about."""
    return (population_of(field) or field).key.removesuffix("_found") + "_url"


def read_labels(database: Database, path: Path) -> Labels:
    """What the run found comes from the database, so `found` may be taken out of the sheet to label it blind."""
    _check_one_sheet(path)
    records = [record for record in read_records(path, required=REQUIRED) if not _is_remark(record)]
    if not (reference := next(filter(str.isdecimal, (_cell(record, "run") for record in records)), None)):
        raise PrivobsError(f"{path} has no row that names a run. Draw a sheet with `privobs validate RUN -o FILE`.")
    run = find_run(database, reference)
    labels: dict[tuple[str, str], Label] = {}
    for record in records:
        try:
            if label := _read(database, run, record):
                domain, key = label.item["domain"], label.field.key
                if labels.setdefault((domain, key), label).truth != label.truth:
                    raise PrivobsError(f"An earlier row gives another answer for {key} of {domain}.")
        except PrivobsError as error:
            raise PrivobsError(f"{path}, line {record.line}: {error}") from None
    if not labels:
        raise PrivobsError(f"{path} has no labels yet. Write your answers in its `truth` column.")
    return Labels(run, list(labels.values()), sum(_cell(record, "truth") in NO_LABEL for record in records))


def _check_one_sheet(path: Path) -> None:
    with open_tables(path) as tables:
        heads = ({column_key(cell) for row in islice(each.rows, HEAD_ROWS) for cell in row.cells} for each in tables)
        if sum(head.issuperset(REQUIRED) for head in heads) > 1:
            raise PrivobsError(f"{path} has several sheets to label. Put the rows on one, or save each as a file.")


def _is_remark(record: Record) -> bool:
    """Such as a total or a note below the table."""
    return not (_cell(record, "domain") or _cell(record, "measurement") or _cell(record, "truth") in ANSWERS)


def _cell(record: Record, column: str) -> str:
    return _plain(record.values.get(column, ""))


def _plain(text: str) -> str:
    """pandas saves whole numbers as 1.0 in a column that has gaps, and CSV has an apostrophe before a formula."""
    return " ".join(text.casefold().split()).removesuffix(".0").rstrip(".").lstrip("'")


def _read(database: Database, run: Run, record: Record) -> Label | None:
    if _cell(record, "run") not in ("", str(run.id)):
        raise PrivobsError(f"The sheet is of run {run.id}, but this row has {record.values['run']!r} under `run`.")
    domain = clean_domain(record.values.get("domain", ""))
    field, item = _field(run, record.values.get("measurement", "").strip()), find_item(database, run.id, domain)
    if item is None or (item.get(field.key) is None and answer_of(field, item) is None):
        raise PrivobsError(f"Run {run.id} did not measure {field.key} on {domain}. Is this the database it came from?")
    if (found := answer_of(field, item)) is None:  # a question that is not asked of this site
        return None
    if (written := _as_answer(field, _cell(record, "found"))) not in (*NO_LABEL, None, found):
        raise PrivobsError(
            f"Run {run.id} has {found} for {field.key} of {domain}, but the sheet has {written} under `found`. "
            "Put your answers under `truth`, and use the database that the sheet came from."
        )
    if _cell(record, "truth") in NO_LABEL:
        return None
    if (truth := _as_answer(field, _cell(record, "truth"))) is None:
        wanted = {"boolean": f"yes, no or {WRONG_PAGE}", "text": "the right value"}.get(field.type, "a number")
        wanted = f"a language's code, or {NO_LANGUAGE}," if field.key == "lang" else wanted
        raise PrivobsError(f"Write {wanted} under `truth`, or nothing; not {record.values['truth']!r}.")
    return Label(field, item, truth)


def _as_answer(field: Field, text: str) -> str | None:
    """One spelling for each value. None if it cannot be one, as a "yes" for "that is right" cannot."""
    if field.type == "boolean":
        return ANSWERS.get(text)
    if field.key == "lang":
        return _languages().get(text) or _languages().get(text.replace("_", "-").partition("-")[0])
    if field.type == "text":
        codes = {_plain(label): _plain(code) for code, label in field.labels.items()}
        return None if text in ("yes", WRONG_PAGE) else codes.get(text, text)
    with suppress(ValueError):
        return f"{float(text.replace(',', '.')):g}"
    return None


@cache
def _languages() -> dict[str, str]:
    """By code and by English name."""
    names = {code: name.casefold() for code, name in Locale("en").languages.items() if len(code) == 2}
    answers = {code: code if code in LANGUAGES else NO_LANGUAGE for code in names} | {"nb": "no", "nn": "no"}
    others = dict.fromkeys((NO_LANGUAGE, "null", "none", "other"), NO_LANGUAGE)
    return answers | {name: answers[code] for code, name in names.items()} | others
