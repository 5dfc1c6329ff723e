"""Tracker lists, and verdicts computed from observations."""
