"""Scheduler, nodes, statistics, REST API and web app."""
