import gzip
import io
import zipfile

import pytest
from openpyxl import Workbook

from privobs.errors import PrivobsError
from privobs.sites.tables import Record, read_records


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def records(folder, content):
    (folder / "sheet").write_bytes(content)
    return list(read_records(folder / "sheet", ["domain"]))


def test_records_are_keyed_by_heading_whatever_its_spelling(tmp_path):
    content = 'Checked in May\n\nDomain;Policy URL;Note\na.com;/p;"one; two\nthree"\n# no\nb.org\n'
    assert records(tmp_path, content.encode("utf-8-sig")) == [
        Record(4, {"domain": "a.com", "policy_url": "/p", "note": "one; two\nthree"}),
        Record(7, {"domain": "b.org", "policy_url": "", "note": ""}),
    ]


def test_a_note_beside_a_sheets_table_is_passed_over(tmp_path):
    book, saved = Workbook(), io.BytesIO()
    book.active["A1"], book.active["A2"], book.active["F2"] = "domain", "a.com", "ask again"
    book.save(saved)
    assert records(tmp_path, saved.getvalue()) == [Record(2, {"domain": "a.com"})]


FAULTS = {
    "needs a header row": b"site\na.com\n",
    "two columns named domain": b"domain,Domain\na.com,b.org\n",
    "line 2, has more cells": b"domain,note\na.com,one,two\n",
    "line 3, has a cell that does not end": b'domain\na.com\n"b.org\nc.net\n',
    "cut short": gzip.compress(b"domain\na.com\n")[:-9],
    "damaged": zipped("a.csv", "domain\na.com\n")[:-30],
    "download it again": zipped("a.csv", "domain\na.com\n")[:-6] + b"\xff\xff\0\0\0\0",
    "not in a format": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "holds no CSV": zipped("inner.zip", "x"),
    "not a readable workbook": zipped("xl/workbook.xml", "x"),
    "a line of more than": b"x" * 1_100_000,
    "holds more than": gzip.compress(b"\n" * 6_000_000),
    "Split or unpack": zipped("a.csv", b"\n" * 6_000_000),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_file_that_cannot_be_read_says_why(tmp_path, message):
    with pytest.raises(PrivobsError, match=message):
        records(tmp_path, FAULTS[message])
