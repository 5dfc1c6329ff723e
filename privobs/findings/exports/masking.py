"""Taking e-mail addresses, phone numbers, folders and passwords out of what is published."""

import re
from collections.abc import Container
from typing import Any

EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}(?:@|%40| ?\\?[\[({](?:at|@)\\?[\])}] ?)"
    r"(?:[\w-]{1,63}(?:\.| ?\\?[\[({]dot\\?[\])}] ?)){1,8}(?!(?:png|jpe?g|gif|webp|svg|avif)\b)[^\W\d_]{2,24}",
    re.IGNORECASE,
)
# Cloudflare's obfuscation, which anyone can undo.
CLOAKED_EMAIL = re.compile(r"""(email-protection#|data-cfemail=["']?)[0-9a-f]{8,}""", re.IGNORECASE)
# A number counts if it is written as one is dialled (+49…, 0049…, 030…, (555)…), or has a label. Other digits are
# dates, laws, amounts and register numbers, which research needs.
PHONE = re.compile(
    r"(?P<label>\b(?:t[eé]l[eé]?(?:[fp]\w{1,12})?|phone|fax|mobile?|call|puh\w*|tlf|тел\w*|τηλ\w*|sími|ffôn)\b"
    r"[^\w\n(+]{1,8}(?:(?:us|on|at|no|nr|number)\b[^\w\n(+]{1,4}){0,2})?"
    r"(?(label)|(?<![\w/.,=#-])(?=\+\d|\((?:\+|0\d?)?\d{2,3}\)|0\d|(?:1[.-])?\d{3}([.-])\d{3}\2\d{4}\b))"
    r"(?P<number>[+(]{0,2}\d(?:[ \xa0\u202f./()–-]{0,3}\d){6,14})(?!\w)",
    re.IGNORECASE,
)
MAY_HOLD_EITHER = re.compile(r"[@%#=]|[\[({][aA][tT]|\d(?:\D{0,3}\d){6}")  # far quicker to rule out
DATE = re.compile(r"\d\d?([./-]) ?\d\d?\1 ?(?:19|20)\d\d\b")
FOLDERS = re.compile(r"(?<![^\s,=])(?:[A-Za-z]:|~|\.\.?)?[/\\](?:[^,/\\]*[/\\])*")
CREDENTIALS = re.compile(r"(?<=://)[^/@\s]*@")
KEPT_FIELDS = ("domain", "uuid", "visited_at")


def mask_text(text: str) -> str:
    if not MAY_HOLD_EITHER.search(text):
        return text
    if "\n" in text:  # neither spans lines, and most of a document's lines have none
        return "\n".join(map(mask_text, text.split("\n")))
    text = CLOAKED_EMAIL.sub(r"\1", EMAIL.sub("[e-mail]", text))
    return PHONE.sub(lambda hit: hit[0] if DATE.match(hit["number"]) else f"{hit['label'] or ''}[phone]", text)


def mask_value(value: Any) -> Any:
    match value:
        case str():
            return mask_text(value)
        case dict():
            return {mask_text(key): mask_value(inner) for key, inner in value.items()}
        case list():
            return [mask_value(inner) for inner in value]
    return value


def mask_item(item: dict[str, Any], kept: Container[str] = ()) -> dict[str, Any]:
    return {key: value if key in KEPT_FIELDS or key in kept else mask_value(value) for key, value in item.items()}


def public(value: Any) -> Any:
    """What the operator typed, without the folders of a path, which tend to name a user, or a URL's credentials."""
    if isinstance(value, dict):
        return {key: public(inner) for key, inner in value.items()}
    return CREDENTIALS.sub("", FOLDERS.sub("", value)) if isinstance(value, str) else value
