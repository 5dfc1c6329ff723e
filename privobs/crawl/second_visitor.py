"""What judging identifiers needs beyond a visit: the hosts' other names, and a second visitor to compare with."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from privobs.browser.inner_pages import Step
from privobs.browser.scripts import call
from privobs.crawl.browser_spider import BrowserSpider
from privobs.crawl.judging import judged
from privobs.crawl.responses import FetchError
from privobs.crawl.visit import Visit
from privobs.net.network import Network
from privobs.observations.records import SECOND_VISITOR, Choice, Observations, host_of
from privobs.pages.page import Page
from privobs.tracking.companies import company_of
from privobs.tracking.identifiers import Tracing

SECONDS = 90  # for each page of the route


class Route(NamedTuple):
    """The first visitor's way. `choice` is what was clicked."""

    landing: Page
    inner_pages: list[Step]
    choice: Choice | None


async def note_aliases(observations: Observations, network: Network) -> None:
    """A well-known company's host needs no look-up, and the page's own is the site whatever serves it."""
    requests = (request for phase in observations.phases for request in phase.requests)
    hosts = {each.host for each in requests if each.host != host_of(each.page_url)}
    unknown = sorted(host for host in hosts if not company_of(host))
    chains = await asyncio.gather(*map(network.aliases, unknown))
    observations.aliases = {host: chain for host, chain in zip(unknown, chains, strict=True) if chain != []}


async def send_second_visitor(
    spider: BrowserSpider, visit: Visit, tracing: Tracing, route: Route, is_needed: Callable[[], bool]
) -> None:
    """Adds the phases of a stranger on another device, who follows the route for as long as `is_needed`."""
    from playwright.async_api import Error

    if not await judged(is_needed):
        return
    visit.result.note("A second visitor came on another device, to tell identifiers from values that everyone gets.")
    spider.extend_deadline(visit, SECONDS * (1 + len(route.inner_pages)))
    loads = [([], None), (route.inner_pages, route.choice), (route.inner_pages, None)]
    with suppress(FetchError, Error):  # what stays in doubt is null
        async with spider.open_tab(visit, storage_state={}) as browsing:
            tab = browsing.tab
            await tab.run_first(call("other_device"))
            for steps, choice in loads if route.choice else loads[:2]:
                tab.begin(SECOND_VISITOR)
                await browsing.retrace(steps)
                await browsing.reload(route.landing)
                tracing.observations.phases.append(tab.phase)
                if choice:
                    await browsing.answer(choice)
                await tab.leave()
                await judged(tracing.compare)
                if not await judged(is_needed):
                    return
