"""Values as CSV cells that no spreadsheet runs as a formula."""

import json
import re

# Where Excel's separator is a semicolon or a tab, it starts a new cell there, even within quotation marks.
FORMULA_START = re.compile(r"""(?:\A|(?<=[;\t\r\n]))(?=[^\S\t\r\n]*"*[=+\-@＝＋－＠])|\A(?=[\t\r])""")


def safe_cell(value: object) -> object:
    """Lists and objects become JSON, and text that could start a formula gets an apostrophe before it."""
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value, ensure_ascii=False)
    return FORMULA_START.sub("'", value) if isinstance(value, str) else value
