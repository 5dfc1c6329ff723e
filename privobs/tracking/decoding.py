"""Undoing the encodings in which scripts send data. Nothing says which was used, so each is tried on all that fits."""

import base64
import binascii
import html
import re
import string
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

Pieces = list[bytes]
Chain = tuple[str, ...]
"""Encodings and hashes in the order in which they were applied."""

LAYERS = 3
WORK_BYTES = 2**26  # for one search: some seconds of work
BYTES_A_PIECE = 64
SHORT_BYTES = 1024
MAX_UNPACKED_BYTES = 2**24
MAX_GROWTH = 1000
SHORTEST = 12  # a piece of fewer bytes holds nothing that is searched for

# One tracker hides addresses by this fixed exchange of letters.
SUBSTITUTED = b"kibp8A4EWRMKHa7gvyz1dOPt6UI5xYD3nqhVwZBXfCcFeJmrLN20lS9QGsjTuo"
SUBSTITUTES = (string.digits + string.ascii_uppercase + string.ascii_lowercase).encode()
RESTORING = bytes.maketrans(SUBSTITUTES, SUBSTITUTED)
FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")

WORD = re.compile(rb'[^\s"<>]{%d,}' % SHORTEST)
BASE64 = (re.compile(rb"[A-Za-z0-9+/]{16,}"), re.compile(rb"[A-Za-z0-9_-]{16,}"))
BASE58 = re.compile(rb"(?<![A-Za-z0-9])[1-9A-HJ-NP-Za-km-z]{16,400}(?![A-Za-z0-9])")  # decoding it is quadratic
BASE58_DIGITS = b"123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
BASE58_VALUES = bytes.maketrans(BASE58_DIGITS, bytes(range(58)))
BASE32 = re.compile(rb"[A-Z2-7]{24,}")
BASE16 = re.compile(rb"[0-9a-fA-F]{24,}")
LZ_STRING = tuple(re.compile(rb"(?<![%s])[A-P][%s]{15,}" % (set_, set_)) for set_ in (rb"A-Za-z0-9+-", rb"A-Za-z0-9+/"))
SCRIPT_ESCAPE = re.compile(rb"\\(?:u00([0-9a-fA-F]{2})|/)")
ENTITY = re.compile(rb"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,10});")
PACKED = re.compile(rb"\x1f\x8b\x08|\x78[\x01\x5e\x9c\xda]")
MAX_PACKED_STARTS = 8
TEXT = re.compile(rb"[ -~]{%d}" % SHORTEST)


class Decoder(NamedTuple):
    """`find` picks what may be so encoded from a layer, which it gets as one text and as the pieces that make it up."""

    find: Callable[[bytes, Pieces], Pieces]
    decode: Callable[[bytes], Iterator[bytes]]


def _tokens(text: bytes, *patterns: re.Pattern[bytes]) -> Pieces:
    return [*dict.fromkeys(token for pattern in patterns for token in pattern.findall(text))]


def _matching(*patterns: re.Pattern[bytes]) -> Callable[[bytes, Pieces], Pieces]:
    return lambda text, _: _tokens(text, *patterns)


def _words_with(sign: bytes) -> Callable[[bytes, Pieces], Pieces]:
    """Only these change, and the rest of the text has been searched already."""
    return lambda text, _: [b"\n".join(word for word in _tokens(text, WORD) if sign in word)] if sign in text else []


def _url(words: bytes) -> Iterator[bytes]:
    yield unquote_to_bytes(words)


def _html(words: bytes) -> Iterator[bytes]:
    yield ENTITY.sub(lambda entity: html.unescape(entity[0].decode()).encode(), words)


def _json(words: bytes) -> Iterator[bytes]:
    yield SCRIPT_ESCAPE.sub(lambda escape: binascii.unhexlify(escape[1] or b"2f"), words)


def _substitution(words: bytes) -> Iterator[bytes]:
    yield words.translate(RESTORING)


def _base64(token: bytes) -> Iterator[bytes]:
    """From each of the four places in a group, since a path or a prefix may run into the encoded part."""
    for start in range(4):
        part = token[start:].translate(FROM_URL_SAFE)
        yield binascii.a2b_base64((part[:-1] if len(part) % 4 == 1 else part) + b"==")


