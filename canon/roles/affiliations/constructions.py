"""The phrases that join a person and an organisation, in the symbols of canon/roles/symbols.py."""

import re

import numpy as np

from canon.arrays import Flags, Ints
from canon.roles.cast import ASIDE
from canon.roles.reading import Reading

_MODIFIERS = r'[jnCJKL9gT"-]'
_ROLE = rf"(?:{_MODIFIERS}|[re])*[rTu](?:&[jn]*[rT])?"
_NAMED = rf"[ta]?{_MODIFIERS}{{0,4}}"
CONSTRUCTIONS = {
    # The person comes first.
    "role of": rf"P{ASIDE}?(?:,9)?(?:[,(:]|,?w?y*[bB]+)y*[ta]?{_ROLE}(?:[fp][jnC]{{1,3}})?[fp]{_NAMED}O",
    "apposition": rf"P{ASIDE}?(?:,9)?(?:[,(:]|,?w?y*[bB]+)y*[ta]?[jnJK]*O(?=s?{_ROLE})",
    "of": rf"P,?f{_NAMED}O",
    "at": rf"P,?p{_NAMED}O",
    "bracket": r"P\(O",
    "possessive": r"Ps[jn]*O",
    "verb": rf"P{ASIDE}?(?:,[^,]*,|,?w)?[yxb]*[veB]{_NAMED}O",
    "verb and preposition": rf"P{ASIDE}?(?:,[^,]*,|,?w)?[yxb]*[veiB]y?[pfo]{_NAMED}O",
    "list": r"P(?:,?&|,)t?O|O(?:,?&|,)P",
    # The organisation comes first.
    "title": rf"Os?{_ROLE}(?:f[nC]+)?[,:]?P",
    "owner": r"Os?P",
    "agent": rf"O{ASIDE}?[^PO]*e(?:p[9LC]+)*p(?:{_ROLE})?P",
    "object": rf"O{ASIDE}?(?:,[^,]*,|,?w)?[yxb]*[veB](?:{_ROLE})?P",
}
_CONSTRUCTION = re.compile("|".join(f"({pattern})" for pattern in CONSTRUCTIONS.values()))


def match_constructions(reading: Reading, person: Ints, body: Ints, close: Flags) -> Ints:
    """Each statement's place in CONSTRUCTIONS, counted from 1; 0 if it fits none."""
    symbols, found = reading.symbols, np.zeros(len(person), np.int64)
    codes = []
    for one, other in zip(person[close].tolist(), body[close].tolist(), strict=True):
        if one < other:
            words, size = f"P{symbols[one + 1 : other]}O{symbols[other + 1 : other + 6]}", other - one + 1
        else:
            words, size = f"O{symbols[other + 1 : one]}P", one - other + 1
        match = _CONSTRUCTION.match(words)
        codes.append((match.lastindex or 0) if match and match.end() == size else 0)
    found[close] = codes
    return found
