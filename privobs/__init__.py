"""A privacy observatory."""

__version__ = "0.1.0"
