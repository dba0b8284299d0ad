"""Each entity's true value in the evidence columns, drawn from those that its records show."""

import numpy as np

from canon.arrays import Floats, Ints, Ragged
from canon.jit import njit

RIVAL_VALUES = 10
"""A wrong value is taken to be one of about this many, so two records that agree are unlikely both to be wrong."""


def log_support(same: Floats) -> Floats:
    """How much each record that shows a value adds to its log odds, from the chance that two records agree."""
    right = np.sqrt(np.clip(same, 0.02, 0.99))
    return np.log(RIVAL_VALUES * right / (1 - right))


@njit(cache=True, nogil=True)
def draw_true_values(members: Ragged, value: Ints, copies: Ints, support: Floats, values: int, seed: int) -> Ints:
    """(rows, columns) for rows that hold the groups `members`, whose values are `value` (groups, columns), or -1."""
    np.random.seed(seed)
    rows, columns = len(members.starts) - 1, value.shape[1]
    drawn, count = np.full((rows, columns), -1, np.int32), np.zeros(values, np.int32)
    for row in range(rows):
        groups = members.values[members.starts[row] : members.starts[row + 1]]
        for column in range(columns):
            rivals, top = 0, -np.inf
            for group in groups:
                if value[group, column] >= 0:
                    rivals += count[value[group, column]] == 0
                    count[value[group, column]] += copies[group]
            for group in groups:
                own = value[group, column]
                if own >= 0 and count[own]:
                    score = count[own] * support[column] + (np.random.gumbel(0, 1) if rivals > 1 else 0.0)
                    count[own] = 0
                    if score > top:
                        top, drawn[row, column] = score, own
    return drawn
