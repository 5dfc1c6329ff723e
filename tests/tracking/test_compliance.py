import pytest

from privobs.browser.observations import Cookie, Observations, Phase, Request
from privobs.tracking.compliance import judge_tracking, stored_consent
from privobs.tracking.cookie_categories import CookieCategories
from privobs.tracking.lists import TrackerLists
from privobs.tracking.sent_cookies import Knowledge

SITE = "https://shop.test/"


@pytest.fixture
def judge(config):
    knowledge = Knowledge(TrackerLists.load(config, "builtin"), CookieCategories())
    return lambda *phases: judge_tracking(Observations(list(phases)), True, knowledge)


def run(name, *values, site=SITE, **changes):
    requests = [
        Request("https://ib.adnxs.com/", page_url=site, cookies=[Cookie("uid", v, ".adnxs.com")]) for v in values
    ]
    return Phase(name, **{"pages": [site], "requests": requests, **changes})


@pytest.mark.parametrize("cut", [{"truncated": True}, {"pages": []}])
def test_an_incomplete_run_can_convict_but_not_acquit(judge, cut):
    clean = judge(run("first"), run("normal", "1"), run("after_reject", **cut))
    assert (clean["tracking_before_consent"], clean["tracking_after_reject"], clean["verdict"]) == (True, None, None)
    guilty = judge(run("first"), run("normal"), run("after_reject", "1", **cut))
    assert (guilty["verdict"], guilty["tracking_cookies_after_reject"]) == ("ignores_refusal", None)


def test_a_visit_that_ended_after_one_load_says_nothing(judge):
    assert judge(run("first"))["tracking_before_consent"] is None


def test_a_cookie_persists_even_if_its_value_changes(judge):
    fields = judge(run("first"), run("normal", "1", "1", "2"), run("after_reject", "3"))
    assert (fields["tracking_cookies_normal"], fields["tracking_cookies_persisted"]) == (2, 1)


def test_a_trackers_own_site_is_not_its_third_party(judge):
    runs = (run(name, "1", site="https://www.adnxs.com/") for name in ("first", "normal", "after_reject"))
    assert judge(*runs)["verdict"] == "opt_in"


@pytest.mark.parametrize(
    ("name", "value", "granted"),
    [
        ("OptanonConsent", "v=6&groups=C0001%3A1%2CC0004%3A1", True),
        ("OptanonConsent", "v=6&groups=C0001%3A1%2CC0004%3A0", False),
        ("OptanonConsent", "v=6&groups=1%3A1", None),
        ("CookieConsent", "{necessary:true%2Cstatistics:true%2Cmarketing:false}", True),
        ("CookieConsent", "{necessary:true%2Cstatistics:false%2Cmarketing:false}", False),
        ("CookieConsent", "true", None),
    ],
)
def test_a_platforms_own_cookie_tells_what_it_stored(name, value, granted):
    assert stored_consent(Phase("normal", jar=[Cookie(name, value, "shop.test")])) is granted
