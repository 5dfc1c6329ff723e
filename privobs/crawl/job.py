"""Runs Scrapy's command line for another process, and stops when that process is gone."""

import os
import signal
import sys
import threading

from scrapy.cmdline import execute


def stop_with_parent() -> None:
    """The parent holds the other end of standard input, which closes however the parent ends."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=stop_with_parent, daemon=True).start()
    execute()
