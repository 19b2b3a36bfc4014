"""Bytes to text, for logs, task files and rules."""

from charset_normalizer import CharsetMatch, from_bytes

WESTERN = "cp1252"
# These files have too little prose to tell code pages apart, so any but the Western one must be named.
NARROW = ["utf_8", WESTERN]
WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]  # any bytes pass for these, but real text has zeros
GIBBERISH = 0.2


def decode(data: bytes, encoding: str | None = None) -> CharsetMatch | None:
    candidates = [encoding] if encoding else NARROW + WIDE if 0 in data[:999] else NARROW
    readings = from_bytes(data, cp_isolation=candidates, threshold=10)
    sound = (each for each in readings if encoding or each.encoding != WESTERN or each.chaos < GIBBERISH)
    # The best comes first, but letters that are valid UTF-8 are never so by chance.
    return max(sound, key=lambda each: each.encoding == "utf_8" and each.multi_byte_usage > 0, default=None)
