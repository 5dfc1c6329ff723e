"""Finds the main content of a page: what is left without its menus, footers and forms.

Losing a clause is worse than keeping a menu. So hidden and collapsed text stays, and an element that looks like
boilerplate stays too if it holds most of the page's prose.
"""

import re
from collections.abc import Container, Iterable
from itertools import islice

from selectolax.lexbor import LexborNode

from privobs.pages.content import (
    BOILERPLATE,
    HEADINGS,
    LABEL,
    LONG,
    MAIN,
    MAX_CHILDREN,
    MAX_DESCENT,
    PARAGRAPH,
    ROLE,
    RUNNING_TEXT,
    Content,
    ancestors,
    copy_apart,
    floats,
    has_paragraph,
    has_text,
    is_clause,
    is_in,
    is_mostly_prose,
    neighbour,
    opening_heading,
    prose_size,
    runs_of,
    size,
    still_in,
    words_of,
)

TEXT_TAGS = frozenset(
    {"ul", "ol", "dl", "p", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "a", "b", "strong", "em", "i", "u"}
)
FRAME = ",".join(BOILERPLATE["frame"]) + f",[role]:is([role={'],[role='.join(BOILERPLATE['frame_roles'])}])"
SENTENCE = re.compile(r"[^©]{20,}[.;:!?]")
FIELDS = "input:is([type=email],[type=password],[type=search],[type=text])"
FOLDING = frozenset({"aria-expanded", "aria-controls", "data-toggle", "data-bs-toggle", "role"})
MAX_CONTROLS = 200
MENU_LINKS = 8


def main_content(readable: LexborNode, base_url: str) -> Content:
    """Prunes a copy of a `readable_body`."""
    body = copy_apart(readable)
    landmarks = body.css(FRAME)
    asides = [node for node in landmarks if node.tag in ("aside", "footer") and is_in(body, node)]
    notes = {node.mem_id for node in asides if is_note(node) and has_paragraph(node)}
    notes |= {node.mem_id for node in asides if node.tag == "aside" and is_part_of_text(node)}
    drop_unless_vital(body, (node for node in landmarks if node.mem_id not in notes and is_in(body, node)))
    for control in body.css("form,button")[:MAX_CONTROLS]:
        if is_mere_control(control):
            control.decompose(recursive=False)
    drop_menus_above_title(body)
    drop_surroundings(body)
    frames = []
    for node in still_in(body, f"[{ROLE}]"):
        role = node.attrs[ROLE]
        if role == "consent" or (has_text(node) and (is_clause(node) or is_data_cell(node))):
            continue
        if is_menu(node):
            node.decompose(recursive=False)
        elif role == "frame":
            frames.append(node)
    drop_unless_vital(body, (node for node in frames if is_in(body, node)))
    return Content(body, base_url)


def repeats(node: LexborNode, original: LexborNode) -> bool:
    """Whether an element is a second copy of the text, for print or for other screens, with at most other labels."""
    own = [len(run) for run in set(runs_of(node)).difference(runs_of(original))]
    return max(own, default=0) <= LABEL and sum(own) < 0.02 * size(node)


def is_mere_control(node: LexborNode) -> bool:
    """Whether it is a small form, or a button that is neither part of a sentence nor the title of what follows."""
    if node.tag == "form":
        return (
            size(node) < LONG / 2 and bool(node.css_first(FIELDS)) and not (has_paragraph(node) or node.css_first("h1"))
        )
    outer = node.parent
    if outer is None or outer.tag != "div" or size(node) > LABEL or outer.text(deep=False, strip=True):
        return False
    following = neighbour(node, "next") or neighbour(outer, "next")
    return FOLDING.isdisjoint(node.attributes) and (
        following is None or following.tag == "button" or not size(following)
    )


def is_note(node: LexborNode) -> bool:
    """Within a text, an aside or a footer is its summary or its small print."""
    around = [outer.tag for outer in islice(ancestors(node), MAX_DESCENT)]
    return "article" in around or ("section" in around and "main" in around[around.index("section") :])


def is_part_of_text(aside: LexborNode) -> bool:
    """Whether it is a box among the clauses, or one in `<main>` that says whom to write to."""
    if aside.css_first("a[href^=mailto]") and len(aside.css("a[href]")) < 5:
        return any(outer.tag == "main" for outer in islice(ancestors(aside), MAX_DESCENT))
    return is_mostly_prose(aside) and is_clause(aside)


def is_menu(node: LexborNode) -> bool:
    return prose_size(node) < 0.5 * size(node) and not has_paragraph(node)


def is_data_cell(node: LexborNode) -> bool:
    return node.tag == "td" and len(node.css("a[href]")) < 3


