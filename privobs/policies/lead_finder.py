"""Turns what a site shows (links, frames, sitemaps) into leads, and leaves out those to other people's documents."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from heapq import nsmallest

from privobs.languages import vocabulary
from privobs.pages.links import (
    Link,
    footer_links,
    frame_links,
    is_route,
    last_links,
    menu_labels,
    page_links,
    read_sitemap,
    web_url,
)
from privobs.pages.page import Page
from privobs.pages.scripts import labels_in, loads_footer, reaches_further, texts_in
from privobs.policies.addresses import (
    brand,
    identity,
    is_editorial,
    is_vendors,
    may_be_document,
    promising_sitemaps,
    usual_addresses,
)
from privobs.policies.keywords import score_link, score_text, types_named
from privobs.policies.language_links import picked_version
from privobs.policies.leads import HINTED, LIKELY, NAMED, Lead, Source

PARTNER_LIST = 4  # so many other companies' policies on one page are a list of partners
FOREIGN_FLOOR = 1.2  # the score that a link to another domain needs
SITEMAP_ENTRIES = 2000  # the shortest are scored, since articles and goods have long URLs
FOOTER_LINKS = 40
LONGEST_NAME = 50  # characters
FEW_PAGES = 10  # a landing page that links no more may be a cover, with the footer on the pages behind it


class LeadFinder:
    """`known` has the URL at which an earlier visit found a kind of document."""

    def __init__(self, landing: Page, lang: str | None, known: Mapping[str, str]) -> None:
        self._landing, self._brand, self._lang, self._known = landing, brand(landing.url), lang, known
        self._words = vocabulary(lang or "en", "en")

    @cached_property
    def _landing_links(self) -> list[Link]:
        return page_links(self._landing)

    @cached_property
    def _seen(self) -> set[str]:
        return {link.url for link in self._landing_links}

    def read_landing(self) -> None:
        """Lists its links now, while it is parsed."""
        _ = self._landing_links

    def plain_footer(self, kinds: Collection[str]) -> list[Lead]:
        """The last links, where they name a document on the site itself. On most sites nothing else need be read."""
        leads = self._named(last_links(self._landing, FOOTER_LINKS), kinds, self._landing)
        own = (lead for lead in leads if lead.priority >= NAMED and brand(lead.url) == self._brand)
        return [lead for lead in own if lead.target not in self._known or self.is_known(lead)]

    def landing_links(self, targets: Collection[str]) -> list[Lead]:
        leads = list(self._named(self._landing_links, targets, self._landing))
        return self._own_or_publishers(leads, self._landing)

    def further_links(self, page: Page, via: Lead, targets: Collection[str], *, is_signpost: bool) -> list[Lead]:
        """The new links of an inner page. Only a signpost's may leave the site: a document links its third parties."""
        links = page_links(page, without=() if via.presses else self._seen)  # controls share their page's address
        self._seen.update(link.url for link in links)
        leads = [lead for lead in self._named(links, targets, page) if lead.target != "hub" or lead.score >= LIKELY]
        if is_signpost and via.target in targets:
            name = via.text.lower()
            onward = [link for link in links if link.url.endswith(".pdf") or (name and link.text.lower() == name)]
            leads += [Lead(link.url, via.target, LIKELY, link.text, standing=via.standing) for link in onward[:2]]
        if not is_signpost:
            leads = [lead for lead in leads if brand(lead.url) == self._brand]
        return [replace(lead, depth=via.depth + 1) for lead in self._own_or_publishers(leads, page)]

    def in_other_languages(self, kinds: Collection[str]) -> list[Lead]:
        """A footer need not be in the language of its page, as on bilingual sites."""
        links = [link for link in self._landing_links[-FOOTER_LINKS:] if len(link.text) <= LONGEST_NAME]
        named = ((link, kind) for link in links for kind in types_named(link.text) if kind in kinds)
        leads = [Lead(link.url, kind, LIKELY, link.text, holder=self._landing) for link, kind in named]
        return self._own_or_publishers(leads, self._landing)

    def known(self) -> Iterator[Lead]:
        """These wait, so that a document that has moved is not found again at its old address."""
        for kind, url in self._known.items():
            yield Lead(url, kind, NAMED, source=Source.KNOWN, render=is_route(url), waits=True)

    def frames(self, page: Page, via: Lead) -> list[Lead]:
        """The frames in which a page may show its document: the site's own, and others that are named for it."""
        links = [link for link in frame_links(page) if not is_vendors(link.url, self._landing.url)]
        named = {lead.url for lead in self._named(links, [via.target], page)}
        urls = [link.url for link in links if may_be_document(link.url)]
        urls = [url for url in urls if url in named or brand(url) == brand(page.url) or ".pdf" in url]
        return [replace(via, url=url, source=Source.FRAME, render=False, waits=True, presses=()) for url in urls[:2]]

    def other_documents(self, kind: str) -> list[Lead]:
        """An imprint or a cookie policy often holds the privacy policy too."""
        leads = self._named(self._landing_links, ["imprint", "cookies"], self._landing)
        own = (lead for lead in leads if brand(lead.url) == self._brand)
        return [replace(lead, target=kind, score=HINTED, standing=1.0) for lead in own]

    def inner_pages(self) -> list[Lead]:
        """What stands behind a cover or a frameset."""
        links = [*frame_links(self._landing), *self._landing_links]
        pages = {identity(link.url): link for link in links if brand(link.url) == self._brand}
        pages.pop(identity(self._landing.url), None)
        inner = [link for link in pages.values() if may_be_document(link.url) and not link.url.endswith(".pdf")]
        return [Lead(link.url, "hub", HINTED, link.text) for link in inner] if len(pages) <= FEW_PAGES else []

    def menus(self) -> list[Lead]:
        """Legal links are at the ends, so the last menus come after the first."""
        labels, landing = menu_labels(self._landing), self._landing
        return [Lead(landing.url, "hub", LIKELY, label, holder=landing) for label in labels[:1] + labels[1:][::-1]]

    def picked_version(self) -> Lead | None:
        """Where the landing page only offers countries or languages, the way into the site."""
        if link := picked_version(self._landing, self._landing_links, self._lang):
            return Lead(link.url, "landing", NAMED, link.text, render=is_route(link.url), holder=self._landing)
        return None

    def may_link(self, source: str, kinds: Collection[str]) -> bool:
        """Whether a script names one of the documents, or loads a footer that may."""
        return loads_footer(source) or self._names(labels_in(source), kinds, LIKELY)

    def could_link(self, source: str, kinds: Collection[str]) -> bool:
        """False only for a script that has no word for the documents or the way to them, and can get none."""
        return reaches_further(source) or self._names(texts_in(source), [*kinds, "hub"], HINTED)

    def has_spare_name(self, kinds: Collection[str]) -> bool:
        """Whether the landing page names a document outside its links, as in data or in a span that awaits a click."""
        links = self._landing_links
        texts = texts_in(self._landing.source) - {link.text for link in links}
        urls = "\n".join(link.url for link in links)
        return self._names((text for text in texts if "/" not in text or text not in urls), kinds, LIKELY)

    def _names(self, texts: Iterable[str], targets: Collection[str], least: float) -> bool:
        scores = (
            score_link("", text, self._lang) if "/" in text or ".htm" in text else score_text(text, self._lang)
            for text in texts
        )
        return any(target in targets and score >= least for each in scores for target, score in each.items())

    def sitemaps(self, urls: Sequence[str]) -> list[Lead]:
        chosen = (web_url(self._landing.url, url) for url in promising_sitemaps(urls)[:2])
        return [Lead(url, "sitemap", NAMED, source=Source.SITEMAP) for url in chosen if url]

    def sitemap_entries(self, page: Page, targets: Collection[str]) -> list[Lead]:
        sitemap = read_sitemap(page.body)
        if sitemap.is_index:
            return self.sitemaps(sitemap.urls)
        links = map(Link, nsmallest(SITEMAP_ENTRIES, sitemap.urls, key=len))
        leads = (lead for lead in self._named(links, targets, page) if brand(lead.url) == self._brand)
        return [replace(lead, source=Source.SITEMAP, depth=2) for lead in leads]

    def usual_paths(self, kind: str) -> list[Lead]:
        urls = usual_addresses(self._landing.url, kind, self._lang or "en")
        return [Lead(url, kind, HINTED, source=Source.USUAL_PATH) for url in urls]

    def _own_or_publishers(self, leads: list[Lead], page: Page) -> list[Lead]:
        """Leads to another domain rank a little below the site's own, and a link to a known address above all.

        An address that is spelled out is how a document cites a third party's.
        """
        own = {self._brand, brand(page.url)}
        foreign = [lead for lead in leads if brand(lead.url) not in own and lead.priority >= FOREIGN_FLOOR]
        if len({brand(lead.url) for lead in foreign if lead.target == "privacy"}) >= PARTNER_LIST:
            in_footer = {(link.url, link.text) for link in footer_links(page)}
            foreign = [lead for lead in foreign if (lead.url, lead.text) in in_footer]
        kept = [lead for lead in leads if brand(lead.url) in own] + [
            replace(lead, standing=lead.standing * (0.4 if f"{brand(lead.url)}." in lead.text else 0.9))
            for lead in foreign
            if not is_vendors(lead.url, self._landing.url)
        ]
        return [replace(lead, standing=3.0) if self.is_known(lead) else lead for lead in kept]

    def is_known(self, lead: Lead) -> bool:
        return lead.target in self._known and identity(lead.url) == identity(self._known[lead.target])

    def _named(self, links: Iterable[Link], targets: Collection[str], page: Page) -> Iterator[Lead]:
        """A lead for each target that a link names. A control is scored without the URL of its own page."""
        page_url = page.url
        for link in links:
            url = link.url.removeprefix(page_url) if page_url in (link.url, link.url.partition("#")[0]) else link.url
            for target, total in score_link(link.text, url, self._lang).items():
                if total >= HINTED and target in targets and web_url(page_url, link.url) and may_be_document(link.url):
                    by_text = score_text(link.text, self._lang).get(target, 0.0)
                    # Text and URL often say the same, so the weaker counts little: a headline and its slug are no name.
                    score = max(by_text, total - by_text) + min(by_text, total - by_text) / 4
                    if score * (standing := self._standing(link)) >= HINTED:
                        render = is_route(link.url) and link.url != page_url
                        yield Lead(link.url, target, score, link.text, standing=standing, render=render, holder=page)

    def _standing(self, link: Link) -> float:
        """Lower for settings, for the documents of one offer or audience, and for articles."""
        standing = 0.25 if self._words.settings.occur_in(link.text) else 1.0
        if self._words.special.occur_in(f"{link.text} {link.url.split('/', 3)[-1].partition('?')[0]}"):
            standing /= 2
        return standing / 2 if is_editorial(link.url) else standing
