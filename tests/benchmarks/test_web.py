from privobs.benchmarks import web


def test_every_path_that_the_benchmark_times_answers_during_a_crawl(monkeypatch):
    monkeypatch.setattr(web, "ROUNDS", 2)
    figures = web.measure(200)
    assert len(figures["p95_ms"]) == len(web.PAGES.split() + web.LISTS.split())
    assert figures["slowest_p95_ms"] == max(figures["p95_ms"].values())
