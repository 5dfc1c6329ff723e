"""What a consent button does, judged from its text in any supported language."""

from collections import defaultdict
from functools import cache, lru_cache
from typing import Literal

from privobs.languages import LANGUAGES, Keywords, Match, vocabulary, words

Role = Literal["accept", "reject", "settings", "save", "close", "pay"]

_LONGEST_TEXT = 100
_LONGEST_FILLER = 3
_NEGATION_REACH = 3


def button_role(text: str, lang: str | None = None) -> Role | None:
    """The role of a button with this text, or None if it has none or the text is unclear.

    The text is read in the language that explains most of it: "no" negates in Spanish, but not in Portuguese.
    `lang`, the page's language, only settles ties.
    """
    if len(text) > _LONGEST_TEXT:
        return None
    if text.strip() in ("×", "✕", "✖", "╳"):
        return "close"
    roles = _best_readings(tuple(words(text)))
    if lang in roles and roles[lang]:
        return roles[lang]
    found = set(roles.values()) - {None}
    return found.pop() if len(found) == 1 else None


@lru_cache(maxsize=4096)
def _best_readings(plain: tuple[str, ...]) -> dict[str, Role | None]:
    keywords = _keywords()
    by_language = defaultdict(list)
    for match in keywords.matches([keywords.terms_of(word) for word in plain]):
        by_language[match.keyword.lang].append(match)
    readings = {lang: _Reading(plain, matches) for lang, matches in by_language.items()}
    most = max((reading.explained for reading in readings.values()), default=0)
    return {lang: reading.role() for lang, reading in readings.items() if reading.explained == most}


@cache
def _keywords() -> Keywords:
    known = vocabulary(*LANGUAGES)
    return Keywords(known.buttons.keywords + known.necessary.keywords + known.banner.keywords)


class _Reading:
    """A text as one language understands it. Longer keywords take their words first."""

    def __init__(self, plain: tuple[str, ...], matches: list[Match]) -> None:
        self._last = len(plain) - 1
        self._places: dict[str, list[int]] = {}
        taken: dict[int, tuple[int, ...]] = {}
        for keyword, places in sorted(matches, key=lambda match: (match.keyword.label == "banner", -len(match.places))):
            if all(taken.get(place, places) == places for place in places):
                taken.update(dict.fromkeys(places, places))
                self._places.setdefault(keyword.label, []).append(places[0])
        self.explained = len(taken)
        self._unknown = sum(len(word) > _LONGEST_FILLER for place, word in enumerate(plain) if place not in taken)

    def role(self) -> Role | None:
        """Refusals and save buttons often hold an accept word, so they are tested first, and more strictly."""
        has = self._has
        if self._unknown > 3:
            return None
        if has("pay") and not self._negated("pay") and not self._comes_first("accept", "pay"):
            return "pay"
        if has("reject"):
            if self._negated("reject") or (has("accept") and not has("necessary")):
                return None
            return "settings" if self._comes_first("settings", "reject") else "reject"
        if has("necessary") and not self._negated("necessary"):
            return self._role_with_necessary()
        if self._negated("accept"):
            return "settings" if has("settings") else "reject"
        if has("accept", "save"):
            return self._accept_or_save()
        if self._unknown > 1:
            return None
        if has("settings"):
            return "settings"
        if self._negated("assent", "banner"):
            return None if self._unknown or has("necessary") else "reject"
        if has("assent"):
            return "accept"
        return "close" if has("close") else None

    def _role_with_necessary(self) -> Role | None:
        """Bare "Necessary cookies" is a heading, and "Accept necessary and statistics" is no refusal."""
        if self._has("everything"):
            return "accept" if self._has("accept") and not self._has("only") else None
        if self._has("only"):
            return "reject" if self._unknown <= 1 else None
        return "reject" if self._has("accept", "assent", "save", "close") and not self._unknown else None

    def _accept_or_save(self) -> Role | None:
        if self._has("everything"):
            return "accept"
        if self._has("selection") or not self._has("accept") or self._comes_first("save", "accept"):
            return "save" if self._unknown <= 1 else None
        return "accept"

    def _has(self, *labels: str) -> bool:
        return any(label in self._places for label in labels)

    def _comes_first(self, label: str, other: str) -> bool:
        return self._has(label) and min(self._places[label]) < min(self._places[other])

    def _negated(self, *labels: str) -> bool:
        """A negation comes shortly before its word, or ends the text, as in "Ich akzeptiere nicht"."""
        return any(
            0 < place - negation <= _NEGATION_REACH or place < negation == self._last
            for negation in self._places.get("negation", ())
            for label in labels
            for place in self._places.get(label, ())
        )
