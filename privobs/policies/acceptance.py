"""Whether a page is the document that a lead promised: the classifier's word, weighed with the link and the heading."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from html import escape
from math import exp, log

from selectolax.lexbor import LexborNode

from privobs.languages import vocabulary
from privobs.pages.buttons import button_role
from privobs.pages.content import MANY_WORDS, ROLE, paragraphs_of, words_of
from privobs.pages.extents import outline_of
from privobs.pages.page import Page
from privobs.policies.addresses import is_editorial
from privobs.policies.classifier import classify
from privobs.policies.keywords import score_text
from privobs.policies.kinds import KINDS
from privobs.policies.leads import HINTED, LIKELY, NAMED, Lead, Source
from privobs.policies.sections import document_in
from privobs.policies.titles import PANELS

SHORT = 300  # words; an error page, a wall or an introduction has fewer
LONG = MANY_WORDS  # behind a link that names a document, so long a text is seldom anything else
MOST_LINK_TEXT = 0.6
# Privacy policy and terms often share a page, so a link that names one is partly borne out by the other.
SIBLING_SHARE = 0.2
SLOTS = f":is(div,section)[id]:not([{ROLE}])"
ERROR_CODE = re.compile(r"\b4(04|10)\b")


class Objection(StrEnum):
    VENDOR = "it is a vendor's page"
    LANDING = "it is the landing page again"
    CLICK = "it opens nothing that is in the page"
    NOT_FOUND = "it says that the page does not exist"
    CONSENT_WALL = "it is a consent wall"
    EMPTY = "it has next to no text"
    BURIED = "it holds the document inside a dialog or a menu, from which it could not be told"
    TITLE_ONLY = "it has the document's title, but the text could not be read"
    LIST = "it is a list of links"
    SETTINGS = "it is a settings page"
    ARTICLE = "it is an article or a tag page"
    COOKIES_ONLY = "it is only about cookies"
    UNLIKE = "it does not read like one"


@dataclass(frozen=True)
class Verdict:
    """`is_sure` means that the text is long and the classifier needed no help, so no better page need be sought."""

    objection: Objection | None
    confidence: float = 0.0
    evidence: str = ""
    is_sure: bool = False


def judge(page: Page, lead: Lead, lang: str | None) -> Verdict:
    """Raises UnreadableError for a page or a PDF that cannot be read."""
    if objection := _objection_to_form(page, lead.target, lang):
        verdict = Verdict(objection)
    elif (verdict := _weigh(page, lead, lang)).objection:
        verdict = judge_part(page, lead, lang) or verdict
    is_textless = verdict.objection in (Objection.EMPTY, Objection.UNLIKE) and lead.score >= LIKELY
    if is_textless and page.content.word_count < 2 * SHORT and _heading_score(page, lead.target, lang) >= NAMED:
        return replace(verdict, objection=Objection.TITLE_ONLY)
    return verdict


def judge_part(page: Page, lead: Lead, lang: str | None) -> Verdict | None:
    """The verdict on a modal, an accordion or a section of the page, if one is the document."""
    part = None if lead.is_guess else document_in(page, lead.target)
    # With fewer words, it is a clause of another document. An imprint has no clauses.
    share = 1 if lead.score >= LIKELY else 3 if classify(page).kind == "imprint" else 5
    fewest = KINDS[lead.target].fewest_words * share
    if part is None or part.content.word_count < fewest:
        return None
    if part is page and lead.source is not Source.LINK:  # with a link, a modal that outweighs the rest of its page
        return None
    verdict = _weigh(part, lead, lang)
    is_sure = verdict.is_sure and lead.score >= LIKELY
    return (
        None if verdict.objection else Verdict(None, verdict.confidence, f"{verdict.evidence}, part of a page", is_sure)
    )


def buries_document(page: Page, landing: Page, kind: str) -> bool:
    """Whether the paragraphs that the page adds to the landing page's are the document, which its content then lost."""
    if not page.is_html:
        return False
    known = set(paragraphs_of(landing.tree))
    added = page.with_html("".join(f"<p>{escape(each)}</p>" for each in paragraphs_of(page.tree) if each not in known))
    return added.content.word_count >= SHORT and classify(added).kind == kind


def is_legal_notice(page: Page) -> bool:
    return page.is_html and not is_editorial(page.url) and classify(page).kind != "other"


def has_clause_on(page: Page, kind: str, lang: str | None) -> bool:
    """Whether a heading of the page bears the document's name."""
    return any(_score(heading, kind, lang) >= LIKELY for heading in page.content.headings)


def may_be_signpost(page: Page, verdict: Verdict) -> bool:
    """Whether the page may only lead to the document: it is a list, a title, or an introduction that passed for it."""
    if verdict.objection is None:
        return not verdict.is_sure
    return verdict.objection in (Objection.LIST, Objection.TITLE_ONLY) or page.content.word_count < SHORT


