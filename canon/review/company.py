"""The company that rows keep: which documents name them, and what those documents are about."""

import numpy as np
import pandas as pd
from scipy import sparse

from canon.arrays import Flags, Floats, Ints, Ragged, pair_keys

DIMENSIONS = 48
ROUNDS = 2


def counts(rows: Ints, columns: Ints, shape: tuple[int, int], values: Floats | Flags | None = None) -> sparse.csr_array:
    """The summed values, or the count, of each pair."""
    return sparse.csr_array((np.ones(len(rows)) if values is None else values, (rows, columns)), shape, np.float32)


def highest(matrix: sparse.csr_array, limit: int) -> Ragged:
    """For each row of the matrix, the columns of its highest entries."""
    entries = matrix.tocsr().tocoo()
    order = np.lexsort([-entries.data, entries.row])
    is_high = np.arange(len(order)) - np.searchsorted(entries.row, entries.row) < limit
    return Ragged.from_pairs(entries.row[is_high], entries.col[order][is_high], matrix.shape[0])


def unit_length(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-3)


def row_vectors(presence: sparse.csr_array) -> Floats:
    """A vector for each row, close to those of the rows that are named in the same documents (random indexing).

    `presence` is rows by documents. Each row starts in a random direction, which spreads through its documents. A
    vector is the longer the fewer documents name the row, so their sum over a document says what it is about.
    """
    weight = np.log1p(presence.shape[1] / np.maximum(presence.sum(axis=1), 1)).astype(np.float32)[:, None]
    rows = weight * np.random.default_rng(0).standard_normal((presence.shape[0], DIMENSIONS), np.float32)
    for _ in range(ROUNDS):
        rows = weight * unit_length(presence @ unit_length(presence.T @ rows))
    return rows


def two_subjects(row: Ints, document: Ints, own_vectors: Floats, subjects: Floats) -> tuple[Flags, Floats]:
    """Part each row's mentions in two by their documents' subjects, with two-means clustering.

    Returns which mentions are in the smaller part, and for each row an estimate that the parts are one entity.
    """
    visit, keys = pd.factorize(pair_keys(row, document))
    owner, mentions, size = keys >> 32, np.bincount(visit), len(own_vectors)
    vectors = unit_length(subjects[keys & 0xFFFFFFFF] - own_vectors[owner])
    documents = np.bincount(owner, minlength=size)

    def centres(weights: Flags | Floats) -> Floats:
        return unit_length(counts(owner, np.arange(len(owner)), (size, len(owner)), weights) @ vectors)

    def fit(centre: Floats) -> Floats:
        return np.einsum("ij,ij->i", vectors, centre[owner])

    def centred(values: Floats) -> Floats:
        return values - (np.bincount(owner, values) / documents)[owner]

    # Start from the main axis along which the row's documents differ, found by power iteration.
    side = -fit(centres(owner >= 0))
    for _ in range(4):
        side = fit(centres(centred(side)))
    strays = centred(side) > 0
    for _ in range(2):
        most, rest = centres(~strays), centres(strays)
        strays = fit(rest - most) > 0
    strays ^= (2 * np.bincount(owner, mentions * strays) > np.bincount(owner, mentions))[owner]
    is_parted = np.minimum(np.bincount(owner, strays), np.bincount(owner, ~strays)) > 0
    unlike = (1 - np.clip((most * rest).sum(axis=1), 0, 1)) * is_parted
    # In a corpus of unrelated documents, every row that is in two of them looks divided.
    usual = np.median(unlike[is_parted]) if np.count_nonzero(is_parted) > 4 else 0
    return strays[visit], 1 - 0.9 * np.maximum(unlike - usual, 0) ** 2
