"""The language of a text or a page, among those that privobs supports."""

import re
from collections import Counter
from weakref import WeakKeyDictionary

import pycld2
from selectolax.lexbor import LexborNode

from privobs.languages import LANGUAGES
from privobs.pages.page import Page

NOT_PROSE = ["script", "style", "noscript", "svg", "template", "select", "textarea", "pre", "code"]
# The detector raises on control characters and noncharacters. Soft hyphens would split its words.
UNREADABLE = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff\U00010000-\U0010ffff]"
)
ALIASES = {"nb": "no", "nn": "no", "mo": "ro", "cnr": "sr"}
# Neighbours that the detector confuses, so that the page's own word decides between them.
NEIGHBOURS = ({"bs", "hr", "sr"}, {"gl", "pt"})
SUBSTANTIAL_PERCENT = 30
FILLER, MOST_FILLER_PERCENT = "la", 85  # the "lorem ipsum" that a template left beside the site's own text
SAMPLE_PIECES, PIECE_LENGTH = 12, 500
PARAGRAPHS, OPENING, FEWEST_WORDS = 30, 120, 60

_detected: WeakKeyDictionary[Page, str | None] = WeakKeyDictionary()


def page_language(page: Page) -> str | None:
    """The ISO 639-1 code of an HTML page's visible text, or None if it is unsupported or there is too little."""
    if page not in _detected:
        root, body = page.tree.root, page.tree.body
        declared = language_code(root.attrs.sget("lang")) if root else ""
        is_telling = declared in LANGUAGES and declared != "en"
        is_borne_out = is_telling and text_language(_paragraphs(page), declared) == declared
        lang = declared if is_borne_out else text_language(_prose(body), declared) if body else None
        if lang == "en" and is_telling:
            # A consent dialog's list of partners can be longer than the page.
            lang = text_language(_prose(page.readable), declared) or lang
        _detected[page] = lang
    return _detected[page]


def text_language(text: str, declared: str | None = None) -> str | None:
    """The ISO 639-1 code of a text, or None if it is unsupported or there is too little.

    Templates often declare English and leave English words in other languages' pages. So `declared` counts only where
    the text bears it out, and English gives way to another language that has a substantial share.
    """
    shares: Counter[str] = Counter()
    for _, code, percent, _ in pycld2.detect(UNREADABLE.sub("", _sample(text)), isPlainText=True, bestEffort=True)[2]:
        shares[language_code(code)] += percent
    if shares[FILLER] <= MOST_FILLER_PERCENT:
        del shares[FILLER]
    first, second = [*(code for code, _ in shares.most_common()), "un"][:2]
    if any({first, declared} <= neighbours for neighbours in NEIGHBOURS):
        return declared
    is_favoured = (first == "en" and second in LANGUAGES) or second == declared != "en"
    if is_favoured and shares[second] >= SUBSTANTIAL_PERCENT:
        first = second
    return first if first in LANGUAGES else None


def language_code(tag: str) -> str:
    """`no` for `nb-NO`, and so on."""
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    return ALIASES.get(code, code)


def _paragraphs(page: Page) -> str:
    """Some from all over the page, which cost far less than its whole text. Empty if they are too short to go by."""
    paragraphs = page.tree.tags("p")
    chosen = paragraphs[:: 1 + len(paragraphs) // PARAGRAPHS]
    text = " ".join(paragraph.text(deep=False, strip=True, separator=" ")[:OPENING] for paragraph in chosen)
    return text if len(text.split()) >= FEWEST_WORDS else ""


def _prose(body: LexborNode) -> str:
    copy = body.clone()
    copy.strip_tags(NOT_PROSE)
    return copy.text(separator=" ", skip_empty=True)


def _sample(text: str) -> str:
    """Pieces from all over a long text, since its beginning is often a menu or a banner."""
    if len(text) > SAMPLE_PIECES * PIECE_LENGTH:
        text = " ".join(text.split())
    step = max(PIECE_LENGTH, len(text) // SAMPLE_PIECES)
    return "".join(text[start : start + PIECE_LENGTH] for start in range(0, len(text), step))
