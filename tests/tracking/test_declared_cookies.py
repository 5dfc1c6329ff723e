import pytest

from privobs.tracking.declared_cookies import Declarations, Purpose, declare, parse_lifetime, purposes_named

DAY = 86_400


@pytest.mark.parametrize(
    ("seconds", "wordings"),
    [
        (60, ["less than 1 minute", "1 Minute", "60 seconds"]),
        (2 * DAY, ["2 days", "2 Tage", "2 jours", "2 días", "2 dni", "2 päivää", "2 дня", "2 ημέρες", "48 hours"]),
        (90 * DAY, ["3 months", "3 Monate", "3 mois", "3 mesi", "3 maanden", "3 måneder", "3 miesiące", "3 ay"]),
        (730 * DAY, ["2 years", "2 Jahre", "2 ans", "2 años", "2 år", "2 lata", "2 roky", "2 godine", "2 metai"]),
        (2 * 3600, ["2 godziny", "2 часа", "2 Stunden", "2 ore"]),
        (399 * DAY, ["1 year 1 month 4 days", "399 days", "399 de zile"]),
        (7300 * DAY, ["7,300 days", "7 300 jours"]),
        ("session", ["Session", "Sitzung", "Sesión", "Istunto"]),
        ("persistent", ["Persistent", "persistant", "Beständig"]),
        (None, ["", "a while", "3 fortnights", "1 year 2 blips"]),
    ],
)
def test_lifetimes_are_read_in_many_languages(seconds, wordings):
    assert [parse_lifetime(text) for text in wordings] == [seconds] * len(wordings)


@pytest.mark.parametrize(
    ("name", "purposes"),
    [
        ("Strictly Necessary Cookies", ["necessary"]),
        ("Leistungs-Cookies", ["analytics"]),
        ("Analytics and Advertising", ["advertising", "analytics"]),
        ("Non-essential analytics", ["analytics"]),
        ("Uncategorized", ["unclassified"]),
        ("Cookies no clasificados", ["unclassified"]),
        ("Välttämättömät evästeet", []),
    ],
)
def test_a_groups_name_tells_its_purpose(name, purposes):
    assert purposes_named(name) == purposes


@pytest.mark.parametrize(
    ("declared", "domains", "name", "domain", "matches"),
    [
        ("id", "https://www.shop.test/", "id", ".shop.test", True),
        ("id", "a.test<br/>shop.test", "id", "m.shop.test", True),
        ("id", "t.co", "id", "microsoft.com", False),
        ("id", "shop.test", "ID", "shop.test", False),
        ("id", "", "id", "shop.test", True),
        ("_ga_#", "shop.test", "_ga_AB12", "shop.test", True),
        ("_hjSession_xxxxxx", "shop.test", "_hjSession_12", "shop.test", True),
        ("_ga_#", "shop.test", "_gat", "shop.test", False),
        ("#", "shop.test", "anything", "shop.test", False),
    ],
)
def test_which_cookies_a_declaration_is_about(declared, domains, name, domain, matches):
    assert bool(Declarations(declare(declared, domains, Purpose.ANALYTICS, None)).about(name, domain)) is matches
