from dataclasses import replace

import pytest

from privobs.findings.statistics.comparison import compare
from privobs.findings.statistics.runs import summarize
from privobs.findings.statistics.trend import trend
from privobs.studies.cookies import COOKIES
from tests.support.archive import command, month, store_run, surveyed

ALL = dict.fromkeys(("builtin", "easyprivacy", "easylist"), "1")
BUILTIN = {"builtin": "1"}


def judged(database, *lists, study=COOKIES, at=None):
    results = [surveyed(f"{n}.test", study=study, verdict="opt_in", lists=each) for n, each in enumerate(lists)]
    return store_run(database, results, at)


def test_figures_that_lacked_the_default_lists_say_so_wherever_they_are_shown(database, tmp_path):
    whole, lacking = judged(database, ALL, ALL), judged(database, BUILTIN, BUILTIN, at=month(1))
    caveat = "Run 2 judged without the default lists easyprivacy, easylist, so some tracking may have been missed."
    assert summarize(database, whole).caveats == ()
    assert trend(database, [whole, lacking]).caveats == compare(database, whole, lacking).caveats == [caveat]
    assert caveat in command("stats", "2")
    command("report", "2", "-o", tmp_path / "report.html")
    assert caveat in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("asked", "lacking"),
    [
        ("builtin", None),
        ("builtin,own.txt", "list open-cookie-database,"),
        ("own.txt, default", "lists easyprivacy, easylist, open-cookie-database,"),
    ],
)
def test_only_a_list_that_was_asked_for_is_missed(database, asked, lacking):
    run = replace(judged(database, BUILTIN | {"builtin-cookies": "1"}), arguments={"lists": asked})
    caveats = summarize(database, run).caveats
    assert lacking in caveats[0] if lacking else caveats == ()


def test_one_node_without_the_lists_is_noticed(database):
    [caveat] = summarize(database, judged(database, ALL, ALL, BUILTIN)).caveats
    assert "judged 1 site without" in caveat


def test_a_trend_and_a_comparison_note_the_change_of_method(database):
    released = replace(COOKIES, measurements=tuple(replace(each, method="") for each in COOKIES.measurements))
    old, new = judged(database, ALL, study=released), judged(database, ALL, at=month(1))
    for [caveat] in (trend(database, [old, new]).caveats, compare(database, new, old).caveats):
        assert "run 2 counts any identifier" in caveat
        assert "tracking_after_reject" in caveat
