from privobs.findings.exports.streams import data_dictionary
from privobs.sites.entries import Site
from privobs.store.database import Database
from privobs.store.runs import arguments_to_keep, create_run, find_run, settings_to_keep
from privobs.studies.registry import find_study
from tests.support.archive import command


def test_a_run_keeps_what_the_environment_chose_and_no_secret(monkeypatch):
    monkeypatch.setenv("EXTRACTOR", "readability")
    monkeypatch.setenv("ROBOTSTXT_OBEY", "0")
    chosen = {"ROBOTSTXT_OBEY": "1", "PRIVOBS_PROXY": "http://me:hunter2@proxy.test"}
    assert settings_to_keep(chosen) == {"EXTRACTOR": "readability", "ROBOTSTXT_OBEY": "1"}


def test_files_in_arguments_are_found_from_any_folder_and_their_folder_is_not_exported(config, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("mine.txt", "builtin"):
        (tmp_path / name).touch()
    arguments = arguments_to_keep({"lists": "builtin, mine.txt"})
    assert arguments == {"lists": f"builtin,{tmp_path / 'mine.txt'}"}
    run = create_run(Database(config), find_study("cookies"), [Site("a.test")], "a test", arguments)
    assert "`builtin,mine.txt`" in data_dictionary(run, "")


def test_a_scheduled_studys_name_stands_for_its_latest_run(released_database, tmp_path):
    assert find_run(released_database, "shop-policies").id == 2
    command("validate", "shop-policies", "-o", tmp_path / "sheet.csv")
    assert (tmp_path / "sheet.csv").read_text().splitlines()[1].startswith("2,")
    assert "of run 2 disclose" in command("analyse", "shop-policies")
