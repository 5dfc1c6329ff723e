import pytest

from privobs.tracking.cookie_categories import CookieCategories
from privobs.tracking.list_cache import COOKIE_DATABASE, URLS

DATABASE = """ID,Category,Cookie / Data Key name,Domain,Wildcard match
1,Analytics,_acme_visit_,,1.0
2,Marketing,id,.ads.test (3rd party),0
3,Analytics,sp,,0
4,Functional,PHPSESSID,,0
5,Functional,font_size,,0
6,Marketing,_acme_optout,,0
7,Analytics,page_count,,0
"""


@pytest.mark.parametrize(
    ("name", "domain", "category", "tracking"),
    [
        ("_ga_AB12", ".shop.test", "performance", True),
        ("_fbp", ".shop.test", "targeting", True),
        ("_gallery", "shop.test", "unclassified", False),
        ("fr", ".facebook.com", "targeting", False),
        ("fr", "shop.test", "unclassified", False),
        ("anything", ".criteo.com", "targeting", False),
        ("__cf_bm", ".criteo.com", "strictly_necessary", False),
        ("_acme_visit_9", "shop.test", "performance", True),
        ("id", "sync.ads.test", "targeting", False),
        ("id", "shop.test", "unclassified", False),
        ("sp", "shop.test", "unclassified", False),
        ("PHPSESSID", "shop.test", "strictly_necessary", False),
        ("font_size", "shop.test", "functionality", False),
        ("_acme_optout", "shop.test", "strictly_necessary", False),
        ("page_count", "shop.test", "performance", False),
    ],
)
def test_a_name_counts_only_where_it_is_evidence(tmp_path, name, domain, category, tracking):
    (tmp_path / "database.csv").write_text(DATABASE)
    cookies = CookieCategories(tmp_path / "database.csv")
    assert (cookies.category(name, domain), cookies.is_tracking(name)) == (category, tracking)


def test_the_database_is_named_only_when_it_could_be_downloaded(web, config):
    assert list(CookieCategories.load(config).versions) == ["builtin-cookies"]
    web.page(URLS[COOKIE_DATABASE], DATABASE)
    assert list(CookieCategories.load(config).versions) == ["builtin-cookies", COOKIE_DATABASE]
