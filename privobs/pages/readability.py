"""The thesis's extractor: Mozilla's Readability.js, as readabilipy ships it.

Its script is run from here because readabilipy's own call has no time limit, and without Node.js it quietly uses
another algorithm.
"""

import json
import subprocess
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory

from selectolax.lexbor import LexborNode

from privobs.errors import PrivobsError
from privobs.pages.formats import UnreadableError
from privobs.pages.page import Page

TIMEOUT = 60  # seconds a page


def script_folder() -> Path:
    package = find_spec("readabilipy")
    if not package or not package.origin:
        raise PrivobsError("EXTRACTOR=readability needs an extra. In the checkout: pip install '.[readability]'.")
    return Path(package.origin).with_name("javascript")


def prepare() -> None:
    """Installs readabilipy's Node.js packages on first use, as readabilipy itself does."""
    folder = script_folder()
    if not which("node"):
        raise PrivobsError(
            "EXTRACTOR=readability needs Node.js. Install it (apt install nodejs npm), or unset EXTRACTOR."
        )
    if (folder / "node_modules/.package-lock.json").exists():
        return
    try:
        command = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=600)
    except (OSError, subprocess.SubprocessError) as error:
        raise PrivobsError(f"Readability.js could not be installed. Run `npm install` in {folder}.") from error


def article_of(page: Page) -> LexborNode:
    with TemporaryDirectory(prefix="privobs-") as folder:
        given, taken = Path(folder, "page.html"), Path(folder, "article.json")
        given.write_text(page.tree.html or "", "utf-8")
        try:
            command: list[str | Path] = ["node", script_folder() / "ExtractArticle.js", "-i", given, "-o", taken]
            subprocess.run(command, check=True, capture_output=True, timeout=TIMEOUT)
        except subprocess.SubprocessError as error:
            raise UnreadableError(
                f"Readability.js failed, or took over {TIMEOUT} s. Try the default extractor."
            ) from error
        article = json.loads(taken.read_bytes()) or {}
    return page.with_html(article.get("content") or "").readable
