"""HTTP Strict Transport Security, and which cookies it keeps off unencrypted connections."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from privobs.browser.observations import Cookie
from privobs.sites.names import bare_host, host_and_parents

# Browsers never speak plain HTTP to any name under these.
PRELOADED_SUFFIXES = frozenset({"app", "bank", "day", "dev", "foo", "insurance", "mov", "new", "page", "zip"})


class Policy(NamedTuple):
    max_age: int
    include_subdomains: bool
    preload: bool


Policies = Mapping[str, Policy | None]
"""By host: what it sends over HTTPS, or None if it sends none. A host that could not be asked is missing."""


def parse_policy(header: str) -> Policy | None:
    """As RFC 6797 has it: only the first header counts, a repeated directive voids it, and `max-age=0` ends it."""
    first = re.split("[,\n]", header.lower(), maxsplit=1)[0]
    pairs = [part.partition("=") for part in first.split(";") if part.strip()]
    directives = {name.strip(): value.strip().strip('"') for name, _, value in pairs}
    age = directives.get("max-age", "")
    if len(directives) < len(pairs) or not re.fullmatch("[0-9]{1,30}", age) or not int(age):
        return None
    return Policy(int(age), "includesubdomains" in directives, "preload" in directives)


def covers(policies: Policies, host: str, *, with_subdomains: bool = False) -> bool:
    own, *parents = names = host_and_parents(host)
    if names[-1] in PRELOADED_SUFFIXES or (policies.get(own) and not with_subdomains):
        return True
    return any(policy and policy.include_subdomains for policy in map(policies.get, (own, *parents)))


def exposed_to_network(cookie: Cookie, policies: Policies) -> bool:
    """A cookie with a `Domain` also goes to every subdomain, and an attacker on the network can make one up."""
    everywhere = cookie.domain.startswith(".")
    return not cookie.secure and not covers(policies, bare_host(cookie.domain), with_subdomains=everywhere)
