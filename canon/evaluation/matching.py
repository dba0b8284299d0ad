"""The best one-to-one matching between two lists of word sets, by Jaccard similarity."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from canon.arrays import Floats, Ints, Ragged, pair_keys
from canon.evaluation.assignment import MOST_LAPJV_SIDE, Pairs, assign, check_solver, too_large_for_lapjv
from canon.evaluation.flow import heaviest_flow

MOST_PAIRS = 1_000_000
"""With more pairs that share a word, the pairs that share only common words are not listed one by one."""
RARE = 4
"""A word is rare if it makes at most this many pairs for each set that has it."""
MOST_COMMON_WORDS = 8
"""A set with more common words has too many subsets, so its pairs are listed."""


@dataclass(frozen=True)
class Matching:
    """Set `response[i]` is matched to set `reference[i]`. Empty sets are not counted."""

    response: Ints
    reference: Ints
    similarity: Floats
    response_count: int
    reference_count: int

    @property
    def res(self) -> float:
        """S_res: the summed similarity for each response set. It is like precision."""
        return float(self.similarity.sum()) / max(self.response_count, 1)

    @property
    def ref(self) -> float:
        """S_ref: the summed similarity for each reference set. It is like recall."""
        return float(self.similarity.sum()) / max(self.reference_count, 1)


def match(response: sparse.csr_array, reference: sparse.csr_array, solver: str = "scipy") -> Matching:
    """Match the rows of two matrices of ones, which have a column for each word."""
    check_solver(solver)
    filled = [np.flatnonzero(_sizes(sets)) for sets in (response, reference)]
    # Jaccard distance obeys the triangle inequality, so pairing equal sets first never loses the optimum.
    twins = _equal_sets(response, reference)
    rest = [np.setdiff1d(all_, taken, assume_unique=True) for all_, taken in zip(filled, twins, strict=True)]
    found = _solve(response[rest[0]], reference[rest[1]], solver)
    ours, theirs = (np.concatenate([twins[side], rest[side][found[side]]]) for side in (0, 1))
    similarity = similarities(response, reference, ours, theirs)
    kept = np.flatnonzero(similarity > 0)
    kept = kept[np.argsort(ours[kept])]
    return Matching(ours[kept], theirs[kept], similarity[kept], len(filled[0]), len(filled[1]))


def similarities(left: sparse.csr_array, right: sparse.csr_array, rows: Ints, columns: Ints) -> Floats:
    """The Jaccard similarity of each of these pairs."""
    return _jaccard(_sizes(left[rows].multiply(right[columns])), _sizes(left)[rows], _sizes(right)[columns])


def _sizes(sets: sparse.csr_array) -> Ints:
    return np.diff(sets.indptr)


def _jaccard(shared: Ints | int, size: Ints, other_size: Ints) -> Floats:
    return shared / np.maximum(size + other_size - shared, 1)


def _equal_sets(left: sparse.csr_array, right: sparse.csr_array) -> Pairs:
    marks = np.random.default_rng(0).integers(0, 2**62, left.shape[1])
    sides = []
    for sets in left, right:
        side = pd.DataFrame({"mark": sets @ marks, "place": np.arange(sets.shape[0])})
        sides.append(side.assign(copy=side.groupby("mark").cumcount()))
    both = sides[0].merge(sides[1], on=["mark", "copy"])
    rows, columns = both["place_x"].to_numpy(), both["place_y"].to_numpy()
    equal = similarities(left, right, rows, columns) == 1
    return rows[equal], columns[equal]


def _solve(left: sparse.csr_array, right: sparse.csr_array, solver: str) -> Pairs:
    here, there = (np.bincount(sets.indices, minlength=sets.shape[1]) for sets in (left, right))
    if solver == "lapjv" and np.maximum(here, there)[here * there > 0].max(initial=0) > MOST_LAPJV_SIDE:
        raise too_large_for_lapjv()
    if solver == "scipy" and min(here @ there, left.shape[0] * right.shape[0]) > MOST_PAIRS:
        return _solve_with_hubs(left, right, here * there > RARE * (here + there))
    weights = (left @ right.T).tocoo()
    weights.data = _jaccard(weights.data, _sizes(left)[weights.row], _sizes(right)[weights.col])
    chosen = assign(weights, solver)
    return weights.row[chosen], weights.col[chosen]


def _solve_with_hubs(left: sparse.csr_array, right: sparse.csr_array, common: np.ndarray) -> Pairs:
    """List the pairs that share a rare word, and reach the others through hubs.

    A hub holds the right sets of one size that contain some subset of the common words. It never overstates a
    pair's similarity, and the hub of all the words that a pair shares states it exactly.
    """
    ours, theirs = left[:, common], right[:, common]
    long_ours, long_theirs = _sizes(ours) > MOST_COMMON_WORDS, _sizes(theirs) > MOST_COMMON_WORDS
    listed = left[:, ~common] @ right[:, ~common].T
    listed = (listed + _only(ours, long_ours) @ theirs.T + ours @ _only(theirs, long_theirs).T).tocoo()
    rows, ends, weights = [listed.row], [listed.col], [similarities(left, right, listed.row, listed.col)]
    hubs, members, first_hub = [listed.col[:0]], [listed.col[:0]], right.shape[0]

    sets = sparse.vstack([_only(ours, ~long_ours), _only(theirs, ~long_theirs)], format="csr")
    sets.sort_indices()
    height, words = left.shape[0], Ragged(sets.indptr, sets.indices)
    place, subset = np.arange(sets.nnz), np.zeros(sets.nnz, np.int64)  # A subset, and the place of its last word.
    owners = words.owners
    for shared in range(1, MOST_COMMON_WORDS + 1):
        subset = np.unique(pair_keys(subset, words.values[place]), return_inverse=True)[1]
        on_left = owners[place] < height
        on_both = np.isin(subset, subset[on_left]) & np.isin(subset, subset[~on_left])
        place, subset, on_left = place[on_both], subset[on_both], on_left[on_both]
        if not len(place):
            break
        columns = owners[place[~on_left]] - height
        keys, hub = np.unique(pair_keys(subset[~on_left], _sizes(right)[columns]), return_inverse=True)
        offered = Ragged.from_pairs(keys >> 32, np.arange(len(keys)), 0).take(subset[on_left])
        rows.append(owners[place[on_left]][offered.owners])
        ends.append(first_hub + offered.values)
        weights.append(_jaccard(shared, _sizes(left)[rows[-1]], (keys & 0xFFFFFFFF)[offered.values]))
        hubs.append(first_hub + hub)
        members.append(columns)
        first_hub += len(keys)
        later = words.starts[owners[place] + 1] - place - 1
        step = np.arange(later.sum()) - np.repeat(np.cumsum(later) - later, later) + 1
        place, subset = np.repeat(place, later) + step, np.repeat(subset, later)
    edges = np.concatenate(rows), np.concatenate(ends), np.concatenate(weights)
    return heaviest_flow((height, right.shape[0]), *edges, (np.concatenate(hubs), np.concatenate(members)))


def _only(sets: sparse.csr_array, wanted: np.ndarray) -> sparse.csr_array:
    """The same sets, with the unwanted ones emptied."""
    starts, values = Ragged(sets.indptr, sets.indices).keep(np.repeat(wanted, _sizes(sets)))
    return sparse.csr_array((np.ones(len(values), np.int32), values, starts), sets.shape)