def drop_unless_vital(body: LexborNode, nodes: Iterable[LexborNode]) -> None:
    """Spares an element that holds much of the prose, and the long ones if together they hold most of it."""
    wordy = []
    for node in nodes:
        if size(node) > PARAGRAPH and (prose := prose_size(node)) > PARAGRAPH:
            wordy.append((node, prose))
        else:
            node.decompose(recursive=False)
    total = prose_size(body) if wordy else 0
    are_the_page = sum(prose for _, prose in wordy if LONG < prose < 0.3 * total) > 0.5 * total
    for node, prose in wordy:
        if prose < 0.3 * total and not (are_the_page and prose > LONG):
            node.decompose(recursive=False)


def drop_menus_above_title(body: LexborNode) -> None:
    """Before the page's title, a box of nothing but links to other pages is a menu, whatever it is called."""
    title = body.css_first("h1")
    for outer in islice(ancestors(title), MAX_DESCENT) if title else ():
        box = neighbour(outer, "prev")
        if box and len(box.css("a[href]:not([href^='#'])")) >= MENU_LINKS and prose_size(box) <= LABEL:
            box.decompose(recursive=False)


def drop_surroundings(body: LexborNode) -> None:
    """Follows the child that holds most of the prose, and at each step drops those beside it that say nothing."""
    node = body
    total = prose = prose_size(body)
    main = max(body.css(MAIN)[:8], key=size, default=None)
    around_main = {outer.mem_id for outer in ancestors(main)} if main and prose_size(main) > 0.7 * total else set()
    paragraphs = body.css("p") or [body]
    likely = {outer.mem_id for outer in ancestors(paragraphs[len(paragraphs) // 2])}
    for _ in range(MAX_DESCENT):
        children = list(islice(filter(has_text, node.iter()), MAX_CHILDREN + 1))
        if not 0 < len(children) <= MAX_CHILDREN:
            return
        sizes = prose_sizes(children, prose - len(node.text(deep=False, skip_empty=True)), likely)
        place = sizes.index(prose := max(sizes))
        largest = children[place]
        for number, child in enumerate(children):
            if number != place and sizes[number] > max(LONG, 0.5 * prose) and repeats(child, largest):
                child.decompose(recursive=False)
                total -= sizes[number]
        outside_main = node.mem_id in around_main
        if not outside_main and (largest.tag in TEXT_TAGS or prose < 0.6 * total):
            return
        for number, child in enumerate(children):
            if number != place and not belongs(child, sizes[number], before=number < place, outside_main=outside_main):
                child.decompose(recursive=False)
        node = largest


def prose_sizes(siblings: list[LexborNode], together: int, likely: Container[int]) -> list[int]:
    """The one that is `likely` the longest gets the rest, so that a descent does not count its text at each level."""
    if len(siblings) == 1:
        return [together]
    longest = next((sibling for sibling in siblings if sibling.mem_id in likely), None) or max(siblings, key=size)
    sizes = [0 if sibling is longest else prose_size(sibling) for sibling in siblings]
    return [together - sum(sizes) if sibling is longest else own for sibling, own in zip(siblings, sizes, strict=True)]


def belongs(node: LexborNode, prose: int, *, before: bool, outside_main: bool) -> bool:
    """Whether an element beside the bulk of the text is part of it, as a title, an introduction or an annex is."""
    is_prose = prose > 0.5 * size(node)
    if outside_main:
        return is_prose and (bool(node.css_first("h1")) if before else is_annex(node))
    if node.tag in TEXT_TAGS:
        return is_prose or node.tag == "p" or is_clause(node)
    if node.tag == "aside" or has_paragraph(node) or (is_prose and node.css_first(f"{HEADINGS},p,table,li")):
        return True
    if node.tag == "section":
        return is_clause(node)
    is_line = is_prose and prose <= LABEL and next(node.iter(), None) is None  # such as a title that is no heading
    return is_line and (following := neighbour(node, "next")) is not None and has_paragraph(following)


def is_annex(node: LexborNode) -> bool:
    """Whether an element after `<main>` goes on with the text: it has sentences, and is no form or unmarked footer."""
    if ROLE in node.attributes or floats(node) or node.css_first(f"input,button,[{ROLE}]"):
        return False
    if node.tag in RUNNING_TEXT and node.tag != "p":
        return (following := neighbour(node, "next")) is not None and following.tag in ("p", "ul", "ol", "table")
    if node.tag in ("ul", "ol", "table") or node.css_first("th") or (opening_heading(node) and node.css_first("p,li")):
        return True
    return any(SENTENCE.fullmatch(words_of(block)) for block in node.css("p,li,dd") or [node])
