"""How often words are written. It tells a name in its own right, such as Newark, from a misspelling of another."""

from functools import cache
from importlib.resources import as_file, files

import numpy as np

from canon.arrays import Floats, Ints

LEAST_ZIPF = 1.9
"""On the Zipf scale, the decimal logarithm of the uses in a billion words. Rarer words are not listed."""


def word_codes(hashes: Ints) -> Ints:
    """The table holds a 32-bit hash of each word, so that it is small and needs no parsing."""
    return (hashes >> 32).astype(np.int32)


@cache
def _table() -> tuple[Ints, Ints]:
    with as_file(files("canon.names") / "data" / "frequencies.npz") as path, np.load(path) as arrays:
        return arrays["code"], arrays["tenths"]


def zipf_frequencies(hashes: Ints) -> Floats:
    """The Zipf frequency of each word, given by `hash_texts` of its key, or 0 if it is not listed."""
    (listed, tenths), codes = _table(), word_codes(hashes)
    place = np.searchsorted(listed, codes).clip(max=len(listed) - 1)
    return np.where(listed[place] == codes, tenths[place] / np.float32(10), np.float32(0))