def may_be_incomplete(page: Page, lead: Lead, verdict: Verdict, lang: str | None) -> bool:
    """Whether a signpost looks like the setting for a document that a script has yet to load."""
    if verdict.objection in (Objection.EMPTY, Objection.LIST, Objection.CONSENT_WALL):
        return True
    if verdict.objection:
        return _heading_score(page, lead.target, lang) >= LIKELY
    return page.content.word_count < SHORT / 2 and any(map(_is_slot, page.content.root.css(SLOTS)[:50]))


def _is_slot(node: LexborNode) -> bool:
    """A linked logo and an overlay have no text either, but wait for none."""
    return not (words_of(node) or node.css_first("a[href]") or PANELS.search(outline_of(node)))


def _objection_to_form(page: Page, kind: str, lang: str | None) -> Objection | None:
    content, words = page.content, vocabulary(lang or "en", "en")
    is_short = content.word_count < SHORT
    is_doubtful = is_short or classify(page).kind != kind
    titles = [title[:200] for title in (page.title, *content.headings[:1])]
    if any(map(ERROR_CODE.fullmatch, titles)) or any(map(words.not_found.occur_in, titles)):
        return Objection.NOT_FOUND
    if is_doubtful and any(map(ERROR_CODE.search, titles)):
        return Objection.NOT_FOUND
    if content.word_count < 2 * KINDS[kind].fewest_words and words.not_found.occur_in(content.text):
        return Objection.NOT_FOUND
    if content.word_count < 3 * SHORT and _heading_score(page, kind, lang) < NAMED:
        if is_short and words.banner.occur_in(" ".join(content.text.split()[:30])) and _is_consent_wall(page):
            return Objection.CONSENT_WALL
        if words.settings.occur_in(titles[-1]):
            return Objection.SETTINGS
    if content.word_count < KINDS[kind].fewest_words:
        return Objection.EMPTY
    if is_doubtful and content.link_share > MOST_LINK_TEXT:
        return Objection.LIST
    return None


def _weigh(page: Page, lead: Lead, lang: str | None) -> Verdict:
    """Adds the link's score and the heading's to the classifier's log-odds, so that clear names outweigh doubts."""
    kind, probabilities = lead.target, classify(page).probabilities
    heading, probability = _heading_score(page, kind, lang), probabilities[kind]
    evidence = f"score {lead.score:.1f}, heading {heading:.1f}, classifier {probability:.2f}"
    if lead.score >= LIKELY and lead.score + heading >= NAMED and (sibling := KINDS[kind].sibling):
        probability += SIBLING_SHARE * probabilities[sibling]
    probability = min(max(probability, 0.001), 0.99)
    naming = (min(lead.score, 4.5) + 0.6 * min(heading, NAMED)) * (1 if lead.is_general else 0.7)
    length = 0.7 if page.content.word_count >= LONG and _score(lead.text, kind, lang) >= NAMED else 0.0
    log_odds = log(probability / (1 - probability)) + naming + length - KINDS[kind].doubt
    objection = None
    if is_editorial(page.url) and (max(_score(lead.text, kind, lang), heading) < NAMED or probability < 0.5):
        objection = Objection.ARTICLE
    elif kind == "privacy" and probabilities["cookies"] > 0.5 and heading < LIKELY:
        objection = Objection.COOKIES_ONLY
    elif log_odds < 0 or probability < _least_probability(page, lead):
        objection = Objection.UNLIKE
    is_sure = probability >= 0.5 and log_odds >= 1.5 and (page.content.word_count >= SHORT or kind == "imprint")
    return Verdict(objection, 1 / (1 + exp(-log_odds)), evidence, is_sure)


def _least_probability(page: Page, lead: Lead) -> float:
    """What the classifier must grant, however clear the names are."""
    if lead.score <= HINTED:
        return 0.95
    if lead.source is Source.AT_HAND or not lead.is_general:  # no link vouches for it, so no other kind may be likelier
        return min(classify(page).confidence, 0.5)
    return 0.1 if page.content.word_count < SHORT else 0.02


def _heading_score(page: Page, kind: str, lang: str | None) -> float:
    """The parts of the title are scored one by one, so that the site's name does not dilute the document's."""
    titles = [*re.split(r" [-–—|·:] ", page.title)[:4], *page.content.headings[:2]]
    return max(_score(title, kind, lang) for title in titles)


def _score(text: str, kind: str, lang: str | None) -> float:
    return next((score for named, score in score_text(text, lang).items() if named == kind), 0.0)


def _is_consent_wall(page: Page) -> bool:
    """Whether the page's text is that of a dialog with an accept button, and not a text with a banner beside it."""
    text = " ".join(page.content.text.split())
    middle = text[len(text) // 2 :][:40]
    if not page.is_html or not middle:
        return False
    for button in page.tree.css("button,input[type=submit]")[:50]:
        if button_role(words_of(button) or button.attributes.get("value") or "") == "accept":
            dialog = button
            while dialog.parent and len(words_of(dialog)) < 100:
                dialog = dialog.parent
            if middle in words_of(dialog):
                return True
    return False
