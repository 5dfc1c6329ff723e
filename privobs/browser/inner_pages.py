"""Which of a site's inner pages a visit goes on to."""

import re
from collections import deque
from typing import NamedTuple
from urllib.parse import urlsplit

from privobs.browser.observations import host_of
from privobs.pages.links import page_links
from privobs.pages.page import Page
from privobs.sites.names import same_site

NO_PAGE = re.compile(
    r"\.(pdf|zip|gz|docx?|xlsx?|pptx?|csv|jpe?g|png|gif|svg|webp|mp[34]|xml|rss|ics|exe|dmg|apk)$", re.I
)


class Step(NamedTuple):
    url: str
    referer: str
    depth: int


class InnerPages:
    """Breadth first, within the landing page's site. Two URLs are one page if host and path agree."""

    def __init__(self, landing: Page, depth: int, limit: int) -> None:
        self._site, self._depth, self._limit = host_of(landing.url), depth, limit
        self._known, self._visited = {_identity(landing.url)}, {_identity(landing.url)}
        self._waiting: deque[Step] = deque()
        self._tries_left = 2 * limit
        self.steps: list[Step] = []
        self._queue_links(landing, 1)

    def next_step(self) -> Step | None:
        while self._waiting and self._tries_left and len(self.steps) < self._limit:
            if _identity((step := self._waiting.popleft()).url) not in self._visited:
                self._tries_left -= 1
                return step
        return None

    def arrived(self, step: Step, page: Page) -> bool:
        """Whether the step led to a new page of the site, and so joins `steps`."""
        if not same_site(host_of(page.url), self._site) or _identity(page.url) in self._visited:
            return False
        self._visited.add(_identity(page.url))
        self.steps.append(step)
        self._queue_links(page, step.depth + 1)
        return True

    def _queue_links(self, page: Page, depth: int) -> None:
        for link in page_links(page) if depth <= self._depth else ():
            if (host := host_of(link.url)) and same_site(host, self._site):
                identity = _identity(link.url)
                if identity not in self._known and not NO_PAGE.search(identity[1]):
                    self._known.add(identity)
                    self._waiting.append(Step(link.url, page.url, depth))


def _identity(url: str) -> tuple[str, str]:
    return host_of(url), urlsplit(url).path or "/"
