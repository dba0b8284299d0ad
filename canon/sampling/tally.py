"""Kernels that follow rows across samples, whose row numbers mean nothing, and count votes."""

import numpy as np

from canon.arrays import Ints
from canon.jit import njit


@njit(cache=True, nogil=True)
def match_rows(sample: Ints, rows: int, starts: Ints, members: Ints, weight: Ints, seeds: int) -> tuple[Ints, Ints]:
    """Match a sample's rows to a reference's, whose row `r` holds `members[starts[r]:starts[r + 1]]`.

    `weight` stands beside `members`.

    Returns:
        label: For each row of the sample, a reference row that it holds most of, the largest first. A row with
            no such partner gets the number of reference rows plus its first group, which names it alike in
            every sample. Seeds keep their numbers.
        holder: For each row of the reference, the sample's row that holds most of its mentions.
    """
    size = len(starts) - 1
    holder = np.full(size, -1, np.int32)
    partner = np.full(rows, -1, np.int32)
    most = np.zeros(rows, np.int64)
    shared = np.zeros(rows, np.int64)
    for r in range(size):
        best = 0
        for i in range(starts[r], starts[r + 1]):
            shared[sample[members[i]]] += weight[i]
        for g in members[starts[r] : starts[r + 1]]:
            s = sample[g]
            if shared[s] > best:
                best, holder[r] = shared[s], s
            if shared[s] > most[s]:
                most[s], partner[s] = shared[s], r
            shared[s] = 0
    label = np.full(rows, -1, np.int32)
    for s in range(seeds):
        label[s] = holder[s] = s
    for r in range(seeds, size):
        s = holder[r]
        if label[s] < 0 or (partner[s] == r and s >= seeds):
            label[s] = r
    for g in range(len(sample)):
        if label[sample[g]] < 0:
            label[sample[g]] = size + g
    return label, holder


@njit(cache=True, nogil=True)
def tally(votes: Ints) -> tuple[Ints, Ints, Ints]:
    """Count the values in each column of `votes`: the column, the value and its count, commonest first."""
    samples, size = votes.shape
    changes = np.ones(size, np.int64)
    for s in range(1, samples):
        for i in range(size):
            changes[i] += votes[s, i] != votes[0, i]
    room = changes.sum()
    column, value, count = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    end = 0
    for i in range(size):
        first = end
        column[end], value[end], count[end] = i, votes[0, i], samples - changes[i] + 1
        end += 1
        for s in range(1, samples if changes[i] > 1 else 0):
            if votes[s, i] == votes[0, i]:
                continue
            k = first
            while k < end and value[k] != votes[s, i]:
                k += 1
            if k == end:
                column[k], value[k], count[k] = i, votes[s, i], 0
                end += 1
            count[k] += 1
            while k > first and count[k] > count[k - 1]:
                value[k], value[k - 1] = value[k - 1], value[k]
                count[k], count[k - 1] = count[k - 1], count[k]
                k -= 1
    return column[:end], value[:end], count[:end]
