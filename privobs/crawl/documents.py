"""Loading a search's leads, and the documents that it found: whole, and again before a change is believed."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from privobs.crawl.visit import Visit
from privobs.net.status import Failure
from privobs.pages.formats import UnreadableError
from privobs.pages.language import page_language
from privobs.pages.page import Page
from privobs.pages.saved import stored_form
from privobs.pages.shell import stand_in_failure
from privobs.policies.extraction import document_markdown
from privobs.policies.findings import Document, Miss, obstacle_in
from privobs.policies.kinds import KINDS
from privobs.policies.leads import LIKELY, Lead, Source
from privobs.policies.paging import joined, next_page
from privobs.policies.search import DocumentSearch
from privobs.policies.wording import Snapshot, same_place, same_wording
from privobs.store.sightings import unsteady_name
from privobs.studies.policies import fields_of

FETCHES = 3
REPEAT_SECONDS = 1


async def search_documents(
    visit: Visit, landing: Page, kinds: Sequence[str], known: Mapping[str, str]
) -> dict[str, Document]:
    """Fills in the result's fields and pages for these kinds."""
    result, sitemaps, documents = visit.result, visit.sitemaps(landing.url), {}
    search = DocumentSearch(landing, page_language(landing), kinds, sitemaps=sitemaps, known=known, note=result.note)
    try:
        while lead := search.best_lead():
            search.consider(lead, await load(visit, lead))
    finally:  # what was found before the deadline is kept
        result.fields["lang"] = search.lang
        for kind in kinds:
            result.fields |= fields_of(kind, outcome := search.outcome(kind))
            if isinstance(outcome, Document):
                documents[kind] = outcome
                if not outcome.next_url:
                    result.pages[kind] = outcome.page
    for kind, document in documents.items():
        if document.next_url and (page := await whole_document(visit, kind, document.page, search.lang)):
            result.pages[kind] = page
    return documents


async def load(visit: Visit, lead: Lead, *, is_patient: bool = False) -> Page | Failure:
    """`is_patient` lets a browser wait for the page's later timers, as it does for a document anyway."""
    if lead.is_repeat:
        await asyncio.sleep(REPEAT_SECONDS)
    meta = {
        "presses": lead.presses,
        "whole_page": lead.target == "landing",
        "patient": is_patient or bool(lead.presses) or lead.target in KINDS,
        "may_be_route": lead.priority >= LIKELY or lead.target == "hub",
    }
    return await visit.fetch(lead.url, render=lead.render, plain=lead.is_guess, meta=meta)


async def whole_document(visit: Visit, kind: str, first: Page, lang: str | None) -> Page | None:
    """With its further pages. None if one is out of reach, since the rest would pass for a shortened text."""
    pages = [first]
    while url := next_page(pages, kind, lang):
        lead = Lead(url, kind, render=first.rendered)
        if isinstance(page := await _real_page(visit, lead), Failure):
            page = await _real_page(visit, replace(lead, is_repeat=True))
        if isinstance(page, Failure):
            visit.result.note(f"Page {len(pages) + 1} of {KINDS[kind].stem} did not load: {page.detail}.")
            if obstacle_in(page) is not Miss.REJECTED:
                return None
        if isinstance(page, Failure) or any(page.content.text == each.content.text for each in pages):
            break
        pages.append(page)
    if len(pages) == 1:
        return first
    for number, page in enumerate(pages, 1):
        ending, media_type = stored_form(page)
        visit.result.keep(f"{KINDS[kind].stem}.page{number}{ending}", page.body, media_type, page.url)
    return joined(pages, kind)


async def _real_page(visit: Visit, lead: Lead, *, is_patient: bool = False) -> Page | Failure:
    page = await load(visit, lead, is_patient=is_patient)
    return (isinstance(page, Page) and stand_in_failure(page, visit.site.domain)) or page


async def confirm_changes(
    visit: Visit, documents: Mapping[str, Document], last_seen: Mapping[str, Snapshot | None], lang: str | None
) -> None:
    """`last_seen` has each kind's wording at the last visit. A truer copy replaces its page in `result.pages`.

    None stands for a document that is new, which is fetched again only if a browser may have built it by half.
    """
    for kind, last in last_seen.items():
        try:
            if last or await _may_be_half_built(visit, visit.result.pages[kind]):
                visit.result.pages[kind] = await _confirmed(visit, documents[kind], last, lang)
        except UnreadableError as error:
            visit.result.note(f"A change to {KINDS[kind].stem} could not be checked. {error}")


async def _may_be_half_built(visit: Visit, page: Page) -> bool:
    """A page that its markup alone made is whole unless the server has more to send, which takes no browser to see."""
    if not (page.rendered and page.source_size):
        return page.rendered
    source = await visit.fetch(page.opened_at, plain=True)
    return isinstance(source, Failure) or len(source.body) > page.source_size


async def _confirmed(visit: Visit, document: Document, last: Snapshot | None, lang: str | None) -> Page:
    """The copy that reads as last time; failing that the longest, which is marked unless two fetches agree on it."""
    kind = document.lead.target
    result, name = visit.result, KINDS[kind].stem
    doubt = f"{name} differs from the last visit's" if last else f"{name} is new and was built by scripts"
    first = page = result.pages[kind]
    copies: list[tuple[Page, Snapshot]] = []
    while True:
        copy = Snapshot(document_markdown(page, kind), result.visited_at)
        if last and same_wording(last, copy):
            if copies:
                result.note(f"{name} seemed changed, but fetch {len(copies) + 1} read as at the last visit.")
            return page
        copies.append((page, copy))
        longest, wording = max(copies, key=lambda each: len(each[1].markdown))
        others = [other for _, other in copies if other is not wording]
        if any(same_wording(wording, other) for other in others):
            result.note(f"{doubt}, and another fetch confirms it.")
            return longest
        if len(copies) == FETCHES or not (again := await _fetch_again(visit, document, lang)):
            break
        page = again
    if others:
        result.keep(unsteady_name(kind), others[0].markdown, "text/markdown; charset=utf-8", first.url)
    result.note(f"{doubt}, but {'its fetches differ from each other' if others else 'it could not be fetched again'}.")
    return longest


async def _fetch_again(visit: Visit, document: Document, lang: str | None) -> Page | None:
    lead = replace(document.lead, render=document.page.rendered, is_repeat=False)
    # An application's route may answer 404, which only a request that may be for one survives.
    lead = lead if lead.presses else replace(lead, url=document.url, score=LIKELY, standing=1.0, source=Source.LINK)
    page = await _real_page(visit, lead, is_patient=True)
    if isinstance(page, Page) and page.body and not page.lost_parts and same_place(document.url, page.url):
        return await whole_document(visit, lead.target, page, lang)
    return None
