import pytest

from privobs.errors import PrivobsError
from privobs.studies.policies import parse_kinds


def test_kinds_may_come_in_any_order_case_and_spacing():
    assert parse_kinds("Imprint, privacy,privacy") == ["privacy", "imprint"]


@pytest.mark.parametrize("argument", ["", "privacy,refunds"])
def test_an_unknown_kind_is_refused_with_the_known_ones(argument):
    with pytest.raises(PrivobsError, match="privacy, terms, cookies, imprint"):
        parse_kinds(argument)
