"""Installs the outer folders inside `privobs`, and lets scrapyd-deploy build an egg. The rest is in pyproject.toml."""

from setuptools import find_packages, setup

OUTER = {f"privobs.{name}": name for name in ("keyword_lists", "middlewares", "models", "pipelines", "spiders")}

setup(packages=[*find_packages(include=["privobs*"]), *OUTER], package_dir={"privobs": "privobs", **OUTER})
