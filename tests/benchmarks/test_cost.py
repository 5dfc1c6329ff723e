from privobs.benchmarks._cost import cost_of

ORPHAN = """import os, time
if not os.fork():
    while time.process_time() < 0.5:
        pass
"""


def test_the_time_of_a_process_that_outlives_its_parent_counts(tmp_path):
    (tmp_path / "orphan.py").write_text(ORPHAN)
    assert cost_of("orphan", environment={"PYTHONPATH": str(tmp_path)}).cpu_seconds >= 0.45
