import os
import resource
import subprocess
import sys

import pytest

from privobs.crawl.pace import FEWEST, FEWEST_FOR_MEMORY, Load, Pace, workers_for

WAITING = Load(busy_share=0.2, lag=0.001, megabytes=200)


def width_after(pace, load, held=None):
    for _ in range(50):
        pace.note(load, pace.width if held is None else held)
    return pace.width


@pytest.mark.parametrize(
    ("load", "width"),
    [
        (WAITING, 500),
        (WAITING._replace(busy_share=1.0), FEWEST),
        (WAITING._replace(lag=0.5), FEWEST),
        (WAITING._replace(megabytes=600), 238),
        (WAITING._replace(megabytes=900), FEWEST_FOR_MEMORY),
    ],
)
def test_slow_sites_widen_a_crawl_until_its_core_or_its_memory_is_used_up(load, width):
    pace = Pace(500, megabytes=700)
    assert width_after(pace, WAITING) == 500
    assert width_after(pace, load) == width


@pytest.mark.parametrize("busy", [0.2, 1.0])
def test_a_crawl_is_never_wider_than_its_setting(busy):
    assert width_after(Pace(4, 700), WAITING._replace(busy_share=busy)) == 4


def test_a_crawl_with_places_to_spare_gets_no_more():
    assert width_after(Pace(500, 700), WAITING, held=3) == 2 * FEWEST


@pytest.mark.parametrize(("hard", "sites"), [(8192, 512), (1024, 103)])
def test_a_crawl_holds_no_more_sites_than_it_may_open_sockets_for(hard, sites):
    code = "from privobs.crawl.pace import make_room_for; print(make_room_for(512))"
    limit = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard))  # noqa: E731
    assert int(subprocess.check_output([sys.executable, "-c", code], preexec_fn=limit)) == sites


def test_only_a_long_list_gets_a_worker_a_core(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {0, 1})
    assert [workers_for(300, 1), workers_for(100_000, 1), workers_for(100_000, 4)] == [1, 2, 1]
