"""Tells consent dialogs from documents and their clauses, by what a box asks as well as by its name."""

from collections.abc import Collection, Iterable
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from privobs.languages import LANGUAGES, vocabulary, words
from privobs.pages.buttons import DECIDING, button_role
from privobs.pages.content import (
    HEADINGS,
    LONG,
    MAIN,
    MAX_DESCENT,
    PARAGRAPH,
    ancestors,
    floats,
    has_paragraph,
    is_clause,
    opening_heading,
    prose_size,
    size,
    words_of,
)

BUTTONS = "button,input[type=button],input[type=submit],[role=button],[onclick],a[href='#'],a:not([href])"
BUTTONS += ",a[class*=btn],a[class*=button]"
SWITCHES = "input[type=checkbox],input[type=radio],[role=switch],[role=checkbox]"
MAX_BUTTONS = 30  # that are read at each end of a box or a page
MAX_LABEL = 40  # characters
MAX_CLIMB = 10  # levels from a button to its dialog
NOTICE = 1000  # characters that a dialog spends on asking
PURPOSE = 700  # and on each switch
FULL_NAME = 3  # the weight of a keyword that is a document's own name


def drop_named_dialog(node: LexborNode) -> None:
    """Drops an element that is named like a consent dialog, unless it is a document, a clause or the page's wrapper."""
    if node.css_first(MAIN):
        return
    answers = answers_in(node)
    if answers and (document := swallowed_document(node)):
        node.insert_before(document)
    elif size(node) and not is_dialog(node, answers):
        return
    node.decompose(recursive=False)


def swallowed_document(dialog: LexborNode) -> LexborNode | None:
    """A long text under a document's title, apart from the buttons. A dialog with no end tag swallows the page."""
    for title in filter(is_title, dialog.css(HEADINGS)[:12]) if size(dialog) > LONG else ():
        around = takewhile(lambda outer: outer.mem_id != dialog.mem_id, islice(ancestors(title), MAX_CLIMB))
        text = list(takewhile(lambda outer: not (answers_in(outer) or outer.css_first(SWITCHES)), around))[-1:]
        if text and prose_size(text[0]) > LONG:
            return text[0]
    return None


def is_dialog(node: LexborNode, answers: Collection[str | None]) -> bool:
    if is_document(node):
        return False
    if answers:
        return bool(node.css_first(SWITCHES)) or not (
            node.css_first(HEADINGS) and has_paragraph(node) and is_clause(node)
        )
    is_text = has_paragraph(node) and (node.css_first(HEADINGS) or size(node) > LONG)
    return not (is_clause(node) or (is_text and not node.css_first(f"{BUTTONS},{SWITCHES}")))


def drop_unnamed_dialogs(body: LexborNode, buttons: list[LexborNode]) -> None:
    """Drops the boxes around those of the body's `buttons` that answer a question about consent."""
    for button in at_the_ends(buttons):
        if may_answer(button) and role_of(button) in DECIDING and (box := dialog_around(button, body)):
            box.decompose(recursive=False)


def may_answer(button: LexborNode) -> bool:
    """Reading a label is costly, and a menu's or a fold's button need not be read."""
    attributes = button.attributes
    return not ("aria-expanded" in attributes or "aria-haspopup" in attributes or attributes.get("role") == "tab")


def dialog_around(button: LexborNode, body: LexborNode) -> LexborNode | None:
    """The box that floats over the page; failing that, the smallest that holds a question beside its answers."""
    around = list(takewhile(lambda outer: outer.mem_id != body.mem_id, islice(ancestors(button), MAX_DESCENT)))
    if not around or around[-1].parent is None:  # dropped already
        return None
    around = list(takewhile(lambda outer: outer.tag not in ("main", "article"), around[:MAX_CLIMB]))
    box = next(filter(floats, around), None) or next((outer for outer in around if size(outer) > PARAGRAPH), None)
    if box is None or box.css_first(MAIN) or is_document(box):
        return None
    switches = len(box.css(SWITCHES))
    if not floats(box):
        is_question = switches > 2 or ((switches > 1 or len(answers_in(box)) > 1) and is_headed_as_dialog(box))
        if not is_question or is_clause(box) or box.css_first("h1") or says_more_than_it_asks(box):
            return None
    elif switches < 2 and size(box) > 3 * NOTICE and len(answers_in(box)) < 2:
        return None
    return box if vocabulary(*LANGUAGES).banner.occur_in(words_of(box)[:NOTICE]) else None


def says_more_than_it_asks(box: LexborNode) -> bool:
    """Whether it has more text than its switches account for, in all or before or after them."""
    switches = {switch.mem_id for switch in box.css(SWITCHES)}
    stretches = [0]
    for node in box.traverse(include_text=True, skip_empty=True):
        if node.mem_id in switches:
            stretches.append(0)
        elif node.is_text_node:
            stretches[-1] += len(node.text_content or "")
    return max(stretches[0], stretches[-1]) > 3 * NOTICE or sum(stretches) > 3 * NOTICE + PURPOSE * len(switches)


def is_headed_as_dialog(box: LexborNode) -> bool:
    """Whether it has no heading, or opens with one about settings or cookies."""
    known, heading = vocabulary(*LANGUAGES), opening_heading(box)
    if heading is None:
        return not box.css_first(HEADINGS)
    return any(keywords.occur_in(words_of(heading)[:NOTICE]) for keywords in (known.settings, known.banner))


def is_document(box: LexborNode) -> bool:
    """Whether it has a document's title, and more text than the question that it may ask would need."""
    if not any(map(is_title, box.css(HEADINGS)[:2])):
        return False
    answers = len(answers_in(box)) - bool(box.css_first("h1") and not floats(box))  # a page may ask in passing
    answers = max(answers, 0)
    return prose_size(box) > PARAGRAPH + NOTICE * min(answers, 2) ** 2 + PURPOSE * len(box.css(SWITCHES))


def is_title(heading: LexborNode) -> bool:
    """Whether a heading names a legal document, or is the page's first in rank and names no settings."""
    known, text = vocabulary(*LANGUAGES), words_of(heading)[: 3 * MAX_LABEL]
    matches = known.links.matches([known.links.terms_of(word) for word in words(text)])
    is_named = any(keyword.weight >= FULL_NAME and keyword.label != "hub" for keyword, _ in matches)
    return (is_named or heading.tag == "h1") and not known.settings.occur_in(text)


def answers_in(box: LexborNode) -> set[str | None]:
    """Which of accept, reject and save its buttons offer."""
    return set(DECIDING.intersection(map(role_of, at_the_ends(box.css(BUTTONS)))))


def at_the_ends(buttons: list[LexborNode]) -> Iterable[LexborNode]:
    return buttons if len(buttons) <= 2 * MAX_BUTTONS else buttons[:MAX_BUTTONS] + buttons[-MAX_BUTTONS:]


def role_of(button: LexborNode) -> str | None:
    if button.tag != "input":
        label = button.text(separator=" ", strip=True).strip()
    else:
        label = button.attrs.sget("value") if button.attrs.sget("type") in ("button", "submit") else ""
    return button_role(label) if 1 < len(label) <= MAX_LABEL else None
