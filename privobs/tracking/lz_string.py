"""Reading LZString with a limit on the output.

The `lzstring` package has none, and a hostile 100 kB unpack to a gigabyte.
"""

import string

ALPHABET = (string.ascii_uppercase + string.ascii_lowercase + string.digits).encode()
VALUES = {letter: value for value, letter in enumerate(ALPHABET)} | dict(zip(b"+-/", (62, 63, 63), strict=True))
# Characters hold their bits highest first, and numbers lowest first.
REVERSED = {letter: int(f"{value:06b}"[::-1], 2) for letter, value in VALUES.items()}
NEW_BYTE, NEW_WORD, END = range(3)


def decompress(token: bytes, limit: int) -> bytes:
    """The URI or Base64 form, as far as it makes sense. Characters beyond Latin-1 lose their upper half."""
    letters, bits, count = iter(token), 0, 0

    def read(width: int) -> int:
        nonlocal bits, count
        while count < width:
            bits |= REVERSED[next(letters)] << count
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
