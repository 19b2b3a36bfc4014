"""Bytes to text, for logs, task files and rules."""

from charset_normalizer import CharsetMatch, from_bytes

WESTERN = "cp1252"
# These files have too little prose to tell code pages apart, so any but the Western one must be named.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", WESTERN]
GIBBERISH = 0.2


def decode(data: bytes, encoding: str | None = None) -> CharsetMatch | None:
    readings = from_bytes(data, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=10)
    sound = (each for each in readings if encoding or each.encoding != WESTERN or each.chaos < GIBBERISH)
    # The best comes first, but letters that are valid UTF-8 are never so by chance.
    return max(sound, key=lambda each: each.encoding == "utf_8" and each.multi_byte_usage > 0, default=None)
