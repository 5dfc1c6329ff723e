"""Sites that must not be visited, such as those whose owners asked."""

from privobs.errors import PrivobsError
from privobs.sites.lists import InvalidEntry, SiteList
from privobs.sites.names import bare_host


class Exclusions:
    """`source` is a list of sites in any form that `domains` takes. An entry covers its subdomains."""

    def __init__(self, source: str | None) -> None:
        sites = SiteList(source, _refuse) if source else ()
        self._hosts = {bare_host(site.domain).removeprefix("www.") for site in sites}

    def __contains__(self, host: str) -> bool:
        labels = host.rstrip(".").split(".") if self._hosts else []
        return any(".".join(labels[start:]) in self._hosts for start in range(len(labels)))


def _refuse(entry: InvalidEntry) -> None:
    raise PrivobsError(f"PRIVOBS_EXCLUDE: {entry} Correct it, or the site that it means would be visited.")
