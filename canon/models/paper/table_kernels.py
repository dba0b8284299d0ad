"""Kernels that pass over the whole table: the swap of two cells in a row, and the counts that fitting needs."""

import math

import numpy as np

from canon.arrays import Floats, Ints
from canon.jit import njit
from canon.models.paper.arrays import Names, Table, Weights


@njit(cache=True, nogil=True, error_model="numpy")
def swap_cells(n: Names, t: Table, log_choice: Floats, log_transition: Floats, pairs: Ints, u: Floats) -> None:
    """In each row, propose to exchange the two columns in `pairs`, for every word of its mentions at once.

    One mention cannot move a word that others also read from the cell, so a name that started in the wrong
    column would stay there.
    """
    gain = np.zeros(len(pairs))
    for m in range(len(t.row)):
        row = t.row[m]
        a, b = pairs[row, 0], pairs[row, 1]
        old_before, new_before = -1, -1
        for k in range(n.starts[m], n.starts[m + 1]):
            old = t.column[k]
            new = b if old == a else a if old == b else old
            gain[row] += log_choice[n.pattern[k], new] - log_choice[n.pattern[k], old]
            if old_before >= 0:
                gain[row] += log_transition[new_before, new] - log_transition[old_before, old]
            old_before, new_before = old, new
    swapped = np.zeros(len(pairs), np.bool_)
    for row in range(len(pairs)):
        a, b = pairs[row, 0], pairs[row, 1]
        if a == b or t.size[row] == 0:
            continue
        if row < n.seeds and (n.seed_cells[row, a] >= 0 or n.seed_cells[row, b] >= 0):
            continue
        odds = 1.0
        for c, other in ((a, b), (b, a)):
            old, new = t.cell[row, c], t.cell[row, other]
            share, others = n.alpha[c] * n.base, t.filled[c] - (old >= 0) + n.alpha[c]
            if old >= 0:
                odds /= (t.lexicon[old, c] - 1 + share) / others
            if new >= 0:
                odds *= (t.lexicon[new, c] - (old == new) + share) / others
        if u[row] >= odds * math.exp(gain[row]):
            continue
        swapped[row] = True
        for c, other in ((a, b), (b, a)):
            if t.cell[row, c] >= 0:
                t.lexicon[t.cell[row, c], c] -= 1
                t.lexicon[t.cell[row, c], other] += 1
                t.filled[c] -= 1
                t.filled[other] += 1
        t.cell[row, a], t.cell[row, b] = t.cell[row, b], t.cell[row, a]
        t.claims[row, a], t.claims[row, b] = t.claims[row, b], t.claims[row, a]
    for m in range(len(t.row)):
        if swapped[t.row[m]]:
            a, b = pairs[t.row[m], 0], pairs[t.row[m], 1]
            for k in range(n.starts[m], n.starts[m + 1]):
                t.column[k] = b if t.column[k] == a else a if t.column[k] == b else t.column[k]


@njit(cache=True, nogil=True, error_model="numpy")
def tally(n: Names, t: Table, p: Weights, choices: Floats, transitions: Floats) -> float:
    """Add up column choices by pattern, and transitions. Returns the log density of rows, cells, noise and context."""
    log = t.context_log[0]
    for m in range(len(t.row)):
        for k in range(n.starts[m], n.starts[m + 1]):
            choices[n.pattern[k], t.column[k]] += 1
            if k > n.starts[m]:
                transitions[t.column[k - 1], t.column[k]] += 1
            if t.noisy[k]:
                log += math.log(n.noise[k])
    log += math.lgamma(n.seeds + p.tau) - math.lgamma(n.seeds + len(t.row) + p.tau)
    for row in range(t.marks[1]):
        if t.size[row] > 0:
            log += math.lgamma(float(t.size[row])) + (math.log(p.tau) if row >= n.seeds else 0.0)
    for c in range(len(n.alpha)):
        share = n.alpha[c] * n.base
        unused = math.lgamma(share)
        log += math.lgamma(n.alpha[c]) - math.lgamma(n.alpha[c] + t.filled[c])
        for word in range(len(t.lexicon)):
            if t.lexicon[word, c] > 0:
                log += math.lgamma(t.lexicon[word, c] + share) - unused
    return log
