"""The 12 binary features of a word in a mention, packed into the bits of one integer."""

import re
import unicodedata

import numpy as np

from canon.arrays import Floats, Ints
from canon.names.words import fold

FEATURES = (
    "first word",
    "ends with a period",
    "last word",
    "Roman numeral",
    "starts with a capital",
    "Arabic number",
    "mr, mrs, ms, miss, dr or mdm",
    "has punctuation",
    "jr or sr",
    "is, in, of or for",
    "in a person's name",
    "in an organisation's name",
)
FIRST, PERIOD, LAST, ROMAN, CAPITAL, NUMBER, TITLE, PUNCTUATION, JUNIOR, FUNCTION_WORD, PERSON, ORGANISATION = (
    1 << bit for bit in range(len(FEATURES))
)
TYPE_BITS = {"PER": PERSON, "ORG": ORGANISATION}
_LISTED = {
    **dict.fromkeys(("mr", "mrs", "ms", "miss", "dr", "mdm"), TITLE),
    **dict.fromkeys(("jr", "sr"), JUNIOR),
    **dict.fromkeys(("is", "in", "of", "for"), FUNCTION_WORD),
}
# Up to 39, since a lone C, D, L or M in a name is an initial.
_ROMAN = re.compile(r"(?=.)X{0,3}(IX|IV|V?I{0,3})")


def shape(form: str) -> int:
    """The features that a word has wherever it stands."""
    return (
        PERIOD * form.endswith(".")
        | ROMAN * bool(_ROMAN.fullmatch(form))
        | CAPITAL * form[:1].isupper()
        | NUMBER * form.rstrip(".").isdecimal()
        | PUNCTUATION * (not form.isalnum() and any(unicodedata.category(letter)[0] == "P" for letter in form))
        | _LISTED.get(fold(form), 0)
    )


def unpack(bits: Ints) -> Floats:
    """(len(bits), 12) zeros and ones."""
    return (bits[:, None] >> np.arange(len(FEATURES)) & 1).astype(np.float64)
