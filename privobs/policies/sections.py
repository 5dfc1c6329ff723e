"""Finds one document in a page that may hold several: under its own title, or in a modal, a tab or an accordion.

Titles and ids only propose a section, and the classifier must confirm it. A clause about privacy in the terms, or about
cookies in a policy, stays where it is.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import islice
from weakref import WeakKeyDictionary

from selectolax.lexbor import LexborNode

from privobs.pages.buttons import button_role
from privobs.pages.content import HEADINGS, size, words_of
from privobs.pages.extents import (
    UNRANKED,
    between,
    container,
    enclosure,
    is_same,
    next_heading,
    without,
)
from privobs.pages.page import Page
from privobs.policies.classifier import classify
from privobs.policies.features import FULL_NAME
from privobs.policies.kinds import KINDS
from privobs.policies.titles import PANELS, Title, titles

PANELS_AND_FOLDS = re.compile(rf"{PANELS.pattern}|\Adetails$|^class=.*(accordion|collaps)")
FIRST_CLAUSE = re.compile(r"\W*(?:\w+\.? )?(?:1|I)\b(?!\.?\d)")
CONSENT_ROLES = ("accept", "reject", "settings", "save")

MAX_TITLES = 8
CONFIRMED = 0.6
LONGEST_CLAUSE = 2000  # under another document's title, a section up to this size is a clause of it
LONGEST_CHAPTER = 10_000  # and up to this size it may be a document, but is not cut out
LARGE_SHARE = 0.15
SLICE, MAX_SLICES = 2000, 6


@dataclass(frozen=True)
class Section:
    """Runs from its title up to `stop`, or else to the end of `box`."""

    title: Title
    box: LexborNode
    stop: LexborNode | None

    def nodes(self) -> Iterator[LexborNode]:
        return between(self.title.node, self.stop, self.box)

    @property
    def has_clauses(self) -> bool:
        """Whether it has headings besides its title."""
        return sum(len(node.css(HEADINGS)) for node in self.nodes() if node.is_element_node) > 2


_parts: WeakKeyDictionary[Page, dict[str, Page | None]] = WeakKeyDictionary()


def document_in(page: Page, kind: str) -> Page | None:
    """The page if it is this document and no other, or the part of it that is, or None."""
    parts = _parts.setdefault(page, {})
    if kind not in parts:
        parts[kind] = Outline(page, kind).part()
    return parts[kind] or (page if classify(page).kind == kind else None)


class Outline:
    def __init__(self, page: Page, kind: str) -> None:
        self.page, self.kind, self.whole = page, kind, classify(page)
        # What the main content has dropped matters only if the document is not there.
        self.body = page.content.root if self.whole.kind == kind else page.readable
        found = titles(self.body, page.readable, self.whole.lang, len(page.content.headings))
        self.titles = list(islice(found, 4 * MAX_TITLES))
        self.main = next((title for title in self.titles if title.kind == self.whole.kind), None)

    def part(self) -> Page | None:
        own = [title for title in self.titles if title.kind == self.kind][:MAX_TITLES]
        if self.whole.kind != self.kind:
            return next(filter(None, map(self.holding, own)), None)
        if own and (panel := own[0].panel) and size(panel) > 0.5 * len(self.page.content.text):
            return self.confirmed(Section(own[0], panel, self.next_document(own[0])))
        return self.without_others()

    def holding(self, title: Title) -> Page | None:
        """The document under a title, on a page that is mostly something else."""
        wide = self.section(title)
        narrow = Section(title, wide.box, next_heading(title.node, wide.box))
        is_chapter = self.is_lower(title) and (title.is_numbered or narrow.has_clauses)
        sections = [narrow] if is_chapter else [wide, narrow]
        return next(filter(None, map(self.confirmed, sections)), None)

    def without_others(self) -> Page | None:
        """The page less its other documents, or None if it has none."""
        kind = self.whole.kind
        others = [self.section(title) for title in self.titles if title.kind != kind][:MAX_TITLES]
        cuts = [section for section in others if self.stands_apart(section) and self.confirmed(section)]
        if not cuts:
            return None
        copy = without(self.body, (node for section in cuts for node in section.nodes()))
        rest = self.page_of(self.main.text if self.main else self.page.title, copy.inner_html or "")
        return rest if classify(rest).kind == kind else None

    def stands_apart(self, section: Section) -> bool:
        """Whether the section is surely no clause of the main document, which must not lose one."""
        title = section.title
        if self.main and self.main.rank <= 2 and section.stop and title in self.titles[: self.titles.index(self.main)]:
            return True
        if self.opens_document(title):
            return True
        characters = sum(map(size, section.nodes())) if title.kind in ("privacy", "terms") else 0
        if self.is_lower(title):
            return characters > LONGEST_CHAPTER and not title.is_numbered
        is_large = characters > LARGE_SHARE * len(self.page.content.text)
        return is_large or bool(title.panel) or self.ranks_only_documents()

    def opens_document(self, title: Title) -> bool:
        """Whether the page's layout shows that a title is a document's, however short that is.

        It is set as the main document's is, and no clause is; or what follows it has clauses of its own, to the end.
        """
        main = self.main
        if main is None or title.is_numbered > main.is_numbered or (title.kind, main.kind) == ("cookies", "privacy"):
            return False
        if title.rank == main.rank and title.node.tag == main.node.tag and title.is_box == main.is_box:
            if title.is_box or title.node.tag == "summary":
                return self.are_alone(title.node.tag)
            if self.ranks_only_documents() or (title.rank == UNRANKED and min(title.score, main.score) >= FULL_NAME):
                return True
        if title.score < FULL_NAME or title.rank == UNRANKED or self.titles.index(title) < self.titles.index(main):
            return False
        section = self.section(title)
        following = next_heading(title.node, section.box)
        runs_to_end = following is None or (section.stop is not None and is_same(following, section.stop))
        if runs_to_end:
            return section.has_clauses
        return following is not None and bool(FIRST_CLAUSE.match(words_of(following)))

    def are_alone(self, tag: str | None) -> bool:
        """Whether named boxes hold most of the text, so that they are no clauses among others."""
        inside = sum(size(self.section(title).box) for title in self.titles if title.node.tag == tag)
        return inside > 0.8 * size(self.body)

    def ranks_only_documents(self) -> bool:
        """Whether the main document's clauses have lower headings than its title."""
        if not self.main or self.main.rank == UNRANKED:
            return False
        peer = next_heading(self.main.node, self.body)
        return peer is None or any(is_same(peer, title.node) for title in self.titles)

    def is_lower(self, title: Title) -> bool:
        """Whether the title stands below that of the page's main document."""
        if self.whole.kind == "other" or title.panel:
            return False
        if self.main and not (title.is_numbered and self.main.score < FULL_NAME):
            return not title.is_peer_of(self.main)
        return title.is_numbered or title.score < FULL_NAME or title.kind == "cookies"

    def is_clause(self, title: Title, characters: int) -> bool:
        """Whether a section is too slight to be a document, as a landing page's few lines under "Privacy" are."""
        if self.whole.kind == title.kind or title.panel or self.opens_document(title):
            return False
        if self.whole.kind == "other":
            return title.score < FULL_NAME and characters < LONGEST_CLAUSE / 2
        if self.whole.kind == "imprint":
            return self.is_lower(title) and characters < LONGEST_CLAUSE / 3
        if self.is_lower(title):
            return title.score < FULL_NAME or characters < LONGEST_CLAUSE
        return title.kind != "imprint" and characters < min(LONGEST_CLAUSE, LARGE_SHARE * len(self.page.content.text))

    def section(self, title: Title) -> Section:
        box = title.node if title.is_box else enclosure(title.node, PANELS_AND_FOLDS)
        if box is None and (self.whole.kind == "other" or title.rank == UNRANKED):
            box = container(title.node)
        return Section(title, box or self.body, self.next_document(title))

    def next_document(self, title: Title) -> LexborNode | None:
        """A lower title belongs to a clause, unless it opens the page's main document or follows an imprint."""
        for other in self.titles[self.titles.index(title) + 1 :]:
            if other.kind != title.kind and (other.is_peer_of(title) or other is self.main or title.kind == "imprint"):
                return other.node
        return None

    def confirmed(self, section: Section) -> Page | None:
        """The section as a page, if it reads as what its title says and does not run on into the main document."""
        title, nodes = section.title, list(section.nodes())
        shortest = KINDS[title.kind].fewest_characters
        if (characters := sum(map(size, nodes))) < shortest or self.is_clause(title, characters):
            return None
        if characters < LONGEST_CLAUSE and is_consent_notice(section.box) and title.panel:
            return None
        part = self.page_of(title.text, "".join(node.html or "" for node in nodes))
        if (kept := len(part.content.text)) < shortest or self.is_clause(title, kept):
            return None
        if classify(part).probabilities[title.kind] < CONFIRMED:
            return None
        return None if self.runs_on(part.content.text, title.kind) else part

    def runs_on(self, text: str, kind: str) -> bool:
        if self.whole.kind in (kind, "other"):
            return False
        ends = range(len(text), SLICE, -max(SLICE, len(text) // MAX_SLICES))
        slices = (self.page_of("", escape(text[end - SLICE : end])) for end in ends)
        return any(classify(piece).probabilities[self.whole.kind] > CONFIRMED for piece in slices)

    def page_of(self, title: str, html: str) -> Page:
        return self.page.with_html(f'<title>{escape(title)}</title><base href="{escape(self.page.base_url)}">{html}')


def is_consent_notice(panel: LexborNode) -> bool:
    return any(button_role(words_of(button)) in CONSENT_ROLES for button in panel.css("button,[role=button]")[:10])
