"""What a command costs, with all the processes that it starts."""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil

from privobs.errors import PrivobsError

SAMPLE_SECONDS = 0.25
ORPHAN_SECONDS = 10
SET_CHILD_SUBREAPER = 36  # of Linux's prctl


class Cost(NamedTuple):
    """`megabytes` is sampled over the whole run."""

    wall_seconds: float
    cpu_seconds: float
    megabytes: list[float]


def cost_of(module: str, *words: object, environment: Mapping[str, str]) -> Cost:
    """Runs a Python module with none of the user's own settings, and a data folder that is thrown away."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PRIVOBS_")}
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        own = {"PRIVOBS_DATA_DIR": folder, "PRIVOBS_BROWSER": os.environ.get("PRIVOBS_BROWSER", "")}
        before, megabytes = os.times(), []
        command = [sys.executable, "-m", module, *map(str, words)]
        variables = {**inherited, **own, **environment}
        with (
            _adopting_orphans(),
            psutil.Popen(command, cwd=folder, env=variables, stdout=log, stderr=subprocess.STDOUT) as process,
        ):
            while process.poll() is None:
                megabytes.append(_megabytes(process))
                time.sleep(SAMPLE_SECONDS)
        after = os.times()
        if process.returncode:
            log.seek(0)
            raise PrivobsError(f"{module} failed:\n{log.read()[-2000:]}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(after.elapsed - before.elapsed, cpu, megabytes)


@contextmanager
def _adopting_orphans() -> Iterator[None]:
    """A browser leaves its helpers to end by themselves, and their time counts only for whoever waits for them."""
    if sys.platform != "linux":
        yield
        return
    earlier, prctl = set(psutil.Process().children()), ctypes.CDLL(None).prctl
    prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        psutil.wait_procs(list(set(psutil.Process().children()) - earlier), timeout=ORPHAN_SECONDS)
        prctl(SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def _megabytes(process: psutil.Process) -> float:
    """Shared pages count once, where the system can tell."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                memory = each.memory_full_info()
                total += getattr(memory, "pss", memory.uss)
    return total / 2**20
