"""Choosing each row's cells from what its names offer."""

import numpy as np

from canon.arrays import Ints
from canon.jit import njit
from canon.models.document.offers import Offers

UNCONFIRMED = 0.05
"""The weight of a lone word that no fuller name of its row shows. It is often a nickname or a slip."""


@njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _names_by_row(row: Ints, name: Ints, weight: Ints, rows: int, names: int) -> tuple[Ints, Ints]:
    """Each row's distinct names. Returns where each row's start, and (pairs, 2) a name and its mentions in that row."""
    starts = np.zeros(rows + 2, np.int32)
    for r in row:
        starts[r + 2] += r >= 0
    for r in range(rows):
        starts[r + 2] += starts[r + 1]
    pairs = np.empty((len(row), 2), np.int32)
    for group, r in enumerate(row):  # a counting sort, which leaves the start of row r in starts[r]
        if r >= 0:
            pairs[starts[r + 1], 0], pairs[starts[r + 1], 1] = name[group], max(weight[group], 1)
            starts[r + 1] += 1

    place = np.full(names, -1, np.int32)  # of each name's latest distinct pair
    count = 0
    for r in range(rows):
        first = count
        for i in range(starts[r], starts[r + 1]):
            own, mentions = pairs[i, 0], pairs[i, 1]
            if place[own] < first:
                place[own], pairs[count, 0], pairs[count, 1] = count, own, 0
                count += 1
            pairs[place[own], 1] += mentions
        starts[r] = first
    starts[rows] = count
    return starts, pairs


@njit(cache=True, nogil=True)
def choose_cells(offers: Offers, row: Ints, name: Ints, weight: Ints, cells: Ints) -> None:
    """Fill `cells` (rows, columns), which holds -1, with each cell's strongest value.

    Group `i` has the name `name[i]` and `weight[i]` mentions, and sits in `row[i]`, or in no row if that is -1.
    """
    rows, columns = cells.shape
    starts, pairs = _names_by_row(row, name, weight, rows, len(offers.starts) - 1)
    score = np.zeros(len(offers.value), np.float32)  # of each option, in the row at hand
    scored = np.empty(len(offers.value), np.int32)  # the options whose score is not 0
    filled = np.full(columns, -1, np.int32)  # the last row in which a fuller name made an offer to the column
    best = np.zeros(columns, np.float32)
    for r in range(rows):
        # Add up the offers, those of lone words last, as the others decide their column.
        count = 0
        for lone_words in range(2):
            for pair in range(starts[r], starts[r + 1]):
                for offer in range(offers.starts[pairs[pair, 0]], offers.starts[pairs[pair, 0] + 1]):
                    option, other = offers.option[offer], offers.other[offer]
                    if lone_words != (other >= 0):
                        continue
                    amount = offers.strength[offer] * pairs[pair, 1]
                    if other < 0:
                        filled[offers.column[option]] = r
                    elif score[other] > score[option]:
                        option = other
                    elif score[option] < offers.strength[offer] / 2:
                        amount *= UNCONFIRMED
                        if filled[offers.column[option]] == r and filled[offers.column[other]] != r:
                            option = other
                    if score[option] == 0:
                        scored[count] = option
                        count += 1
                    score[option] += amount

        full_names = 0.0
        for pair in range(starts[r], starts[r + 1]):
            full_names += offers.votes[pairs[pair, 0]] * pairs[pair, 1]

        # Choose the winners, the middle name last, as it must repeat no other cell.
        for column in range(columns):
            best[column] = 0
        for middle_names in range(2):
            for i in range(count):
                option = scored[i]
                column, value = offers.column[option], offers.value[option]
                if offers.yields[option] != middle_names:
                    continue
                wins = score[option] > best[column] or (score[option] == best[column] and value < cells[r, column])
                wins &= score[option] >= offers.least_share[option] * full_names
                for c in range(columns if middle_names else 0):
                    wins &= cells[r, c] != value
                if wins:
                    best[column], cells[r, column] = score[option], value
                score[option] = 0
