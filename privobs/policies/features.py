"""What the classifier sees of a document: hashed runs of letters, in one alphabet for all languages.

Accents are dropped and Greek and Cyrillic are transliterated, so that related languages share their evidence:
"политика приватности", "politika privatnosti" and "política de privacidad" have many runs in common.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from privobs.pages.language import text_language
from privobs.pages.page import Page

HASH_BITS = 19
RUN = 5  # letters
OPENING, SAMPLES, SAMPLE = 3000, 10, 500  # characters read: the opening, and slices spread over the rest
SPACE = ord(" ")
LETTERS = {
    "абвгдђѓеєжзѕиіїйјклљмнњопрстћќуфхцчџшщъыэюяґ": "abvgddgeezzziiijjkllmnnoprstckufhccdssaieuag",
    "αβγδεζηθικλμνξοπρσςτυφχψω": "avgdezitiklmnxoprsstifhpo",
    "ßæøœðþđłħıywq": "saoodtdlhiivk",
}
SAME_AS = {letter: same for row in LETTERS.items() for letter, same in zip(*row, strict=True)}


@dataclass(frozen=True)
class Features:
    """A sparse vector of runs, and a few measures of the document's shape."""

    columns: NDArray[np.int32]
    values: NDArray[np.float32]
    shape: NDArray[np.float32]
    lang: str | None


@cache
def alphabet() -> NDArray[np.uint8]:
    """For each code point up to the end of Cyrillic, a Latin letter or a space."""
    bare = (unicodedata.normalize("NFD", chr(point).lower())[0] for point in range(0x500))
    latin = (SAME_AS.get(letter, letter) for letter in bare)
    return np.array([ord(letter) if "a" <= letter <= "z" else SPACE for letter in latin] + [SPACE], np.uint8)


def letters_of(text: str) -> NDArray[np.uint8]:
    text = unicodedata.normalize("NFC", f" {text} ".replace("\xad", ""))
    letters = alphabet().take(np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32), mode="clip")
    return letters[np.append(True, (letters[1:] != SPACE) | (letters[:-1] != SPACE))]


def hashed_runs(letters: NDArray[np.uint8], field: int) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """The column of each distinct run and how often it occurs. Each field has columns of its own."""
    count = max(0, len(letters) - RUN + 1)
    runs = np.full(count, field, np.uint32)
    for offset in range(RUN):
        runs = runs << 5 | letters[offset : offset + count] & 31
    columns = runs * np.uint32(2654435761) >> 32 - HASH_BITS
    return np.unique(columns.astype(np.int32), return_counts=True)


def excerpt(text: str) -> str:
    if len(text) <= OPENING + SAMPLES * SAMPLE:
        return text
    step = (len(text) - OPENING) // SAMPLES
    return " ".join([text[:OPENING], *(text[start : start + SAMPLE] for start in range(OPENING, len(text), step))])


def features(page: Page) -> Features:
    content = page.content
    return features_of(content.text, content.headings, page.title, content.link_share)


def features_of(text: str, headings: list[str], title: str, link_share: float) -> Features:
    name = f"{title[:120]} {headings[0][:120] if headings else ''} {text[:80]}"
    fields = [(excerpt(text), 1.0), (name, 0.45), (" ".join(headings)[:1500], 0.3)]
    columns, values, sizes = [], [], []
    for field, (words, weight) in enumerate(fields):
        letters = letters_of(words)
        found, counts = hashed_runs(letters, field)
        damped = 1 + np.log(counts, dtype=np.float32)
        columns.append(found)
        values.append(damped * np.float32(weight / max(5.0, float(np.sqrt(damped @ damped)))))
        sizes.append(len(letters))
    shape = [np.log1p(sizes[0]) - 8, link_share]
    return Features(
        np.concatenate(columns), np.concatenate(values), np.array(shape, np.float32), text_language(excerpt(text))
    )
