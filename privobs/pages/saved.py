"""Pages that were saved as files, or stored as evidence."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from w3lib.encoding import html_encoding

from privobs.errors import NotFoundError, PrivobsError
from privobs.pages.formats import UnreadableError
from privobs.pages.page import PDF_TYPE, Page

MAX_BYTES = 50_000_000
CONTROLS = re.compile("[\x00-\x08\x0e-\x1f]")
MEDIA_TYPES = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "text/html"),
    **dict.fromkeys((".md", ".markdown"), "text/markdown"),
    ".txt": "text/plain",
    ".pdf": PDF_TYPE,
}


def saved_files(paths: Iterable[Path]) -> Iterator[tuple[Path, Path]]:
    """Each file, with its path below the folder that was named. In a folder, only known endings count."""
    for path in paths:
        if not path.exists():
            raise NotFoundError(f"{path} does not exist. Name saved pages, or folders of them.")
        if not path.is_dir():
            yield path, Path(path.name)
            continue
        inside = [file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file()]
        pages = [file for file in inside if file.suffix.lower() in MEDIA_TYPES and not file.name.startswith(".")]
        if not pages:
            raise PrivobsError(f"{path} holds no file ending in {', '.join(MEDIA_TYPES)}.")
        yield from ((path / file, file) for file in pages)


def read_page(path: Path) -> Page:
    """A file with an unknown ending is read as HTML. The page has no address."""
    with path.open("rb") as file:
        body = file.read(MAX_BYTES + 1)
    if len(body) > MAX_BYTES:
        raise UnreadableError(f"The file is larger than the limit of {MAX_BYTES // 1_000_000} MB.")
    page = stored_page(body, MEDIA_TYPES.get(path.suffix.lower(), "text/html"))
    if not page.is_pdf and len(CONTROLS.findall(page.source, 0, 4000)) > 40:
        raise UnreadableError("The file is not HTML, text or PDF. Unpack it, or save it in one of those formats.")
    return page


def stored_form(page: Page) -> tuple[str, str]:
    """The file ending and the media type to keep `page.body` under, so that `stored_page` gives the page back."""
    if page.is_pdf:
        return ".pdf", PDF_TYPE
    return ".html" if page.is_html else ".txt", f"{page.media_type}; charset={page.encoding}"


def stored_page(body: bytes, content_type: str, url: str = "") -> Page:
    media_type = content_type.partition(";")[0].strip()
    if media_type == PDF_TYPE:
        return Page(url, body, media_type, None)
    return Page(url, body, media_type, html_encoding(content_type, body, url=url or None))
