"""HTML renditions of PDF, plain text and Markdown, so that one extractor reads every format."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from privobs.errors import PrivobsError

MAX_PDF_PAGES = 300
MAX_PDF_CHARACTERS = 2_000_000
MAX_HEADING = 80

BULLET = re.compile(r"[•◦▪■●‣·*–\-\uf0a7\uf0b7]\s+")
NUMBER = re.compile(r"(?:§ ?\d+|\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|\(\w{1,3}\)|[a-z]\)|[IVX]+\.)\s")
SENTENCE_ENDS = (".", ":", ";", "!", "?")
PDF_HYPHEN = "\ufffe"  # PDFium's mark where it joined a word that was split over two lines


class UnreadableError(PrivobsError):
    """The file is broken, locked or past a limit, so nothing can be said about what it holds."""


def html_of_markdown(source: str) -> str:
    from markdown_it import MarkdownIt

    return str(MarkdownIt("commonmark").enable("table").render(source))


def html_of_text(source: str) -> str:
    return "".join(map(html_of_paragraph, paragraphs(source.splitlines())))


def html_of_pdf(body: bytes) -> str:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(body) as pdf:
            if len(pdf) > MAX_PDF_PAGES:
                raise UnreadableError(f"The PDF has {len(pdf):,} pages, and the limit is {MAX_PDF_PAGES}.")
            text = "\n".join(within_limit(page.get_textpage().get_text_range() for page in pdf))
    except pypdfium2.PdfiumError as error:
        raise UnreadableError(f"The PDF is damaged or needs a password: {error}") from error
    if not text.strip():
        raise UnreadableError("The PDF has no text. If it is a scan, put it through OCR first.")
    return html_of_text(text.replace(PDF_HYPHEN, ""))


def within_limit(texts: Iterable[str]) -> Iterator[str]:
    characters = 0
    for text in texts:
        characters += len(text)
        if characters > MAX_PDF_CHARACTERS:
            raise UnreadableError(f"The PDF has more than the limit of {MAX_PDF_CHARACTERS:,} characters.")
        yield text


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
