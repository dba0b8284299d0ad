"""Choosing each row's cells from what its names offer."""

import numpy as np

from canon.arrays import Ints
from canon.jit import njit
from canon.models.document.offers import Offers

UNCONFIRMED = 1e-4
"""The weight of a lone word that no fuller name of its row shows. It fills only a cell that is otherwise empty."""


@njit(cache=True, nogil=True)
def choose_cells(offers: Offers, row: Ints, name: Ints, weight: Ints, cells: Ints) -> None:
    """Fill `cells` (rows, columns), which holds -1, with each cell's strongest value.

    Group `i` has the name `name[i]` and `weight[i]` mentions, and sits in `row[i]`, or in no row if that is -1.
    """
    rows, columns = cells.shape
    first_group = np.full(rows, -1, np.int32)
    next_group = np.empty(len(row), np.int32)
    for group in range(len(row)):
        if row[group] >= 0:
            next_group[group] = first_group[row[group]]
            first_group[row[group]] = group

    score = np.zeros(len(offers.value), np.float32)  # of each option, in the row at hand
    scored = np.empty(len(offers.value), np.int32)  # the options whose score is not 0
    filled = np.full(columns, -1, np.int32)  # the last row in which a fuller name made an offer to the column
    best = np.zeros(columns, np.float32)
    for r in range(rows):
        count, has_lone_word = 0, False
        for lone_words in (False, True):
            group = first_group[r] if has_lone_word or not lone_words else -1
            while group >= 0:
                for offer in range(offers.starts[name[group]], offers.starts[name[group] + 1]):
                    option, other = offers.option[offer], offers.other[offer]
                    has_lone_word |= other >= 0
                    if lone_words != (other >= 0):
                        continue
                    amount = offers.strength[offer] * max(weight[group], 1)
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
                group = next_group[group]

        best[:] = 0
        for middle_names in (False, True):
            for i in range(count):
                option = scored[i]
                column, value = offers.column[option], offers.value[option]
                if offers.yields[option] != middle_names:
                    continue
                wins = score[option] > best[column] or (score[option] == best[column] and value < cells[r, column])
                for c in range(columns if middle_names else 0):
                    wins &= cells[r, c] != value
                if wins:
                    best[column], cells[r, column] = score[option], value
                score[option] = 0