def _base58(token: bytes) -> Iterator[bytes]:
    number = 0
    for digit in token.translate(BASE58_VALUES):
        number = number * 58 + digit
    zeros = len(token) - len(token.lstrip(b"1"))
    yield number.to_bytes(zeros + (number.bit_length() + 7) // 8)


def _base32(token: bytes) -> Iterator[bytes]:
    yield base64.b32decode(token + b"A" * (-len(token) % 8))[: len(token) * 5 // 8]


def _base16(token: bytes) -> Iterator[bytes]:
    for part in (token, token[1:]):
        yield binascii.unhexlify(part[: len(part) // 2 * 2])


def _lz_string(token: bytes) -> Iterator[bytes]:
    yield read_lz_string(token, _room_for(token))


def _deflate(piece: bytes) -> Iterator[bytes]:
    """Bare at the start of a piece. As gzip or zlib anywhere in it, as in a form's file part."""
    headed = (match.start() for match, _ in zip(PACKED.finditer(piece), range(MAX_PACKED_STARTS), strict=False))
    for start, window in ((0, -zlib.MAX_WBITS), *((start, 32 + zlib.MAX_WBITS) for start in headed)):
        with suppress(zlib.error):
            yield zlib.decompressobj(window).decompress(memoryview(piece)[start:], _room_for(piece))


def _room_for(packed: bytes) -> int:
    return min(MAX_GROWTH * len(packed) + 1, MAX_UNPACKED_BYTES)


DECODERS = {
    "url": Decoder(_words_with(b"%"), _url),
    "base64": Decoder(_matching(*BASE64), _base64),
    "html": Decoder(_words_with(b"&"), _html),
    "json": Decoder(_words_with(b"\\"), _json),
    "lzstring": Decoder(_matching(*LZ_STRING), _lz_string),
    "deflate": Decoder(lambda _, pieces: pieces, _deflate),
    "base16": Decoder(_matching(BASE16), _base16),
    "base32": Decoder(_matching(BASE32), _base32),
    "base58": Decoder(_matching(BASE58), _base58),
    "substitution": Decoder(_words_with(b""), _substitution),
}


class Unpacker:
    """`exhausted` means that there was more to unpack than one search may, so finding nothing proves nothing."""

    def __init__(self) -> None:
        self._work = WORK_BYTES
        self._texts: dict[tuple[Decoder, bytes], Pieces] = {}

    @property
    def exhausted(self) -> bool:
        return self._work < 0

    def layers(self, data: bytes, *, only_text: bool = False) -> Iterator[tuple[Chain, bytes, Pieces]]:
        """Breadth first. URL encoding on the very outside is only transport, and does not count as a layer.

        With `only_text`, what decodes to neither text nor packed text is dropped, which saves most of the work.
        """
        waiting: deque[tuple[Chain, bytes, Pieces]] = deque([((), data, [data])])
        yield waiting[0]
        seen, decode = {data}, self._texts_in if only_text else self._pieces_in
        while waiting and not self.exhausted:
            chain, text, pieces = waiting.popleft()
            for name, decoder in DECODERS.items():
                if only_text and name == "substitution" and (chain or len(text) > SHORT_BYTES):
                    continue  # it makes text of any text, and so would double the work
                decoded = [each for token in decoder.find(text, pieces) for each in decode(decoder, token)]
                if decoded and (joined := b"\n".join(decoded)) not in seen:
                    seen.add(joined)
                    yield (layer := ((name, *chain), joined, decoded))
                    is_last = only_text and name == "substitution"
                    if len(layer[0]) < LAYERS + (layer[0][-1] == "url") and not is_last:
                        waiting.append(layer)

    def _texts_in(self, decoder: Decoder, token: bytes) -> Iterable[bytes]:
        """Each token is decoded once, though an identifier or a consent string goes out with hundreds of requests."""
        if (texts := self._texts.get((decoder, token))) is not None:
            return texts and self._afford(texts)  # whoever gets them has to read them again
        texts = self._texts[decoder, token] = [*filter(_holds_text, self._pieces_in(decoder, token))]
        return texts

    def _pieces_in(self, decoder: Decoder, token: bytes) -> Iterable[bytes]:
        return () if self.exhausted else self._afford(decoder.decode(token))

    def _afford(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            self._work -= len(piece) + BYTES_A_PIECE
            if self.exhausted:
                return
            if len(piece) >= SHORTEST:
                yield piece


def _holds_text(piece: bytes) -> bool:
    """Short bare deflate is one last block of Huffman codes, which its first three bits say."""
    may_be_packed = piece[0] & 7 in (3, 5) or len(piece) > SHORT_BYTES or PACKED.match(piece)
    return bool(TEXT.search(piece) or (may_be_packed and any(map(TEXT.search, _deflate(piece)))))


def is_encoded_text(word: str) -> bool:
    """Whether the word is text in Base64."""
    may_be = len(word) >= 16 and not word.islower() and not word.isdigit()
    return may_be and any(piece.isascii() and TEXT.search(piece) for piece in _base64(word.encode()))


LZ_ALPHABET = (string.ascii_uppercase + string.ascii_lowercase + string.digits).encode()
LZ_VALUES = {letter: value for value, letter in enumerate(LZ_ALPHABET)} | dict(zip(b"+-/", (62, 63, 63), strict=True))
# Characters hold their bits highest first, and numbers lowest first.
LZ_REVERSED = {letter: int(f"{value:06b}"[::-1], 2) for letter, value in LZ_VALUES.items()}
NEW_BYTE, NEW_WORD, END = range(3)


def read_lz_string(token: bytes, limit: int) -> bytes:
    """The URI or Base64 form, as far as it makes sense. Characters beyond Latin-1 lose their upper half.

    The `lzstring` package has no limit on the output, and a hostile 100 kB unpack to a gigabyte.
    """
    letters, bits, count = iter(token), 0, 0

    def read(width: int) -> int:
        nonlocal bits, count
        while count < width:
            bits |= LZ_REVERSED[next(letters)] << count
            count += 6
        number, bits, count = bits & ((1 << width) - 1), bits >> width, count - width
        return number

    phrases, last, text = [b""] * (END + 1), b"", bytearray()
    try:
        while len(text) < limit and (code := read((len(phrases) if last else END).bit_length())) != END:
            if code < END:
                code, character = len(phrases), read(16 if code == NEW_WORD else 8)
                phrases.append(bytes([character & 0xFF]))
            phrase = last + last[:1] if code == len(phrases) and last else phrases[code]
            if last:
                phrases.append(last + phrase[:1])
            text += (last := phrase)
    except (StopIteration, LookupError):
        pass
    return bytes(text)
