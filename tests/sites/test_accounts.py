import pytest

from privobs.errors import PrivobsError
from privobs.sites.accounts import Account, read_accounts

HEADER = "Domain;Username;Password;Login URL\n"


def test_accounts_are_read_from_a_table_as_a_spreadsheet_saves_it(tmp_path):
    (path := tmp_path / "accounts.csv").write_text(f'{HEADER}https://www.Shop.test/;ann;"s3;cret";\n', "utf-8-sig")
    accounts = read_accounts(path)
    assert accounts == {"shop.test": Account("www.shop.test", "ann", "s3;cret")}
    assert "s3;cret" not in repr(accounts)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("s3cret!;ann;shop.test;", "line 2, has no valid domain"),
        ("shop.test;s3cret!;;", "line 2, has no password"),
        ("shop.test;ann;s3cret!;http://shop.test/login", "not an https:// address of that site"),
        ("shop.test;ann;s3cret!;https://other.test/login", "not an https:// address of that site"),
        ("shop.test;ann;s3cret!;\nwww.shop.test;bob;s3cret!;", "line 3, has a second account"),
    ],
)
def test_a_bad_row_is_named_by_its_line_and_never_quoted(tmp_path, rows, message):
    (path := tmp_path / "accounts.csv").write_text(f"{HEADER}{rows}\n")
    with pytest.raises(PrivobsError, match=message) as raised:
        read_accounts(path)
    assert "s3cret" not in str(raised.value)


def test_a_password_in_an_older_encoding_is_never_tried_garbled(tmp_path):
    (path := tmp_path / "accounts.csv").write_text("domain,username,password\na.test,ann,sécret\n", "cp1252")
    with pytest.raises(PrivobsError, match="line 2, has letters that are not UTF-8"):
        read_accounts(path)
