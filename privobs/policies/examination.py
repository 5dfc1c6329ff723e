"""What each answer in a search means: a document, a miss, new leads, or a reason to ask again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from privobs.net.status import Failure, Status
from privobs.observations.records import host_of
from privobs.pages.formats import UnreadableError
from privobs.pages.language import page_language
from privobs.pages.page import Page
from privobs.pages.scripts import awaits_footer
from privobs.pages.shell import stand_in_failure
from privobs.policies.acceptance import (
    Objection,
    Verdict,
    buries_document,
    has_clause_on,
    is_legal_notice,
    judge,
    judge_part,
    may_be_incomplete,
    may_be_signpost,
)
from privobs.policies.addresses import identity, is_vendors
from privobs.policies.findings import Document, Findings, Miss, Rank, obstacle_in
from privobs.policies.lead_finder import LeadFinder
from privobs.policies.leads import HINTED, LIKELY, NAMED, Lead, LeadQueue, Source
from privobs.policies.paging import next_page
from privobs.policies.sections import document_in

MAX_DEPTH = 3
OBSTACLES = {
    Objection.CONSENT_WALL: Miss.BLOCKED,
    Objection.TITLE_ONLY: Miss.UNREADABLE,
    Objection.EMPTY: Miss.UNREADABLE,
    Objection.BURIED: Miss.UNREADABLE,
    Objection.CLICK: Miss.NEEDS_CLICK,
}
DEAD_ENDS = frozenset({Objection.LANDING, Objection.NOT_FOUND})
NO_OBSTACLES = frozenset({Status.PARKED, Status.PLACEHOLDER})  # these say that the document is not there


class Examiner:
    """`fruitless` has the links that may do more when pressed, and `scant` for each kind a clear link to a page with
    scripts and little text. `lacks_parts` says that a page was built without something that it asked for.
    """

    def __init__(
        self,
        landing: Page,
        lang: str | None,
        kinds: Sequence[str],
        known: Mapping[str, str],
        note: Callable[[str], None],
    ) -> None:
        self.lang, self._known, self._note = lang, known, note
        self.found, self.queue = Findings(kinds), LeadQueue()
        self.answers: dict[tuple[str, bool, tuple[str, ...]], Page | Failure] = {}
        self.fruitless: list[Lead] = []
        self.scant: dict[str, Lead] = {}
        self.lacks_parts = False
        self._ways: dict[Page, Lead] = {}  # to the pages that a press brought up
        self._unread: list[tuple[Page, Lead]] = []
        self._repeat: Lead | None = None
        self._repeated: set[str] = set()  # the kinds of which a dead link has had its second chance
        self._start_from(landing)

    def consider(self, lead: Lead, answer: Page | Failure) -> None:
        self.answers[lead.address] = answer
        if lead.target == "script":
            return
        if isinstance(answer, Failure):
            self._record_failure(lead, answer)
            return
        if lead.presses:
            self._ways[answer] = lead
        else:
            self.answers.setdefault((identity(answer.url), lead.render, ()), answer)
        try:
            self._examine(lead, answer)
        except UnreadableError as error:
            self._note(f"Could not read {answer.url} ({lead}): {error}")
            self.found.misses.add(lead, Miss.UNREADABLE)

    def take_repeat(self) -> Lead | None:
        lead, self._repeat = self._repeat, None
        return lead

    def pressed(self, lead: Lead) -> Lead:
        return lead.pressed(self._ways.get(lead.holder) if lead.holder else None)

    def targets(self) -> list[str]:
        return [*self.found.unsettled(), "hub"]

    def read_further(self) -> bool:
        """Queues the links of a page that was put aside, if there is one."""
        if not self._unread:
            return False
        self.queue.add(self.finder.further_links(*self._unread.pop(), self.targets(), is_signpost=False))
        return True

    def drop_trees(self) -> None:
        """Dozens of visits wait for a page at any time, and few will read their earlier ones again."""
        for answer in self.answers.values():
            if isinstance(answer, Page):
                answer.drop_tree()

    def _start_from(self, landing: Page) -> None:
        self.landing = self.answers[identity(landing.url), False, ()] = landing
        self.finder = LeadFinder(landing, self.lang, self._known)
        self.lacks_parts |= bool(landing.lost_parts) or (landing.lacks_script and awaits_footer(landing))
        self.queue.forget(landing.url)

    def _examine(self, lead: Lead, page: Page) -> None:
        if lead.target == "sitemap":
            self.queue.add(self.finder.sitemap_entries(page, [*self.found.missing(), "hub"]))
        elif lead.target == "landing":
            self._examine_new_landing(lead, page)
        elif is_vendors(page.url, self.landing.url):
            self._record(lead, page, Verdict(Objection.VENDOR))
        elif lead.presses and not page.body:
            is_proof = not (page.lacks_script or page.lost_parts)
            self._record(lead, page, Verdict(Objection.LANDING if is_proof else Objection.CLICK))
        elif lead.render or (identity(page.url) != identity(self.landing.url) and page.body != self.landing.body):
            self._examine_candidate(lead, page)
        elif identity(lead.url) != identity(self.landing.url):
            self._record(lead, page, Verdict(Objection.LANDING))
        elif lead.target != "hub":
            self._examine_landing(lead)
        else:
            self._keep_for_pressing(lead)

    def _examine_new_landing(self, lead: Lead, page: Page) -> None:
        if failure := stand_in_failure(page, host_of(self.landing.url)):
            self._record_failure(lead, failure)
        elif page.is_html and page.body:
            if lead.holder:
                self._note(f'The landing page is a picker, so the search went on through "{lead.text}" at {page.url}.')
                self.lang = page_language(page) or self.lang
            else:
                self._note("Rendered the landing page, since its scripts may link a document.")
            self._start_from(page)

    def _examine_landing(self, lead: Lead) -> None:
        """A control may open a part of the page. Where no part is the document, a script may fetch it on a click."""
        if verdict := judge_part(self.landing, lead, self.lang):
            self._record(lead, self.landing, verdict)
        elif self._keep_for_pressing(lead):
            self._record(lead, self.landing, Verdict(Objection.CLICK))
        elif lead.priority >= NAMED:
            self._record(lead, self.landing, Verdict(Objection.LANDING))

    def _examine_candidate(self, lead: Lead, page: Page) -> None:
        """A signpost is a page that leads to documents: a hub, or a short page that may only introduce one."""
        is_signpost = lead.priority >= LIKELY
        if lead.target != "hub":
            verdict = self._judge(lead, page)
            if (
                verdict.objection not in (None, Objection.NOT_FOUND)
                and is_signpost
                and (failure := self._fault_in(page))
            ):
                self._record_failure(lead, failure)
                return
            self._record(lead, page, verdict)
            if verdict.objection is Objection.NOT_FOUND or (verdict.objection and lead.is_guess):
                return
            is_signpost = is_signpost and may_be_signpost(page, verdict)
            if is_signpost and lead.source is not Source.FRAME:
                self.queue.add(self.finder.frames(page, lead))
                if page.has_scripts and not page.rendered:
                    self._allow_for_scripts(lead, page, verdict)
        is_notice = lead.target == "hub" and is_legal_notice(page)
        for kind in self.found.missing() if is_notice else ():
            if has_clause_on(page, kind, self.lang):
                self.found.misses.add_clause(kind, page.url)
        if is_notice or lead.priority >= (NAMED if lead.target == "hub" else LIKELY):  # it may hold other documents
            at_hand = replace(lead, score=(HINTED + LIKELY) / 2, standing=1.0, source=Source.AT_HAND, is_repeat=False)
            self.queue.add(replace(at_hand, target=kind) for kind in self.found.missing())
        if lead.depth < MAX_DEPTH and lead.source is not Source.AT_HAND:
            if is_signpost:
                further = self.finder.further_links(page, lead, self.targets(), is_signpost=True)
                # A control that a press brought up is in no page that can be loaded.
                self.queue.add(self.pressed(each) if lead.presses and each.is_control else each for each in further)
            else:
                self._unread.append((page, lead))

    def _judge(self, lead: Lead, page: Page) -> Verdict:
        verdict = judge(page, lead, self.lang)
        is_surprise = verdict.objection in (Objection.LIST, Objection.UNLIKE) and lead.priority >= NAMED
        if is_surprise and buries_document(page, self.landing, lead.target):
            return replace(verdict, objection=Objection.BURIED)
        return verdict

    def _fault_in(self, page: Page) -> Failure | None:
        """Why a page that is not the document is no sign that there is none."""
        if page.lost_parts:
            return Failure(Status.HTTP_ERROR, f"it was built without {page.lost_parts[0][:200]}")
        failure = stand_in_failure(page, host_of(self.landing.url))
        return failure if failure and failure.status not in NO_OBSTACLES else None

    def _allow_for_scripts(self, lead: Lead, page: Page, verdict: Verdict) -> None:
        """Until a browser has seen it, a short page behind a clear link is no proof that there is no document."""
        if may_be_incomplete(page, lead, verdict, self.lang):
            self.queue.add([replace(lead, render=True, waits=True, is_repeat=False)])
        elif verdict.objection is Objection.UNLIKE and lead.priority >= NAMED:
            self.scant.setdefault(lead.target, replace(lead, is_repeat=False))
            self.found.misses.add(lead, Miss.UNREADABLE)

    def _record_failure(self, lead: Lead, failure: Failure) -> None:
        self._note(f"Could not load {lead.url} ({lead}): {failure.detail}.")
        self.found.misses.add(lead, miss := obstacle_in(failure), is_temporary=failure.temporary)
        # A plain request that got no answer has been repeated already.
        if failure.temporary and (failure.http_status or lead.render) and lead.priority >= LIKELY:
            self._ask_again(lead)
        elif miss is Miss.REJECTED:
            self._note_dead_end(lead)

    def _record(self, lead: Lead, page: Page, verdict: Verdict) -> None:
        kind, details = lead.target, ", ".join(filter(None, [str(lead), verdict.evidence]))
        if verdict.objection:
            if lead.source is not Source.AT_HAND:
                self._note(f"Rejected {page.url} as {kind} ({details}): {verdict.objection}.")
            miss = OBSTACLES.get(verdict.objection, Miss.REJECTED)
            self.found.misses.add(lead, miss if lead.priority >= LIKELY else Miss.REJECTED)
            if verdict.objection in DEAD_ENDS:
                # A server that builds its own "not found" page does the routing, and leaves none to a script.
                self._note_dead_end(lead, may_be_route=verdict.objection is Objection.LANDING)
            elif lead.is_control or (lead.holder and lead.holder.rendered and not verdict.evidence):
                self._keep_for_pressing(lead)
            elif self._is_known(lead):
                self._ask_again(lead)
            return
        is_final = verdict.is_sure and (lead.source is not Source.SITEMAP or self._is_in_language(page))
        rank = Rank(lead.is_general, is_final, lead.source is not Source.AT_HAND, verdict.confidence)
        document = Document(page.url, page, verdict.confidence, details, lead, next_page([page], kind, self.lang))
        if self.found.offer(kind, document, rank):
            document_in(page, kind)  # remembered for the pipelines, which would have to parse the page again
            self._note(f"Accepted {page.url} as {kind} ({details}).")

    def _is_in_language(self, page: Page) -> bool:
        return not page.is_html or page_language(page) == self.lang

    def _is_known(self, lead: Lead) -> bool:
        return lead.source is not Source.AT_HAND and self.finder.is_known(lead)

    def _note_dead_end(self, lead: Lead, *, may_be_route: bool = True) -> None:
        """A server that is being deployed answers 404, or with its home page, for a moment."""
        if may_be_route or (lead.holder and lead.holder.rendered):
            self._keep_for_pressing(lead)
        is_clear = lead.priority >= NAMED and lead.target in self.found.kinds and lead.target not in self._repeated
        if not (lead.is_control or lead.render) and (is_clear or self._is_known(lead)):
            self._repeated.add(lead.target)
            self._ask_again(lead)

    def _ask_again(self, lead: Lead) -> None:
        if not lead.is_repeat:
            self._repeat = replace(lead, is_repeat=True)

    def _keep_for_pressing(self, lead: Lead) -> bool:
        """An application may link its documents only from its contact page, which is a route like any other."""
        holder, floor = lead.holder, LIKELY
        if lead.target == "hub":
            floor = HINTED if holder and holder.rendered and not lead.is_control else NAMED
        if lead.presses or lead.source is not Source.LINK or lead.priority < floor or not (lead.text and holder):
            return False
        is_own = host_of(lead.url).removeprefix("www.") == host_of(holder.url).removeprefix("www.")
        if not is_own or not (holder.rendered or holder.has_scripts or holder.tree.css_first("[onclick]")):
            return False
        if not lead.is_repeat:
            self.fruitless.append(lead)
        return True
