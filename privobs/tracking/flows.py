"""A flow: an identifier of the visitor that reached a tracker. A visit's flows are kept as evidence."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields

FLOWS = "flows.json"
MAX_URL_LENGTH = 300


@dataclass(frozen=True, slots=True)
class Flow:
    """One for each run, kept value and tracker, with the first request that shows it."""

    run: str
    time: float  # seconds since 1970
    kept_in: str  # cookie, local_storage, session_storage, indexed_db, fingerprint or unknown
    name: str  # the cookie's or entry's; else the parameter that carried it
    owner: str | None  # the cookie's domain, or the host whose storage it is
    lifetime: float | None  # in seconds; None for a session cookie, and where there is no end
    set_by: str | None  # the script, or the request whose answer set it
    value: str  # the part that was sent, in lower case and without hyphens
    place: str  # url, body, header, cookie or websocket
    encoding: str  # in the order applied, joined by +
    tracker: str  # the host
    company: str | None
    basis: str  # what makes it a tracker: list, cname or protocol
    purpose: str  # the cookie's ICC category, or else the tracker's
    url: str
    page_url: str
    confirmed: bool  # False while nothing shows that another visitor gets another value; it then accuses nobody


def dump_flows(flows: Iterable[Flow]) -> str:
    names = [field.name for field in fields(Flow)]
    return json.dumps([{name: getattr(flow, name) for name in names} for flow in flows])


def load_flows(data: bytes) -> list[Flow]:
    return [Flow(**entry) for entry in json.loads(data)]
