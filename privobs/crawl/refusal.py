"""The cookies study's visit: it loads a site twice, refuses, loads it again, and judges what reached trackers."""

from collections.abc import Awaitable, Callable
from functools import partial

from privobs.browser.inner_pages import Step
from privobs.crawl.browser_spider import BrowserSpider
from privobs.crawl.browsing import Browsing
from privobs.crawl.judging import judged
from privobs.crawl.second_visitor import Route, note_aliases, send_second_visitor
from privobs.crawl.visit import Visit
from privobs.observations.records import Banner, Choice
from privobs.pages.page import Page
from privobs.studies.cookie_results import LEFT_ON, conclude, describe_banner
from privobs.tracking.compliance import needs_second_visitor
from privobs.tracking.failed_scripts import failed_scripts
from privobs.tracking.identifiers import Tracing
from privobs.tracking.runs import AFTER_ACCEPT, AFTER_REJECT, FIRST, NORMAL, RUNS
from privobs.tracking.sent_cookies import Knowledge

SECONDS_AN_INNER_PAGE = 15
CLICKS: dict[str, Choice] = {"click": "reject", "accept": "accept"}


class RefusalVisit:
    """`signal` is how to refuse. `on_arrival` is awaited once the first load shows the site."""

    def __init__(
        self,
        spider: BrowserSpider,
        visit: Visit,
        knowledge: Knowledge,
        signal: str,
        on_arrival: Callable[[Browsing, Page], Awaitable[None]] | None = None,
    ) -> None:
        self._spider, self._visit, self._knowledge = spider, visit, knowledge
        self._signal, self._on_arrival = signal, on_arrival

    async def run(self) -> None:
        spider, visit, tracing = self._spider, self._visit, None
        try:
            async with spider.open_tab(visit) as browsing:
                observations = browsing.tab.observations
                route = await self._four_steps(browsing)
            await note_aliases(observations, spider.network)
            tracing = await judged(partial(Tracing, observations, self._knowledge))
            is_needed = partial(needs_second_visitor, tracing, LEFT_ON.get(self._signal, ()))
            await send_second_visitor(spider, visit, tracing, route, is_needed)
        finally:  # what was seen before a deadline or a fault still counts
            if "landing_url" in visit.result.fields:
                await judged(lambda: conclude(visit.result, tracing or Tracing(observations, self._knowledge)))

    async def _four_steps(self, browsing: Browsing) -> Route:
        tab, result, signal = browsing.tab, browsing.visit.result, self._signal
        depth, limit = int(self._spider.arguments["depth"]), int(self._spider.arguments["pages"])
        if depth:
            self._spider.extend_deadline(browsing.visit, len(RUNS) * limit * SECONDS_AN_INNER_PAGE)

        tab.begin(FIRST)
        landing = await browsing.open_landing(banner="find")
        result.fields["consent_signal"], first_banner = signal, browsing.banner
        if first_banner:
            result.fields["banner_found"] = True
        if self._on_arrival:
            await self._on_arrival(browsing, landing)
        inner_pages = await browsing.explore(landing, depth, limit)

        contacted = {request.host for request in tab.phase.requests}
        await tab.leave()
        sends_on_leaving = any(request.host not in contacted for request in tab.phase.requests)

        tab.begin(NORMAL)
        await browsing.retrace(inner_pages)
        landing = await browsing.reload(landing)
        await self._answer(browsing, landing, CLICKS.get(signal, "find"), first_banner, anew=sends_on_leaving)
        describe_banner(result, browsing.banner or first_banner)

        if signal in CLICKS:
            problem = self._click_problem(browsing, first_banner is not None)
        else:
            problem = await self._send_signal(browsing, landing, signal)
        if problem and signal in CLICKS and (failed := failed_scripts(tab.phase.requests)):
            problem = f"{failed[0].url[:200]} failed, and the banner may need it"
            result.fields["refusal_problem"] = problem
        elif signal != "accept":
            result.fields |= {"rejected": problem is None, "refusal_problem": problem}
        if problem:
            result.note(f"No {'consent was given' if signal == 'accept' else 'refusal was made'}: {problem}.")
            return Route(landing, inner_pages, None)

        if signal == "click":
            await self._return_after_refusal(browsing, landing, inner_pages)
        elif signal == "accept":  # twice, since a tracker that is new sets its cookie on the first load
            await browsing.reload(await browsing.reenter(landing, AFTER_ACCEPT, inner_pages))
        else:
            await browsing.reenter(landing, AFTER_REJECT, inner_pages)
        return Route(landing, inner_pages, CLICKS.get(signal))

    async def _answer(
        self, browsing: Browsing, landing: Page, choice: Choice, first_banner: Banner | None, *, anew: bool
    ) -> None:
        """`anew` leaves the page and returns first, for a site that reaches some host only as it is left."""
        tab, is_expected = browsing.tab, first_banner and choice != "find"
        if is_expected and anew:
            await browsing.begin("return")
            await browsing.reload(landing, banner=choice)
        else:
            await browsing.answer(choice)
        if is_expected and not browsing.banner and tab.is_whole:
            browsing.visit.result.note("The banner did not stay, so the site's cookies were removed to bring it back.")
            await tab.leave_as_stranger()
            tab.begin("stranger")
            await browsing.reload(landing, banner=choice)
        if is_expected or not first_banner:
            browsing.doubt_missing_banner()

    async def _return_after_refusal(self, browsing: Browsing, landing: Page, inner_pages: list[Step]) -> None:
        result = browsing.visit.result
        result.fields["clicks_to_refuse"] = len(browsing.tab.phase.clicks)
        await browsing.reenter(landing, AFTER_REJECT, inner_pages, look=True)
        await browsing.tab.photograph(None, "")
        if browsing.banner or browsing.tab.is_whole:
            result.fields["refusal_kept"] = kept = not (browsing.banner and browsing.banner.asks)
            result.note(f"The banner {'stayed away' if kept else 'came back'} on the next load.")

    def _click_problem(self, browsing: Browsing, was_shown: bool) -> str | None:
        if browsing.banner is None:
            return "the banner was shown on the first load only" if was_shown else "there is no banner"
        return browsing.banner.problem

    async def _send_signal(self, browsing: Browsing, landing: Page, name: str) -> str | None:
        """The site gets one load to act on the signal before it is judged."""
        from privobs.consent.signals import SIGNALS

        signal, tab = SIGNALS[name](), browsing.tab
        if problem := await signal.send(tab):
            return problem
        await browsing.begin("refusal")
        await browsing.reload(landing)
        if not await signal.arrived(tab):
            return f"the {name} signal did not take"
        browsing.visit.result.note(f"Refused through the {name} signal, without a click.")
        return None
