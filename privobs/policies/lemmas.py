"""Inflected forms and stop words. The libraries load on first need, and nothing is downloaded."""

import sys
from collections.abc import Callable
from functools import cache

from privobs.languages import words

# lemmagen3 also has models for mk, pl and ru, but they are licensed for non-commercial use only.
_LEMMATISED = frozenset({"bg", "cs", "de", "en", "es", "et", "fr", "hr", "hu", "it", "ro", "sk", "sl", "sr", "uk"})
_STEMMED = {
    "da": "danish",
    "fi": "finnish",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ru": "russian",
    "sv": "swedish",
}
_LONGEST_ENDING = 2
_LONGEST_STOP_WORD = 3


def is_form_of(word: str, term: str, lang: str) -> bool:
    """Whether a word, in lower case and with its accents, is an inflection of a normalised keyword term.

    Lemmas match one way: "policies" is a form of "policy", but "term" is no form of "terms".
    """
    if lang in _LEMMATISED:
        return words(_lemmatiser(lang)(word)) == [term]
    if lang in _STEMMED:
        plain = "".join(words(word))
        return plain.startswith(term[:-_LONGEST_ENDING]) and _stemmer(lang)(plain) in (term, _stemmer(lang)(term))
    return False


@cache
def stop_words(lang: str) -> frozenset[str]:
    """Only the short ones: the lists also hold words that do say something, such as "information" and "home"."""
    from stopwordsiso import stopwords

    return frozenset(words(" ".join(word for word in stopwords(lang) if len(word) <= _LONGEST_STOP_WORD)))


@cache
def _lemmatiser(lang: str) -> Callable[[str], str]:
    from lemmagen3 import Lemmatizer

    lemmatise: Callable[[str], str] = Lemmatizer(lang).lemmatize
    return lemmatise


@cache
def _stemmer(lang: str) -> Callable[[str], str]:
    """nltk imports SciPy and scikit-learn if it can, which takes seconds, so they are hidden while it loads."""
    hidden = [name for name in ("scipy", "sklearn") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        from nltk.stem.snowball import SnowballStemmer
    finally:
        for name in hidden:
            del sys.modules[name]
    stem: Callable[[str], str] = SnowballStemmer(_STEMMED[lang]).stem
    return stem
