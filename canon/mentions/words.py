"""Splitting names into words, and deciding when two words are one."""

import re
import unicodedata

_APOSTROPHES = str.maketrans("’‘ʼ`´‐‑–", "'''''---")
_IGNORED = re.compile(r"[.\u0300-\u036f\u200b-\u200d\u00ad\ufeff]")
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_EDGES = re.compile(r"^[\W_]+|[\W_]+$")


def fold(word: str) -> str:
    """The key that two spellings of a word share: no case, accents, full stops or edge punctuation."""
    if word.isascii() and word.isalnum():
        return word.lower()
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", word.translate(_APOSTROPHES)).casefold())
    plain = unicodedata.normalize("NFC", plain.translate(_UNDECOMPOSED))
    return plain if plain[-1:] and unicodedata.category(plain[-1])[0] == "M" else _EDGES.sub("", plain)
