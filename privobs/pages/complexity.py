"""Spots HTML that would stall the parser, without parsing it.

The HTML parsing algorithm looks through every open element at each tag, and through a tag's attributes at each new
one. So 30,000 nested elements take seconds, and a million take an hour.
"""

import re
from collections import Counter

import numpy as np

MAX_WORK = 30_000_000  # steps through open elements; about a tenth of a second
MAX_TAGS = 250_000
MAX_ATTRIBUTES = 500
BYTES_A_STEP = 100
STEPS_A_COPY = 20  # the parser copies each unclosed formatting element into every later paragraph
LONG = 3000  # bytes from one tag to the next, below which attributes cannot matter

FORMATTING = frozenset(b"b big code em font i nobr s small strike strong tt u".split())
NEVER_NESTED = frozenset(
    b"a area base body br circle col dd dt embed head hr html img input li line link meta option p param path polygon "
    b"rect source td th tr track use wbr".split()
)
INLINE = FORMATTING | {b"span", b"label", b"sub", b"sup"}
ENDS_INLINE = frozenset({b"dd", b"dt", b"li", b"p", b"td", b"th", b"tr"})

SKIPPED = rb"!--.*?(?:-->|\Z)|(?i:script\b.*?(?:</script|\Z)|style\b.*?(?:</style|\Z))"
ATTRIBUTE = rb"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
TAG = re.compile(
    rb"<(?:%s|(/?)([a-zA-Z][^\s/>]*+)(?:%s){0,%d}+[\s/]*+(>|\Z)?)" % (SKIPPED, ATTRIBUTE, MAX_ATTRIBUTES), re.DOTALL
)
LONG_TAG = re.compile(rb"<[a-zA-Z][^\s/>]*+(?:%s){%d}" % (ATTRIBUTE, MAX_ATTRIBUTES))
OPENS_FORMATTING = np.zeros((256, 256), bool)  # by the two characters after "<"
OPENS_FORMATTING[[name[0] for name in FORMATTING], [(name + b" ")[1] for name in FORMATTING]] = True


def is_too_complex(html: bytes) -> bool:
    """Ordinary pages are cleared by counting, and only suspects are read tag by tag."""
    codes = np.frombuffer(html, np.uint8)
    starts = np.flatnonzero(codes[:-2] == ord("<"))
    if len(starts) > MAX_TAGS:
        return True
    first, second = codes[starts + 1], codes[starts + 2]
    closes = first == ord("/")
    lengths = np.diff(starts, append=len(html))
    steps = 1 + lengths // BYTES_A_STEP
    if_end_tags_count = np.cumsum(1 - 2 * closes).clip(0) @ steps
    if_none_does = (
        np.cumsum(~closes) @ steps + OPENS_FORMATTING[first | 32, second | 32].sum() * len(starts) * STEPS_A_COPY
    )
    has_long_tag = any(
        LONG_TAG.match(html, start, start + length)
        for start, length in zip(starts[lengths > LONG], lengths[lengths > LONG], strict=True)
    )
    return bool(if_end_tags_count > MAX_WORK or if_none_does > 5 * MAX_WORK or has_long_tag) and _takes_too_long(html)


def _takes_too_long(html: bytes) -> bool:
    """Follows the parser's stack of open elements roughly. Text counts too, as readers pass over it once a level."""
    stack: list[bytes] = []
    unclosed: Counter[bytes] = Counter()
    styles: set[bytes] = set()
    work = copies = position = 0
    for tag in TAG.finditer(html):
        closing, name, end = tag.groups()
        work += len(stack) * (1 + (tag.start() - position) // BYTES_A_STEP) + copies * STEPS_A_COPY
        position = tag.end()
        if work > MAX_WORK or (name and end is None):
            return True
        name = (name or b"").lower()
        while name in ENDS_INLINE and stack and stack[-1] in INLINE:
            stack.pop()
        if name == b"td":
            unclosed.clear()
            copies = 0
        if not name or name in NEVER_NESTED:
            continue
        if not closing:
            stack.append(name)
            if name in FORMATTING and tag[0] not in styles:
                styles.add(tag[0])
                unclosed[name] += 1
                copies += 1
            continue
        if name in FORMATTING and unclosed[name]:
            unclosed[name] -= 1
            copies -= 1
        if stack and stack[-1] == name:
            stack.pop()
        elif name not in INLINE and name in stack:
            while stack.pop() != name:
                pass
    return work + len(stack) * (len(html) - position) // BYTES_A_STEP > MAX_WORK
