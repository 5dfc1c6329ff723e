"""Which recorded requests left the browser, and which of those went to others than the site."""

from collections.abc import Collection

from privobs.browser.observations import Phase, Request, host_of
from privobs.sites.names import same_site

# Chromium gives no error text for what a page's security policy forbids.
OWN_REFUSALS = frozenset({"", "net::ERR_BLOCKED_BY_CLIENT", "net::ERR_BLOCKED_BY_CSP", "NS_ERROR_TRACKING_URI"})
NO_CONNECTION = ("net::ERR_TUNNEL_", "net::ERR_CONNECTION_", "net::ERR_EMPTY_RESPONSE", "net::ERR_TIMED_OUT")


def sent_requests(phase: Phase) -> list[Request]:
    """Without those that the browser blocked, or redirected by itself. One to a host that is down still counts."""
    return [
        request
        for request in phase.requests
        if (request.status is not None or request.error not in OWN_REFUSALS)
        and "non-authoritative-reason" not in request.response_headers
    ]


def third_party_requests(phase: Phase) -> list[Request]:
    """Judged against the page that made each, so the hops that lead to the landing page are nobody's third party."""
    return [request for request in sent_requests(phase) if not same_site(request.host, host_of(request.page_url))]


def out_of_reach(requests: Collection[Request]) -> bool:
    """Whether some could not connect and none was answered, as behind a resolver that blocks trackers."""
    failed = any((request.error or "").startswith(NO_CONNECTION) for request in requests)
    return failed and all(request.status is None for request in requests)


def verdict(found: object, complete: bool) -> bool | None:
    """What was found stands. Finding nothing is a "no" only if everything was looked at."""
    return True if found else False if complete else None
