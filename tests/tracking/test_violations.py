import pytest

from privobs.tracking import violations
from privobs.tracking.declared_cookies import Declarations, DeclaredCookie, Purpose
from privobs.tracking.set_cookies import SetCookie

DAY = 86_400


def declared(*purposes, name="id", lifetime=None, is_cookie=True):
    return Declarations(DeclaredCookie(name, "ads.test", purpose, lifetime, is_cookie) for purpose in purposes)


def seen(lifetime=None, name="id", domain="ads.test"):
    return [SetCookie(name, domain, lifetime, 0)]


@pytest.mark.parametrize(
    ("lifetime", "actual", "offends"),
    [
        (10 * DAY, 15 * DAY, False),
        (10 * DAY, 15 * DAY + 1, True),
        (60, DAY + 59, False),
        (60, DAY + 60, True),
        (10 * DAY, 1, False),
        (10 * DAY, None, True),
        ("session", 1, True),
        ("session", None, False),
        ("persistent", None, True),
        ("persistent", 9999 * DAY, False),
        (None, 9999 * DAY, False),
    ],
)
def test_expiry_offends_from_half_as_long_again_and_a_day(lifetime, actual, offends):
    assert bool(violations.incorrect_expiry(declared(Purpose.ANALYTICS, lifetime=lifetime), seen(actual))) is offends


def test_expiry_spares_cookiebots_own_cookie_and_rows_about_local_storage():
    own = declared(Purpose.NECESSARY, name="CookieConsent", lifetime=DAY)
    assert not violations.incorrect_expiry(own, seen(999 * DAY, "CookieConsent"))
    assert not violations.incorrect_expiry(declared(Purpose.ANALYTICS, lifetime="persistent", is_cookie=False), seen())


def test_a_cookie_of_two_purposes_or_an_unknown_one_is_held_against_no_choice():
    assert not violations.needing_consent(declared(Purpose.ADVERTISING, Purpose.NECESSARY), seen())
    assert not violations.needing_consent(declared(None), seen())
    assert violations.needing_consent(declared(Purpose.SOCIAL), seen())


def test_a_declaration_of_the_parent_domain_tells_the_purpose_but_does_not_declare_the_cookie():
    below = seen(domain="pixel.ads.test")
    assert violations.needing_consent(declared(Purpose.ADVERTISING), below)
    assert violations.undeclared(declared(Purpose.ADVERTISING), below) == [{"name": "id", "domain": "pixel.ads.test"}]


@pytest.mark.parametrize(
    ("name", "purpose", "offends"),
    [
        ("_gat_gtag_UA_1_2", Purpose.NECESSARY, True),
        ("_ga_#", Purpose.ADVERTISING, True),
        ("_gid", Purpose.UNCLASSIFIED, True),
        ("_gid", None, False),
        ("_gac_UA-1-1", Purpose.ADVERTISING, False),
    ],
)
def test_google_analytics_cookies_must_be_declared_as_analytics(name, purpose, offends):
    assert bool(violations.wrong_purpose_wellknown(declared(purpose, name=name))) is offends


@pytest.mark.parametrize(
    ("leader", "votes", "own", "dissenters", "offends"),
    [
        (Purpose.ADVERTISING, 8, Purpose.NECESSARY, 1, None),
        (Purpose.ADVERTISING, 9, None, 5, None),
        (Purpose.ADVERTISING, 7, Purpose.NECESSARY, 3, True),
        (Purpose.ADVERTISING, 8, Purpose.NECESSARY, 4, False),
        (Purpose.ADVERTISING, 9, Purpose.UNCLASSIFIED, 1, False),
        (Purpose.UNCLASSIFIED, 9, Purpose.NECESSARY, 1, False),
    ],
)
def test_a_majority_takes_ten_sites_and_over_two_thirds(leader, votes, own, dissenters, offends):
    majority = violations.Majority()
    for purpose in [leader] * votes + [own] * dissenters:
        majority.count(declared(purpose))
    dissent = majority.dissent(declared(own))
    assert (None if dissent is None else bool(dissent)) is offends
