"""The operator's own accounts on sites. No message here quotes a cell, which could be a password out of place."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from privobs.errors import PrivobsError
from privobs.net.names import InvalidDomainError, clean_domain, same_site
from privobs.sites.tables import read_records

COLUMNS = ("domain", "username", "password")


@dataclass(frozen=True)
class Account:
    """`logged_in_text` is something that the site shows only to a user who is logged in."""

    domain: str
    username: str = field(repr=False)
    password: str = field(repr=False)
    login_url: str = field(default="", repr=False)
    logged_in_text: str = field(default="", repr=False)

    def may_be_typed_at(self, url: str) -> bool:
        try:
            parts = urlsplit(url)
        except ValueError:
            return False
        return parts.scheme == "https" and same_site(parts.hostname or "", self.domain)


def read_accounts(path: Path) -> dict[str, Account]:
    """By `account_key`."""
    accounts: dict[str, Account] = {}
    for line, cells in read_records(path, COLUMNS):
        where = f"{path}, line {line},"
        if missing := [column for column in COLUMNS if not cells[column]]:
            raise PrivobsError(f"{where} has no {missing[0]}.")
        if any("\ufffd" in cells.get(column, "") for column in (*COLUMNS, "login_url", "logged_in_text")):
            raise PrivobsError(f"{where} has letters that are not UTF-8. Save the file as CSV (UTF-8) or xlsx.")
        try:
            domain = clean_domain(cells["domain"])
        except InvalidDomainError:
            raise PrivobsError(f"{where} has no valid domain in its domain column.") from None
        text = " ".join(cells.get("logged_in_text", "").split())
        account = Account(domain, cells["username"], cells["password"], cells.get("login_url", ""), text)
        if account.login_url and not account.may_be_typed_at(account.login_url):
            raise PrivobsError(f"{where} has a login_url that is not an https:// address of that site.")
        if accounts.setdefault(account_key(domain), account) != account:
            raise PrivobsError(f"{where} has a second account for its site. Keep one.")
    return accounts


def account_key(domain: str) -> str:
    return domain.removeprefix("www.")
