import base64
import gzip
import hashlib
import random
import re
import zlib
from itertools import product
from urllib.parse import quote

import base58
import mmh3
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lzstring import LZString

from privobs.observations.records import Observations, Phase, Request, SocketMessage
from privobs.sites.entries import Site
from privobs.studies.leakyforms import LEAKYFORMS, Typing, judge
from privobs.studies.result import Result
from privobs.tracking.decoding import SUBSTITUTED, SUBSTITUTES, Unpacker, read_lz_string
from privobs.tracking.leaks import Needles, find_leaks, same_party
from privobs.tracking.lists import TrackerLists

EMAIL = "qvorn.tazpeik@example.com"


def search(**recorded):
    return find_leaks([Phase("typing", **recorded)], {"email": EMAIL}, ["shop.test"])


@pytest.mark.parametrize(
    ("place", "sent"),
    [
        ("url", Request(f"https://t.test/?e={EMAIL}")),
        ("body", Request("https://t.test/", body=EMAIL.encode())),
        ("cookie", Request("https://t.test/", headers={"cookie": f"a=1; e={EMAIL}"})),
        ("referrer", Request("https://t.test/", headers={"referer": f"https://shop.test/?e={EMAIL}"})),
        ("header", Request("https://t.test/", headers={"x-user": EMAIL})),
        ("set-cookie", Request("https://t.test/", set_cookies=[f"e={EMAIL}"])),
    ],
)
def test_each_part_of_a_request_is_searched(place, sent):
    assert [(leak.place, leak.request.host) for leak in search(requests=[sent]).leaks] == [(place, "t.test")]


def test_websocket_messages_are_searched():
    [leak] = search(socket_messages=[SocketMessage("wss://t.test/live", EMAIL.encode(), 0)]).leaks
    assert (leak.place, leak.request.host) == ("websocket", "t.test")


def test_what_stays_with_the_site_or_in_the_browser_is_no_leak():
    requests = [
        Request(f"https://api.shop.test/?e={EMAIL}"),
        Request(f"https://t.test/#{EMAIL}"),
        Request(f"https://t.test/?e={EMAIL}", error="net::ERR_BLOCKED_BY_CLIENT"),
    ]
    assert search(requests=requests) == ([], True)


@pytest.mark.parametrize(("other_numbers", "leaks", "complete"), [(20, 1, True), (5000, 0, False)])
def test_a_short_hash_is_no_leak_among_enough_numbers_to_match_by_chance(other_numbers, leaks, complete):
    numbers = [mmh3.hash(EMAIL, signed=False), *range(10**9, 10**9 + other_numbers)]
    found = search(requests=[Request("https://t.test/", body=str(numbers).encode())])
    assert (len(found.leaks), found.complete) == (leaks, complete)


def test_a_recording_with_gaps_proves_nothing():
    assert not search(truncated=True).complete


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("www.zoho.com", "accounts.zoho.eu", True),
        ("youtube.com", "doubleclick.net", True),
        ("shop.co.uk", "other.co.uk", False),
        ("alice.github.io", "bob.github.io", False),
        ("10.0.0.1", "10.0.0.2", False),
    ],
)
def test_who_is_one_party(a, b, same):
    assert same_party(a, b) is same


EMAIL_BYTES = EMAIL.encode()
LISTED = {
    "url": lambda data: quote(data, safe="").encode(),
    "base64": base64.b64encode,
    "html": lambda data: b"".join(b"%c" % byte if chr(byte).isalnum() else b"&#%d;" % byte for byte in data),
    "lzstring": lambda data: LZString.compressToEncodedURIComponent(data.decode()).encode(),
    "substitution": lambda data: data.translate(bytes.maketrans(SUBSTITUTED, SUBSTITUTES)),
    "md5": lambda data: hashlib.md5(data).hexdigest().encode(),
    "sha1": lambda data: hashlib.sha1(data).hexdigest().encode(),
    "sha256": lambda data: hashlib.sha256(data).hexdigest().encode(),
    "sha512": lambda data: hashlib.sha512(data).hexdigest().encode(),
    "salted sha256": lambda data: hashlib.sha256(data + b"QX4QkKEU").hexdigest().encode(),
}


@pytest.fixture(scope="module")
def needles():
    return Needles({"email": EMAIL_BYTES.decode(), "password": "Kabcdef7!ghijklm"})


def in_url(data):
    return b"https://t.test/p/v1?site=7&u=" + quote(data).encode() + b"&r=0.48213"


def test_every_chain_of_three_listed_steps_is_found(needles):
    def encoded(chain):
        data = EMAIL_BYTES
        for step in chain:
            data = LISTED[step](data)
        return data

    chains = [chain for length in (1, 2, 3) for chain in product(LISTED, repeat=length)]
    # HTML entities have no one form, so a hash of them cannot be computed ahead.
    chains = [chain for chain in chains if not re.search("html.*(md5|sha)", " ".join(chain))]
    assert [chain for chain in chains if "email" not in needles.find(in_url(encoded(chain)))] == []


