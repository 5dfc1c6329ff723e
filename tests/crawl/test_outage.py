from privobs.crawl.outage import OutageWatch
from privobs.sites.site import Site
from privobs.sites.status import Failure, Status
from privobs.store.queue import Lease

DOWN = Failure(Status.DNS_ERROR, "no such name")


def fail(watch, times, retries=0):
    return [watch.should_retry(Lease(0, Site("a.test"), retries, 0), DOWN) for _ in range(times)]


def test_an_unreachable_site_gets_one_more_try_and_a_missing_page_none():
    watch = OutageWatch(5, 10)
    assert fail(watch, 1) + fail(watch, 1, retries=1) == [True, False]
    assert not watch.should_retry(Lease(0, Site("a.test"), 0, 0), Failure(Status.HTTP_ERROR, "HTTP 404", 404))


def test_bursts_pause_longer_each_time_but_only_three_times():
    watch, pauses = OutageWatch(5, 10), []
    for _ in range(4):
        assert not watch.is_lasting
        fail(watch, 5)
        pauses.append(watch.take_pause())
    assert (pauses, watch.is_lasting) == ([10, 30, 90, 0], True)


def test_in_an_outage_a_site_is_not_charged_with_its_second_failure():
    watch = OutageWatch(5, 10)
    fail(watch, 5)
    watch.take_pause()
    assert fail(watch, 1, retries=1) + fail(watch, 1, retries=3) == [True, False]


def test_dead_sites_among_live_ones_or_on_their_second_try_are_no_outage():
    watch = OutageWatch(5, 10)
    fail(watch, 4)
    watch.should_retry(Lease(0, Site("a.test"), 0, 0), None)
    fail(watch, 4)
    fail(watch, 50, retries=1)
    assert watch.take_pause() == 0
