"""Runs the privobs command as `python -m privobs`."""

from privobs.cli.main import main

main()
