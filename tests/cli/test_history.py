"""Two real crawls of a web that changes between them, and the commands that read its history."""

from datetime import UTC, datetime
from itertools import count

import pytest

from privobs.demo.server import LocalWeb, Reply
from privobs.errors import PrivobsError
from tests.support.archive import command, json_of
from tests.support.crawling import scrapy_crawl
from tests.support.documents import PRIVACY, SHOP, framed

POLICY = "<h1>Privacy policy</h1>" + PRIVACY
TOKENS = count(0x1234567890)


def cloaked(address):
    """As Cloudflare hides an address, with a new key each time."""
    key = next(TOKENS) % 256
    code = bytes([key, *(byte ^ key for byte in address.encode())]).hex()
    return f'<a href="/cdn-cgi/l/email-protection#{code}"><span data-cfemail="{code}">[email&#160;protected]</span></a>'


NOISE = {
    "token.test": lambda: framed(f'{POLICY}<p>You can <a href="/out?token={next(TOKENS):x}">opt out</a> here.</p>'),
    "email.test": lambda: framed(f"{POLICY}<p>Write to {cloaked('dpo@email.test')} about your data.</p>"),
    "today.test": lambda: framed(f"{POLICY}<p>This copy is of {datetime.now(UTC):%B %d, %Y at %H:%M:%S}.</p>"),
}
LATER = {
    "same.test": framed(POLICY),
    "spaces.test": framed(POLICY.replace(" ", " \n ").replace("data", "data&nbsp;")),
    "frame.test": framed(POLICY, "Sale").replace("Shopfront", "Summer sale").replace("Vacancies", "Now hiring"),
    "edit.test": framed(POLICY.replace("six years", "ten years")),
}
SITES = [*NOISE, *LATER, "unlinked.test", "relinked.test", "down.test", "gone.test"]


def landing(path="/a/7"):
    return framed(SHOP + (f'<a href="{path}">Privacy policy</a>' if path else ""))


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    with LocalWeb() as web:
        for site in SITES:
            web.page(f"//{site}/", landing())
            web.page(f"//{site}/a/7", framed(POLICY))
        for site, make in NOISE.items():
            web.page(f"//{site}/a/7", lambda _, make=make: Reply(make()))
        crawl = [web, folder, "policies", SITES, {"kinds": "privacy"}]
        assert all(row["pp_found"] for row in scrapy_crawl(*crawl).values())
        for site, html in LATER.items():
            web.page(f"//{site}/a/7", html)
        web.page("//unlinked.test/", landing(None))
        web.page("//relinked.test/", landing("/b/8"))
        web.page("//relinked.test/b/8", framed(POLICY))
        web.page("//down.test/a/7", Reply("Forbidden", 403))
        web.page("//gone.test/a/7", Reply("Not found", 404))
        return folder / "data", scrapy_crawl(*crawl)


@pytest.fixture
def rows(crawled, monkeypatch):
    monkeypatch.setenv("PRIVOBS_DATA_DIR", str(crawled[0]))
    return crawled[1]


def test_noise_is_no_change_and_a_one_word_edit_is_exactly_one(rows):
    changes = [(each["domain"], each["change"], each["added"], each["removed"]) for each in json_of("changes")]
    assert changes == [("edit.test", "edited", 1, 1), ("gone.test", "missing", 0, 0)]
    assert "--all adds 1 " in command("changes")


def test_the_known_address_is_tried_and_a_link_elsewhere_is_noticed(rows):
    assert rows["unlinked.test"]["pp_url"] == "https://unlinked.test/a/7"
    [move] = json_of("changes", "relinked.test", "--all")
    assert (move["change"], move["old_url"][-4:], move["url"][-4:]) == ("moved", "/a/7", "/b/8")


def test_diff_shows_the_word_that_changed(rows):
    shown = command("diff", "https://EDIT.test/")
    assert "we keep it for [-six-] {+ten+} years." in shown
    assert "supervisory" not in shown
    assert "[-ten-] {+six+}" in command("diff", "edit.test", "--from", 2, "--to", 1)
    assert "No change of wording" in command("diff", "token.test")
    with pytest.raises(PrivobsError, match="No terms document"):
        command("diff", "edit.test", "--kind", "terms")


def test_search_indexes_what_is_new(rows):
    assert [hit["domain"] for hit in json_of("search", "ten years", "-refunds")] == ["edit.test"]
    assert "we keep it for ten years." in command("search", '"ten years"')


def test_extracting_again_gives_what_the_crawl_gave(rows):
    assert "0 of 9 documents came out differently" in command("reextract", 2)
    assert json_of("changes", "--all", "--run", "latest") == []
