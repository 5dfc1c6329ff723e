"""English copies of documents, from a LibreTranslate server."""

import re
from collections.abc import Iterator
from textwrap import wrap

import requests

from privobs.errors import PrivobsError
from privobs.pages.markdown import plain_markdown

TIMEOUT = 120  # seconds a request
MAX_BATCH = 2000  # characters a request; public servers allow no more
MAX_CHARACTERS = 500_000
SERVER_CODES = {"no": "nb"}

# What is not sent: the marks that open a line, links' targets, cell borders, and emphasis.
LAYOUT = re.compile(r"(^[ >]*(?:(?:#+|\*|\d+\\?\.) +)*|(?<!\\)\[|\]\([^()\s]*\)|(?<!\\)\||\n)", re.MULTILINE)
EMPHASIS_OR_ESCAPE = re.compile(r"\\(.)|\*+")


class TranslationError(PrivobsError):
    pass


class Translator:
    def __init__(self, url: str, api_key: str | None = None) -> None:
        if not re.match(r"https?://[^\s/\[\]]|https?://\[[\da-f:]+\]", url):
            raise PrivobsError("LIBRETRANSLATE_URL must be an address such as http://localhost:5000.")
        self.endpoint = url.rstrip("/").removesuffix("/translate") + "/translate"
        self.key = {"api_key": api_key} if api_key else {}

    def english(self, markdown: str, lang: str | None) -> str:
        """Blocks until done. Only the words travel, since the engine would garble links and tables."""
        if len(markdown) > MAX_CHARACTERS:
            raise TranslationError(f"The document is longer than the limit of {MAX_CHARACTERS:,} characters.")
        pieces = LAYOUT.split(markdown)
        texts = {
            place: wrap(EMPHASIS_OR_ESCAPE.sub(r"\1", pieces[place]).strip(), MAX_BATCH)
            for place in range(0, len(pieces), 2)
            if any(map(str.isalpha, pieces[place]))
        }
        english: dict[str, str] = {}
        for batch in batches(list(dict.fromkeys(text for parts in texts.values() for text in parts))):
            english.update(zip(batch, self.ask(batch, lang), strict=True))
        for place, parts in texts.items():
            words = plain_markdown(" ".join(english[text] for text in parts))
            pieces[place] = pieces[place].replace(pieces[place].strip(), words)
        return "".join(pieces)

    def ask(self, texts: list[str], lang: str | None) -> list[str]:
        source = SERVER_CODES.get(lang, lang) if lang else "auto"
        question = {"q": texts, "source": source, "target": "en", "format": "text", **self.key}
        try:
            response = requests.post(self.endpoint, json=question, timeout=TIMEOUT)
            answer = response.json()
        except requests.RequestException as error:
            raise TranslationError(f"LibreTranslate gave no usable answer ({type(error).__name__}).") from error
        match answer:
            case {"translatedText": list(english)} if len(english) == len(texts):
                return [str(text) for text in english]
            case {"error": reason}:
                raise TranslationError(f"LibreTranslate refused: {str(reason)[:200]}.")
        raise TranslationError(f"LibreTranslate gave no usable answer (HTTP {response.status_code}).")


def batches(texts: list[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for text in texts:
        if sum(map(len, batch)) + len(text) > MAX_BATCH:
            yield batch
            batch = []
        batch.append(text)
    if batch:
        yield batch
