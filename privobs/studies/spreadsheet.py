"""Values as CSV cells that no spreadsheet runs as a formula."""

import json
import re

# Where Excel's separator is a semicolon or a tab, it starts a new cell there, even within quotation marks.
FORMULA_START = re.compile(r"""(?:\A|(?<=[;\t\r\n]))(?=[^\S\t\r\n]*"*[=+\-@＝＋－＠])|\A(?=[\t\r])""")
NESTED = (list, tuple, dict)


def safe_cell(value: object) -> object:
    """Lists and objects become JSON, and text that could start a formula gets an apostrophe before it."""
    if not isinstance(value, str):
        return safe_cell(json.dumps(value, ensure_ascii=False)) if isinstance(value, NESTED) else value
    is_plain = value[:1].isalnum() and ";" not in value and value.isprintable()  # most are, and need no search
    return value if is_plain else FORMULA_START.sub("'", value)