@pytest.mark.parametrize(
    ("data", "chain"),
    [
        (b"name=" + EMAIL_BYTES.upper(), ()),
        (b"keys=" + EMAIL_BYTES[:-2], ()),
        (in_url(EMAIL_BYTES), ("url",)),
        (b'{"e":"' + EMAIL_BYTES.replace(b"@", b"\\u0040") + b'"}', ("json",)),
        (in_url(LISTED["sha256"](EMAIL_BYTES.upper()).upper()), ("sha256",)),
        (in_url(LISTED["md5"](EMAIL_BYTES[:-1])), ("md5",)),
        (in_url(base64.b64encode(LISTED["sha256"](EMAIL_BYTES))), ("sha256", "base64")),
        (
            b"em=tv.1~em." + base64.urlsafe_b64encode(hashlib.sha256(EMAIL_BYTES).digest()).rstrip(b"="),
            ("sha256", "base64"),
        ),
        (b"https://t.test/id/x/" + base64.b64encode(b'{"user":"%s"}' % EMAIL_BYTES), ("base64",)),
        (in_url(EMAIL_BYTES.hex()), ("base16",)),
        (in_url(base64.b32encode(EMAIL_BYTES)), ("base32",)),
        (in_url(base58.b58encode(EMAIL_BYTES)), ("base58",)),
        (in_url(str(mmh3.hash(EMAIL_BYTES))), ("murmur3_32",)),
        (in_url(str(mmh3.hash128(EMAIL_BYTES))), ("murmur3",)),
        (b"--part\r\n\r\n" + gzip.compress(b"typed " * 50 + EMAIL_BYTES) + b"\r\n--part--", ("deflate",)),
        (zlib.compress(b"typed " * 50 + EMAIL_BYTES, wbits=-15), ("deflate",)),
        (in_url(base64.b64encode(zlib.compress(b"typed " * 50 + EMAIL_BYTES))), ("deflate", "base64")),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, tuple) else "",
)
def test_the_encoding_is_named(needles, data, chain):
    assert needles.find(data) == {"email": chain}


def test_other_values_and_noise_are_no_leak(needles):
    noise = random.Random(1).randbytes(20_000)
    others = [step(b"someone.else@example.com") for step in LISTED.values()]
    assert not any(needles.find(data) for data in (noise, base64.b64encode(noise), b"length=25", *others))
    assert not needles.exhausted


def test_a_bomb_ends_the_search_and_says_so(monkeypatch):
    monkeypatch.setattr("privobs.tracking.decoding.WORK_BYTES", 2**20)
    needles = Needles({"email": EMAIL_BYTES.decode()})
    assert needles.find(gzip.compress(gzip.compress(bytes(2**19)) * 8 + b"x") * 8) == {}
    assert needles.exhausted


def test_a_token_that_many_requests_repeat_costs_work_only_for_the_text_in_it(monkeypatch):
    monkeypatch.setattr("privobs.tracking.decoding.WORK_BYTES", 2**17)

    def is_too_much(token):
        unpacker = Unpacker()
        for number in range(200):
            list(unpacker.layers(b"%d " % number + base64.b64encode(token) + b" ." * 600, only_text=True))
        return unpacker.exhausted

    assert not is_too_much(bytes(900))
    assert is_too_much(b"some words " * 80)


@given(st.text(st.characters(max_codepoint=255), min_size=1))
def test_lz_string_reads_what_the_library_wrote(text):
    assert read_lz_string(LZString.compressToEncodedURIComponent(text).encode(), 10**6) == text.encode("latin-1")


def test_lz_string_stops_at_its_limit():
    assert len(read_lz_string(LZString.compressToEncodedURIComponent("a" * 100_000).encode(), 1000)) < 1100


@pytest.mark.parametrize(
    ("chain", "leaks", "companies"),
    [(["shop.dnsdelegation.criteo.com"], True, ["Criteo"]), (["edge.cdn.test"], False, []), (None, None, [])],
)
def test_the_sites_own_subdomain_is_judged_by_its_cname_chain(config, chain, leaks, companies):
    result = Result(LEAKYFORMS, Site("shop.test"), fields={"landing_url": "https://shop.test/"})
    sent = Request(f"https://t.shop.test/?e={EMAIL}", page_url="https://shop.test/", status=200)
    typing = Typing(email=EMAIL, taken=["email"], forms=["https://shop.test/"], finished=True)
    typing.keep(result, Observations([Phase("typing", requests=[sent])], {"t.shop.test": chain}))
    judge(result, TrackerLists.load(config, "builtin"))
    assert result.fields["generic_leak"] is result.fields["tracker_leak"] is leaks
    assert [leak["company"] for leak in result.fields["leaks"]] == companies
