"""Whether a page is the document that a lead promised: the classifier's word, weighed with the link and the heading."""

import re
from dataclasses import dataclass
from enum import StrEnum
from math import exp, log

from privobs.browser.buttons import button_role
from privobs.languages import vocabulary
from privobs.pages.content import words_of
from privobs.pages.page import Page
from privobs.policies.addresses import is_editorial
from privobs.policies.classifier import classify
from privobs.policies.keywords import score_text
from privobs.policies.leads import HINTED, LIKELY, NAMED, Lead
from privobs.policies.sections import document_in

FEWEST_WORDS = {"privacy": 30, "terms": 30, "cookies": 30, "imprint": 10}
SHORT = 300  # words; an error page, a wall or an introduction has fewer
MOST_LINK_TEXT = 0.6
UNAIDED = 0.8  # the probability that the classifier must give a page that no link names
# Privacy policy and terms often share a page, so a link that names one is partly borne out by the other.
SIBLINGS, SIBLING_SHARE = {"privacy": "terms", "terms": "privacy"}, 0.1
ERROR_CODE = re.compile(r"\b4(04|10)\b")


class Objection(StrEnum):
    VENDOR = "it is a vendor's page"
    LANDING = "it is the landing page again"
    NOT_FOUND = "it says that the page does not exist"
    CONSENT_WALL = "it is a consent wall"
    EMPTY = "it has next to no text"
    LIST = "it is a list of links"
    SETTINGS = "it is a settings page"
    ARTICLE = "it is an article or a tag page"
    COOKIES_ONLY = "it is only about cookies"
    UNLIKE = "it does not read like one"


@dataclass(frozen=True)
class Verdict:
    objection: Objection | None
    confidence: float = 0.0
    evidence: str = ""


def judge(page: Page, lead: Lead, lang: str | None) -> Verdict:
    """Raises UnreadableError for a PDF that cannot be read."""
    if objection := _objection_to_form(page, lead, lang):
        return Verdict(objection)
    verdict = _weigh(page, lead, lang)
    return judge_section(page, lead, lang) or verdict if verdict.objection else verdict


def judge_section(page: Page, lead: Lead, lang: str | None) -> Verdict | None:
    """The verdict on a modal, an accordion or a section of the page, if one is the document."""
    section = document_in(page, lead.target)
    if section is None or section is page or section.content.word_count < FEWEST_WORDS[lead.target]:
        return None
    verdict = _weigh(section, lead, lang)
    return None if verdict.objection else Verdict(None, verdict.confidence, f"{verdict.evidence}, part of a page")


def may_be_incomplete(page: Page, lead: Lead, verdict: Verdict, lang: str | None) -> bool:
    """Whether a page with little text looks like the setting for a document that a script has yet to load."""
    if verdict.objection in (Objection.EMPTY, Objection.LIST, Objection.CONSENT_WALL):
        return True
    if verdict.objection:
        return _heading_score(page, lead.target, lang) >= LIKELY
    return page.content.word_count < SHORT / 3 and lead.target != "imprint" and bool(page.tree.css_first("script[src]"))


def _objection_to_form(page: Page, lead: Lead, lang: str | None) -> Objection | None:
    content, words = page.content, vocabulary(lang or "en", "en")
    titles = [page.title[:200], *content.headings[:1]]
    if content.word_count < SHORT:
        titles.append(" ".join(content.text.split()[:30]) if content.word_count < SHORT / 3 else "")
        if any(words.not_found.occur_in(title) or ERROR_CODE.search(title) for title in titles):
            return Objection.NOT_FOUND
        if _heading_score(page, lead.target, lang) < NAMED and _is_consent_wall(page):
            return Objection.CONSENT_WALL
    if content.word_count < FEWEST_WORDS[lead.target]:
        return Objection.EMPTY
    if content.link_share > MOST_LINK_TEXT and content.word_count * (1 - content.link_share) < SHORT:
        return Objection.LIST
    return None


def _weigh(page: Page, lead: Lead, lang: str | None) -> Verdict:
    """A link and a heading that both name the document outweigh a doubtful classifier, and neither does alone."""
    kind, probabilities = lead.target, classify(page).probabilities
    heading = _heading_score(page, kind, lang)
    evidence = f"score {lead.score:.1f}, heading {heading:.1f}, classifier {probabilities[kind]:.2f}"
    probability = probabilities[kind]
    if lead.score >= NAMED and kind in SIBLINGS:
        probability += SIBLING_SHARE * probabilities[SIBLINGS[kind]]
    probability = min(max(probability, 0.001), 0.99)
    log_odds = log(probability / (1 - probability)) + min(lead.score, 4.5) + 0.6 * min(heading, NAMED) - 1.2
    objection = None
    if heading < NAMED and any(map(vocabulary(lang or "en", "en").settings.occur_in, page.content.headings[:1])):
        objection = Objection.SETTINGS if page.content.word_count < 3 * SHORT else None
    if max(lead.score, heading) < NAMED and is_editorial(page.url):
        objection = Objection.ARTICLE
    elif kind == "privacy" and probabilities["cookies"] > 0.5 and heading < LIKELY:
        objection = Objection.COOKIES_ONLY
    elif log_odds < 0 or (lead.score <= HINTED and probability < UNAIDED):
        objection = Objection.UNLIKE
    return Verdict(objection, 1 / (1 + exp(-log_odds)), evidence)


def _heading_score(page: Page, kind: str, lang: str | None) -> float:
    """The parts of the title are scored one by one, so that the site's name does not dilute the document's."""
    titles = [*re.split(r" [-–—|·:] ", page.title)[:4], *page.content.headings[:2]]
    return max(dict[str, float](score_text(title, lang).items()).get(kind, 0.0) for title in titles)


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
