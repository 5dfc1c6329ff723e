import asyncio

from hypothesis import given
from hypothesis import strategies as st

from privobs.tracking.sessions import SessionSearch


def search(count, ways):
    trials = []

    async def stays_logged_in(cookies):
        trials.append(cookies)
        return any(way <= cookies for way in ways)

    return asyncio.run(SessionSearch(range(count), stays_logged_in).combinations()), trials


@given(st.sets(st.frozensets(st.integers(0, 7), min_size=1, max_size=3), min_size=1, max_size=3))
def test_every_smallest_combination_is_found_once(ways):
    smallest = [way for way in ways if not any(other < way for other in ways)]
    assert sorted(map(sorted, search(8, ways)[0])) == sorted(map(sorted, smallest))


def test_one_cookie_among_many_takes_few_page_loads():
    found, trials = search(60, [{41}])
    assert found == [{41}]
    assert len(trials) <= 13
