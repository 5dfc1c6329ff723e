"""Errors that are the user's to fix."""


class PrivobsError(Exception):
    """Its message names the cause and says what to do next, so it is shown without a traceback."""


class NotFoundError(PrivobsError):
    """The run, site, study or other thing asked for does not exist."""
