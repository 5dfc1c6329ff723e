"""The folder that holds all of one browser's temporary files, and the sweeping of those whose owner was killed."""

import atexit
import secrets
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock

PREFIX = "privobs-browser-"
PROFILE = "profile"


class Scratch:
    """A lock marks the folder as in use: unlike a process id, it is released by SIGKILL and holds across containers."""

    def __init__(self) -> None:
        self.path = Path(tempfile.gettempdir(), PREFIX + secrets.token_hex(6))
        self.profile = self.path / PROFILE
        self._lock = FileLock(self.path.with_suffix(".lock"), thread_local=False)
        self._lock.acquire()
        self.path.mkdir(mode=0o700)
        atexit.register(self.remove)

    def processes(self) -> list[psutil.Process]:
        return _browser_processes(self.path)

    def remove(self) -> None:
        """Also ends the browser, if it still runs."""
        atexit.unregister(self.remove)
        if self._lock.is_locked:
            _clear(self.path)
            self._lock.release()


def sweep() -> None:
    """Removes what browsers of killed crawls left behind."""
    for lock in Path(tempfile.gettempdir()).glob(f"{PREFIX}*.lock"):
        with suppress(OSError), FileLock(lock, blocking=False):  # in use, or another user's
            _clear(lock.with_suffix(""))


def _clear(folder: Path) -> None:
    for process in _browser_processes(folder):
        with suppress(psutil.Error):
            process.kill()
    shutil.rmtree(folder, ignore_errors=True)
    folder.with_suffix(".lock").unlink(missing_ok=True)


def _browser_processes(folder: Path) -> list[psutil.Process]:
    """Those that were started on the folder's profile, and their descendants."""
    profile, found = str(folder / PROFILE), []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            words = " ".join(process.cmdline()) + " "
            if f"--user-data-dir={profile} " in words or f"-profile {profile} " in words:
                found += [process, *process.children(recursive=True)]
    return found
