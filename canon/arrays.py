"""Array types and the few column-wise operations that every layer needs."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


class Ragged(NamedTuple):
    """Lists of integers, end to end: list `i` is `values[starts[i]:starts[i + 1]]`."""

    starts: Ints  # int64
    values: Ints  # int32

    @classmethod
    def from_lengths(cls, lengths: Ints | Sequence[int], values: Ints) -> "Ragged":
        starts = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=starts[1:])
        return cls(starts, np.array(values, np.int32))

    @classmethod
    def from_lists(cls, lists: Iterable[Sequence[int]]) -> "Ragged":
        lists = list(lists)
        return cls.from_lengths([len(items) for items in lists], np.fromiter(chain.from_iterable(lists), np.int32))

    @classmethod
    def from_pairs(cls, owners: Ints, values: Ints, size: int) -> "Ragged":
        """Put each value in its owner's list, keeping their order."""
        return cls.from_lengths(np.bincount(owners, minlength=size), values[stable_order(owners)])

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    @property
    def owners(self) -> Ints:
        """The list that each value belongs to."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.lengths)

    def lengths_of(self, lists: Ints) -> Ints:
        return self.starts[1:][lists] - self.starts[:-1][lists]

    def at(self, i: int) -> Ints:
        return self.values[self.starts[i] : self.starts[i + 1]]

    def places(self, lists: Ints) -> Ints:
        """Where the values of the chosen lists stand in `values`."""
        lengths = self.lengths_of(lists)
        places = np.repeat(self.starts[:-1][lists] - (np.cumsum(lengths) - lengths), lengths)
        places += np.arange(len(places))
        return places

    def take(self, lists: Ints) -> "Ragged":
        return Ragged.from_lengths(self.lengths_of(lists), self.values[self.places(lists)])

    def part(self, first: int, end: int) -> "Ragged":
        """The lists from `first` up to `end`, without a copy of their values."""
        starts = self.starts[first : end + 1]
        return Ragged(starts - starts[0], self.values[starts[0] : starts[-1]])

    def keep(self, wanted: Flags) -> "Ragged":
        """The same lists, with only the wanted values."""
        kept_before = np.zeros(len(wanted) + 1, np.int64)
        np.cumsum(wanted, out=kept_before[1:])
        return Ragged(kept_before[self.starts], self.values[wanted])


def pair_keys(left: Ints, right: Ints) -> Ints:
    """One sortable integer for each pair of non-negative int32 values."""
    return left.astype(np.int64) << 32 | right


def stable_order(keys: Ints) -> Ints:
    """A stable `argsort` of non-negative int32 values. NumPy sorts values several times faster than it sorts places."""
    packed = pair_keys(keys, np.arange(len(keys)))
    packed.sort()
    packed &= 0xFFFFFFFF
    return packed


def sorted_distinct(keys: Ints) -> Ints:
    """The same as `np.unique`, whose hash table is far slower than a sort when most keys are distinct."""
    keys = np.sort(keys)
    return np.append(keys[:1], keys[1:][keys[1:] != keys[:-1]])


def sum_by_pair(left: Ints, right: Ints, weights: Ints | Floats | None = None) -> tuple[Ints, Ints, Floats]:
    """The distinct pairs in order, and the summed weight (or the count) of each."""
    if weights is None:
        keys, counts = np.unique(pair_keys(left, right), return_counts=True)
        totals = counts.astype(np.float64)
    else:
        keys, inverse = np.unique(pair_keys(left, right), return_inverse=True)
        totals = np.bincount(inverse, weights, len(keys)).astype(np.float64)
    return (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32), totals


def best_by(owners: Ints, scores: Ints | Floats, size: int) -> Ints:
    """For each of `size` owners, the place of its highest score (the first, in a tie), or -1 if it has none."""
    top = np.full(size, -np.inf)
    np.maximum.at(top, owners, scores.astype(np.float64, copy=False))
    winners = np.flatnonzero(scores == top[owners])
    return first_by(owners[winners], size, winners)


def first_by(owners: Ints, size: int, values: Ints | None = None) -> Ints:
    """For each of `size` owners, its smallest value (by default, its first place), or -1 if it has none."""
    none = np.iinfo(np.int64).max
    first = np.full(size, none)
    np.minimum.at(first, owners, np.arange(len(owners)) if values is None else values.astype(np.int64, copy=False))
    first[first == none] = -1
    return first


def lookup(values: Ints, places: Ints) -> Ints:
    """`values[places]`, with -1 wherever the place is -1."""
    return np.append(values, values.dtype.type(-1))[places]
