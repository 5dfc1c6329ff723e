"""Opening the run that a crawl works on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from privobs.config import Config
from privobs.errors import PrivobsError
from privobs.sites.lists import SiteList
from privobs.store.database import Database
from privobs.store.runs import Run, create_run, find_run, lasting_settings
from privobs.studies.declaration import Study

DEFAULT_LIST = Path("domains.txt")


def join_run(database: Database, config: Config, study: Study, reference: str, settings: BaseSettings) -> Run:
    """Also applies the settings that the run began with."""
    run = find_run(database, reference)
    if run.study.name != study.name:
        raise PrivobsError(f"Run {run.id} belongs to the {run.study.name} study, not to {study.name}.")
    if run.proxied and not config.proxy:
        raise PrivobsError(f"Run {run.id} began through a proxy. Set PRIVOBS_PROXY, so that it ends the same way.")
    for name, value in run.settings.items():
        if not _was_typed(settings, name):
            settings.set(name, value, "cmdline")
    return run


def start_run(
    database: Database,
    config: Config,
    study: Study,
    domains: str | None,
    arguments: Mapping[str, Any],
    settings: BaseSettings,
    study_file: str | None,
) -> Run:
    if domains is None and not DEFAULT_LIST.exists():
        raise PrivobsError(
            f"No sites to crawl. Give a file or a list (-a domains=sites.csv, -a domains=a.eu,b.eu), or write {DEFAULT_LIST}."
        )
    source = str(DEFAULT_LIST) if domains is None else domains
    return create_run(
        database,
        study,
        SiteList(source),
        source,
        arguments,
        study_file=study_file,
        settings=lasting_settings({name: settings[name] for name in settings if _was_typed(settings, name)}),
        proxied=bool(config.proxy),
        operator_listed=True,
    )


def _was_typed(settings: BaseSettings, name: Any) -> bool:
    return (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]
