import os
import signal
import subprocess
import sys

from tests.support.nodes import is_gone

LEAVES_A_CHILD = """
import subprocess
from privobs.crawl.runner import let_go_of_pipes
let_go_of_pipes()
print(subprocess.Popen(["sleep", "600"]).pid)
"""


def test_a_child_that_a_job_leaves_behind_does_not_hold_the_pipes_by_which_scrapyd_counts_it(tmp_path):
    log = tmp_path / "job.log"
    subprocess.run(
        [sys.executable, "-c", LEAVES_A_CHILD, f"LOG_FILE={log}"], input=b"", capture_output=True, timeout=120
    )
    child = int(log.read_text())
    assert not is_gone(child)
    os.kill(child, signal.SIGKILL)
