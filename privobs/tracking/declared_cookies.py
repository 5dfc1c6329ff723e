"""What a site declares about a cookie, and which of the cookies seen a declaration is about."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any, Literal

from privobs.languages import words

Lifetime = float | Literal["session", "persistent"] | None
"""Seconds, or None where the wording is not understood."""

# Platforms write `_ga_#`, `_gat_UA-*`, `_hjSession_xxxxxx` or `_pk_id.<id>` for names that hold an id.
PLACEHOLDER = re.compile(r"[#*]+|[xX]{3,}|n{3,}(?:-n+)?|<[^<>]*>|\{[^{}]*\}")
BEFORE_DOMAIN = re.compile(r"^(?:https?://)?\.?(?:www\d?\.)?")
BETWEEN_DOMAINS = re.compile(r"<br\s*/?>|[,;\s]+", re.IGNORECASE)
AMOUNT = re.compile(r"(\d{1,3}(?:[,.\s]\d{3})+(?!\d)|\d{1,9}(?:[.,]\d{1,2})?)\s*(?:de )?([^\W\d_]+)")
MAX_TEXT_LENGTH = 200


class Purpose(StrEnum):
    NECESSARY = "necessary"
    FUNCTIONAL = "functional"
    ANALYTICS = "analytics"
    ADVERTISING = "advertising"
    SOCIAL = "social"
    UNCLASSIFIED = "unclassified"


@dataclass(frozen=True)
class DeclaredCookie:
    """`purpose` is None if its group's name is not understood. `is_cookie` is false for local storage and pixels."""

    name: str
    domain: str
    purpose: Purpose | None
    lifetime: Lifetime = None
    is_cookie: bool = True

    @property
    def pattern(self) -> str | None:
        """The name as a glob, if it has a placeholder and something besides."""
        parts = PLACEHOLDER.split(self.name)
        return "*".join(re.sub(r"([?[])", r"[\1]", part) for part in parts) if len(parts) > 1 and any(parts) else None


class Declarations:
    """All that one site declares."""

    def __init__(self, cookies: Iterable[DeclaredCookie]) -> None:
        self.cookies = list(dict.fromkeys(cookies))
        self._patterns = [(pattern, cookie) for cookie in self.cookies if (pattern := cookie.pattern)]
        self._by_name: dict[str, list[DeclaredCookie]] = {}
        for cookie in self.cookies:
            self._by_name.setdefault(cookie.name, []).append(cookie)
        self._matches: dict[tuple[str, str], list[DeclaredCookie]] = {}

    def about(self, name: str, domain: str) -> list[DeclaredCookie]:
        """Those whose domain is part of the cookie's. One that has the very name goes before one with a placeholder."""
        if (name, domain) not in self._matches:
            labels = f".{plain_domain(domain)}."
            by_pattern = [cookie for pattern, cookie in self._patterns if fnmatchcase(name, pattern)]
            exact, loose = (
                [cookie for cookie in named if not cookie.domain or f".{cookie.domain}." in labels]
                for named in (self._by_name.get(name, []), by_pattern)
            )
            self._matches[name, domain] = exact or loose
        return self._matches[name, domain]


def plain_domain(domain: str) -> str:
    """Without a scheme, a leading dot, `www.` and a path."""
    return BEFORE_DOMAIN.sub("", domain.strip().lower()).partition("/")[0]


def declare(
    name: str, domains: str, purpose: Purpose | None, lifetime: Lifetime, is_cookie: bool = True
) -> list[DeclaredCookie]:
    """One declaration for each domain of a row."""
    name = name.strip()[:MAX_TEXT_LENGTH]
    listed = [plain_domain(domain)[:MAX_TEXT_LENGTH] for domain in BETWEEN_DOMAINS.split(domains) if domain]
    return [DeclaredCookie(name, domain, purpose, lifetime, is_cookie) for domain in listed or [""] if name]


def purposes_named(group: str) -> list[Purpose]:
    """The purposes that a group's name speaks of, strongest first. "Non-essential" does not speak of necessity."""
    named = set()
    for before, word in pairwise(["", *words(group[:MAX_TEXT_LENGTH])]):
        if _look_up("negated", before) != "words":
            named.add(_look_up("purposes", word))
        elif _look_up("negated", word) == "classified":
            return [Purpose.UNCLASSIFIED]
    return [Purpose(name) for name in _wording()["purposes"] if name in named]


def parse_lifetime(text: str) -> Lifetime:
    """Reads `Session`, `Persistent`, `3 Monate` and `1 year 1 month 4 days`. A month has 30 days, and a year 365."""
    text = text[:MAX_TEXT_LENGTH]
    amounts = [(number, _look_up("units", "".join(words(unit)))) for number, unit in AMOUNT.findall(text)]
    if amounts:
        understood = all(unit for _, unit in amounts)
        return sum(_number(number) * int(unit) for number, unit in amounts if unit) if understood else None
    kinds = {_look_up("lifetimes", word) for word in words(text)}
    return "session" if "session" in kinds else "persistent" if "persistent" in kinds else None


def _number(text: str) -> float:
    return float(re.sub(r"[,.\s](?=\d{3})", "", text).replace(",", "."))


def _look_up(table: str, word: str) -> str | None:
    entries = _entries(table)
    keys = (word, *(f"{word[:length]}*" for length in range(len(word), 0, -1)))
    return next(filter(None, map(entries.get, keys)), None)


@cache
def _entries(table: str) -> dict[str, str]:
    return {
        "".join(words(entry)) + "*" * entry.endswith("*"): meaning
        for meaning, entries in _wording()[table].items()
        for entry in entries.split()
    }


@cache
def _wording() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("declared_cookies.toml").read_text("utf-8"))
