"""HTML renditions of Markdown and of plain text, such as a PDF's, so that one extractor reads every format."""

import re
from collections.abc import Iterator
from html import escape

from privobs.errors import PrivobsError

MAX_CHARACTERS = 2_000_000
MAX_HEADING = 80

BULLET = re.compile(r"[•◦▪■●‣·*–\-\uf0a7\uf0b7]\s+")
NUMBER = re.compile(r"(?:§ ?\d+|\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|\(\w{1,3}\)|[a-z]\)|[IVX]+\.)\s")
SENTENCE_ENDS = (".", ":", ";", "!", "?")
FRONT_MATTER = re.compile(r"\A---\r?\n\w+:.*?\n---\r?\n", re.DOTALL)


class UnreadableError(PrivobsError):
    """The file is broken, locked or past a limit, so nothing can be said about what it holds."""


def html_of_markdown(source: str) -> str:
    from markdown_it import MarkdownIt

    return str(MarkdownIt("commonmark").enable("table").render(FRONT_MATTER.sub("", within_limit(source))))


def html_of_text(source: str) -> str:
    return "".join(map(html_of_paragraph, paragraphs(within_limit(source).splitlines())))


def within_limit(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise UnreadableError(f"The text is longer than the limit of {MAX_CHARACTERS:,} characters.")
    return text


def paragraphs(lines: list[str]) -> Iterator[str]:
    """Joins wrapped lines: a line runs on if it comes near the margin and the next one starts no list item."""
    lines = [line.strip() for line in lines]
    lengths = sorted(len(line) for line in lines if line) or [0]
    margin = max(40, 0.75 * lengths[len(lengths) * 3 // 4])
    paragraph: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if not line:
            continue
        paragraph.append(line)
        runs_on = following[:1].islower() or (len(line) >= margin and not line.endswith(SENTENCE_ENDS))
        if not (following and runs_on) or BULLET.match(following) or NUMBER.match(following):
            yield " ".join(paragraph)
            paragraph = []


def html_of_paragraph(text: str) -> str:
    if bullet := BULLET.match(text):
        return f"<li>{escape(text[bullet.end() :])}</li>"
    is_title = text.isupper() or (NUMBER.match(text) and not text[0].islower())
    if is_title and len(text) <= MAX_HEADING and not text.endswith((*SENTENCE_ENDS, ",")):
        return f"<h2>{escape(text)}</h2>"
    return f"<p>{escape(text)}</p>"
