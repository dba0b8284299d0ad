"""64-bit keys for strings and a table of them, so that the tagger can look up every span of a batch at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# Stored models hold keys made with these constants, so changing one needs a new model format version.
BASE = 0x9E3779B97F4A7C15
MIXER = np.uint64(0xD6E8FEB86659FD93)


def mix(left: NDArray | np.uint64, right: NDArray) -> NDArray:
    """One key for each ordered pair of keys."""
    with np.errstate(over="ignore"):
        mixed = (left * np.uint64(BASE) + right) * MIXER
    return mixed ^ (mixed >> np.uint64(32))


class SpanKeys:
    """Gives the key of any span of one text in constant time. Equal strings have equal keys in every text."""

    def __init__(self, text: str) -> None:
        self.codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        self._sums = np.zeros(len(text) + 1, np.uint64)
        np.cumsum(self.codes * np.full(len(text), BASE, np.uint64).cumprod(), out=self._sums[1:])
        self._shifts = np.full(len(text) + 1, pow(BASE, -1, 2**64), np.uint64).cumprod()

    def __call__(self, start: NDArray, end: NDArray) -> NDArray:
        return (self._sums[end] - self._sums[start]) * self._shifts[start]


def keys_of(strings: Sequence[str]) -> NDArray:
    lengths = np.fromiter(map(len, strings), np.int64, len(strings))
    ends = lengths.cumsum()
    return SpanKeys("".join(strings))(ends - lengths, ends)


class KeyTable:
    """Finds the positions of many keys at once, by open addressing. An absent key has position -1."""

    def __init__(self, keys: NDArray) -> None:
        bits = max(4, (4 * len(keys)).bit_length())
        self._shift, self._mask = np.uint64(64 - bits), 2**bits - 1
        self._keys = np.append(keys.astype(np.uint64), np.uint64(0))
        self._slots = np.full(2**bits, -1, np.int32)
        waiting, slots = np.arange(len(keys)), self._first_slots(self._keys[:-1])
        while len(waiting):
            empty = self._slots[slots] < 0
            self._slots[slots[empty]] = waiting[empty]
            lost = self._slots[slots] != waiting
            waiting, slots = waiting[lost], (slots[lost] + 1) & self._mask

    def _first_slots(self, keys: NDArray) -> NDArray:
        return ((keys * MIXER) >> self._shift).view(np.int64)

    def find(self, keys: NDArray) -> NDArray:
        slots = self._first_slots(keys)
        found = self._slots[slots]
        waiting = np.flatnonzero((found >= 0) & (self._keys[found] != keys))
        while len(waiting):
            slots[waiting] = (slots[waiting] + 1) & self._mask
            found[waiting] = tried = self._slots[slots[waiting]]
            waiting = waiting[(tried >= 0) & (self._keys[tried] != keys[waiting])]
        return found
