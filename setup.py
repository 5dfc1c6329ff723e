"""Lets scrapyd-deploy build an egg; the configuration is in pyproject.toml."""

from setuptools import setup

setup()
