import json

import pytest

from privobs.errors import PrivobsError
from privobs.findings.report.page import render_report
from privobs.findings.statistics.runs import summarize
from privobs.scheduling.imports import import_output
from privobs.store.results import find_item
from privobs.store.runs import find_run, list_runs
from privobs.store.schema.core import runs
from tests.support.archive import SURVEY, blocked, command, json_of, month, store_run, surveyed


def imported(database, output, number=0, study="old"):
    return import_output(database, json.dumps(output).encode(), study, month(number))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_powershell_wrote_imports(database, encoding):
    content = '{"stats": {}, "doms": {"a.test": {"owner": "Büro"}}}\r\n'.encode(encoding)
    assert find_item(database, import_output(database, content, "old", month(0)).id, "a.test")["owner"] == "Büro"


def test_an_export_imports_as_the_same_statistics_at_its_own_date(database, tmp_path):
    results = [surveyed("a.test", tracks=True, cookies=2), surveyed("b.test", tracks=False, cookies=7)]
    store_run(database, [*results, blocked("c.test", SURVEY)], month(9))
    command("export", "-o", tmp_path / "output.txt")
    command("import", tmp_path / "output.txt", "--study", "survey", "--date", "2021-03-01")
    rows = json_of("stats", 1, "--over-time", "-m", "tracks", "-m", "cookies")
    assert [(row["date"][:4], row["value"], row["measured"]) for row in rows] == [
        ("2021", 0.5, 2),
        ("2024", 0.5, 2),
        ("2021", 4.5, 2),
        ("2024", 4.5, 2),
    ]
    assert find_item(database, 2, "a.test")["visited_at"] == "2021-03-01T00:00:00+00:00"


def test_a_share_that_the_sites_counts_do_not_give_stands_as_reported(database):
    sites = {"www.a.test": {"undeclared": 18}, "https://B.test/": {"undeclared": "None"}}
    run = imported(database, {"stats": {"undeclared": 0.5}, "doms": sites})
    assert str(summarize(database, run).statistics["undeclared"]) == "50.0%, as reported"
    assert [find_item(database, run.id, domain)["undeclared"] for domain in ("www.a.test", "b.test")] == [18, None]


def test_figures_in_quotation_marks_count_and_a_word_among_figures_is_not_measured(database):
    keys, rows = ("cookies", "tracks", "version"), [("2", True, "1.2"), ("7", "False", "1.2.3"), ("NA", "timeout", "2")]
    sites = {f"{name}.test": dict(zip(keys, row, strict=True)) for name, row in zip("abc", rows, strict=True)}
    run = imported(database, {"stats": {"share": "0.25"}, "doms": sites})
    figures = {key: (each.value, each.measured) for key, each in summarize(database, run).statistics.items()}
    assert figures == {"cookies": (4.5, 2), "tracks": (0.5, 2), "share": (0.25, 0)}
    assert [find_item(database, run.id, "c.test")[key] for key in ("tracks_note", "version")] == ["timeout", "2"]


def test_a_number_too_large_to_add_up_is_not_measured(database):
    sites = {"a.test": {"cookies": 10**400}, "b.test": {"cookies": 1e308}, "c.test": {"cookies": 3}}
    run = imported(database, {"stats": {"cookies": 10**400}, "doms": sites})
    assert summarize(database, run).statistics["cookies"].value == 3


def test_statistics_alone_can_be_imported_and_reported_on(database):
    imported(database, {"stats": {"requests": 31.4}})
    run = imported(database, {"stats": {"requests": {"mean": 20, "median": 12, "p25": 3, "75th": 30}}}, 1)
    each = summarize(database, run).statistics["requests"]
    assert (each.value, each.q1, each.median, each.q3) == (20, 3, 12, 30)
    assert "31.4<small>as reported" in render_report(database, run)


def test_a_bad_file_says_why_and_leaves_no_run(database):
    for output, cause in (
        ({"doms": {}}, "stats"),
        ({"stats": {}}, "nothing to import"),
        ({"stats": {}, "doms": {"not a site": {}}}, "not a site"),
        ({"stats": {}, "doms": {"a.test": {}, "A.test": {}}}, "twice"),
        ({"stats": {}, "doms": {"a.test": {f"key{number}": 1 for number in range(2000)}}}, "different keys"),
    ):
        with pytest.raises(PrivobsError, match=cause):
            imported(database, output)
    with pytest.raises(PrivobsError, match="past crawl"):
        imported(database, {"stats": {"a": 1}}, 9000)
    assert list_runs(database) == []


def test_an_import_is_read_as_the_studys_other_runs_are(database):
    sites = {"a.test": {"rejected": 1}, "b.test": {"rejected": "0"}, "c.test": {"rejected": "None"}}
    sites["d.test"] = {"rejected": 0, "index_status": "BLOCKED"}
    run = imported(database, {"stats": {"clicks_to_refuse": 0.9}, "doms": sites}, study="cookies")
    summary = summarize(database, run)
    assert [summary.statistics[key].headline for key in ("rejected", "clicks_to_refuse")] == ["50.0%", "0.9"]
    assert summary.statuses == {"OK": 2, "NOT_REPORTED": 1, "BLOCKED": 1}


def test_what_could_be_read_in_two_ways_or_is_there_already_is_refused(database):
    first = imported(database, same := {"stats": {"tracks": 0.4}})
    for study, output, cause in (
        ("old", same, f"already, as run {first.id}"),
        ("old", {"stats": {"tracks": 44.5}}, "0.445 for 44.5%"),
        ("policies", {"stats": {"pp_found": "44.5%"}}, "is a share"),
        ("policies", {"stats": {"pp_found": {"mean": 0.4}}}, "is a share"),
        ("policies", {"stats": {}, "doms": {"a.test": {"pp_found": 2}}}, "yes or no"),
        ("cookies", {"stats": {}, "doms": {"a.test": {"clicks_to_refuse": True}}}, "is a number"),
    ):
        with pytest.raises(PrivobsError, match=cause):
            imported(database, output, study=study)
    assert list_runs(database) == [first]


def test_a_file_that_an_earlier_release_imported_is_refused_too(database):
    first = imported(database, same := {"stats": {"tracks": 0.4}})
    with database.write() as connection:
        connection.execute(runs.update().values(source="imported from output.txt"))
    with pytest.raises(PrivobsError, match=f"already, as run {first.id}"):
        imported(database, same)
    assert imported(database, same, 1).id != first.id


def test_a_series_is_found_by_whatever_name_it_was_given(database):
    run = imported(database, {"stats": {"tracks": 0.4}}, study="Pilot 2021")
    assert find_run(database, "Pilot 2021") == run
