import pytest

from privobs.errors import PrivobsError
from privobs.net.names import clean_domain
from privobs.tracking.companies import all_companies, company_of
from privobs.tracking.list_cache import URLS
from privobs.tracking.lists import TrackerLists

FILTERS = """[Adblock Plus 2.0]
! Version: 202601010000
||always.test^
||elsewhere.test^$third-party
||metrics.bank.test^
||path.test/pixel?
||some.test^$domain=news.test
||images.test^$image
||frames.test^$subdocument
||calls.test^$xmlhttprequest
||popup.test^$popup
||withdrawn.test^
||withdrawn.test^$badfilter
@@||good.always.test^
stats.js
shop.test##.advert
"""


@pytest.fixture
def own(config, tmp_path):
    def load(text):
        (tmp_path / "own.txt").write_text(text)
        return TrackerLists.load(config, str(tmp_path / "own.txt"))

    return load


def test_only_a_rule_for_a_whole_host_makes_it_a_tracker(own):
    lists = own(FILTERS)
    hosts = "a.always elsewhere notalways bank path some images popup withdrawn good.always shop"
    assert [host for host in hosts.split() if lists.is_tracker(f"{host}.test")] == ["a.always", "elsewhere"]
    assert not lists.is_tracker("stats.js")


def test_a_third_party_rule_does_not_hold_on_the_hosts_own_site(own):
    lists = own(FILTERS)
    assert lists.is_tracker_cookie(".elsewhere.test", "news.test")
    assert not lists.is_tracker_cookie(".elsewhere.test", "www.elsewhere.test")


def test_a_parents_cookie_counts_when_a_third_partys_tracker_receives_it(own):
    lists = own(FILTERS)
    assert lists.is_tracker_cookie(".bank.test", "news.test", sent_to="metrics.bank.test")
    assert not lists.is_tracker_cookie(".bank.test", "news.test", sent_to="pay.bank.test")
    assert not lists.is_tracker_cookie(".bank.test", "www.bank.test", sent_to="metrics.bank.test")


@pytest.mark.parametrize(
    ("url", "page", "kind", "blocked"),
    [
        ("https://path.test/pixel?id=1", "news.test", "image", True),
        ("https://path.test/logo.png", "news.test", "image", False),
        ("https://some.test/", "news.test", "script", True),
        ("https://some.test/", "shop.test", "script", False),
        ("https://a.elsewhere.test/", "news.test", "script", True),
        ("https://a.elsewhere.test/", "www.elsewhere.test", "script", False),
        ("https://images.test/", "news.test", "script", False),
        ("https://frames.test/", "news.test", "document", True),
        ("https://calls.test/", "news.test", "fetch", True),
        ("https://popup.test/", "news.test", "script", False),
        ("https://good.always.test/", "news.test", "script", False),
        ("data:text/javascript,stats.js", "news.test", "script", False),
        ("https://[broken/", "news.test", "script", False),
    ],
)
def test_requests_are_judged_as_an_ad_blocker_would(own, url, page, kind, blocked):
    assert own(FILTERS).matches(url, f"https://{page}/", kind) is blocked


@pytest.mark.parametrize(
    "text", ["\ufeff# mine\r\nSpy.test\r\n", "127.0.0.1 localhost\n0.0.0.0 spy.test # x\n", "spy.test\n||b.test^\n"]
)
def test_a_users_file_may_hold_domains_hosts_or_filters(own, text):
    lists = own(text)
    assert lists.is_tracker("a.spy.test")
    assert not lists.matches("https://a.test/spy.test", "https://a.test/")
    assert list(lists.versions) == ["own.txt"]


@pytest.mark.parametrize("first", ["||a.test^", "0.0.0.0 a.test"])
@pytest.mark.parametrize(
    "added",
    ["Spy.test", "spy.test # mine", "*.spy.test", "https://spy.test/", "0.0.0.0 b.test spy.test", ":: spy.test"],
)
def test_a_host_counts_in_whichever_form_it_was_added_to_a_users_file(own, first, added):
    lists = own(f"{first}\n{added}\nmünchen.test\n127.0.0.1 localhost\n0.0.0.0 0.0.0.0\n10.0.0.5 nas.test\n")
    assert all(map(lists.is_tracker, ("a.test", "spy.test", "xn--mnchen-3ya.test")))
    assert not any(map(lists.is_tracker, ("localhost", "0.0.0.0", "nas.test")))


def test_a_line_of_a_hosts_file_that_gives_no_rule_is_reported(own, caplog):
    own("# mine\n\n::1 localhost\n0.0.0.0 a.test\nb.test/pixel\n")
    [problem] = caplog.messages
    assert "line 5: 'b.test/pixel' is left out" in problem


def test_offline_the_built_in_list_serves_and_says_so(config, caplog):
    lists = TrackerLists.load(config)
    assert list(lists.versions) == ["builtin"]
    assert "without easyprivacy" in caplog.text
    assert all(lists.is_tracker_cookie(domain, "a.test") for domain in (".doubleclick.net", ".facebook.com"))
    assert not lists.is_tracker("www.facebook.com")
    assert not lists.is_tracker_cookie("www.google.com", "a.test")
    assert lists.matches("https://www.facebook.com/tr?id=1", "https://a.test/", "image")
    assert not lists.matches("https://www.facebook.com/travel", "https://a.test/", "document")


@pytest.mark.parametrize("names", ["easylist", "easylist@1", "missing.txt"])
def test_a_list_asked_for_by_name_is_never_replaced_by_another(config, names):
    with pytest.raises(PrivobsError):
        TrackerLists.load(config, names)


def test_the_default_lists_are_downloaded_once_and_named(web, config):
    web.page(URLS["easyprivacy"], FILTERS)
    web.page(URLS["easylist"], "[Adblock Plus 2.0]\n||ads.test^\n")
    TrackerLists.load(config)
    lists = TrackerLists.load(config)
    assert len(web.requests) == 2
    assert list(lists.versions) == ["builtin", "easyprivacy", "easylist"]
    assert lists.versions["easyprivacy"].startswith("202601010000-")
    assert all(map(lists.is_tracker, ["always.test", "ads.test", "hotjar.com"]))


def test_justdomains_means_its_four_lists(web, config):
    for name, url in URLS.items():
        web.page(url, f"{name}.test\n")
    lists = TrackerLists.load(config, "justdomains")
    assert len(lists.versions) == 4
    assert lists.is_tracker("justdomains-nocoin.test")


def test_a_tracker_is_known_by_the_names_that_policies_use():
    assert {"Meta", "Facebook"} <= set(company_of("connect.facebook.net").names)
    assert company_of(".stats.g.doubleclick.net").name == "Google"
    assert company_of("notdoubleclick.net") is None


def test_every_built_in_domain_is_well_formed_and_has_one_owner():
    domains = [domain for company in all_companies() for domain in company.domains]
    assert len({clean_domain(domain) for domain in domains} & set(domains)) == len(domains) > 300
