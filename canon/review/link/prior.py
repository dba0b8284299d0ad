"""How many of a batch's names have a row at all.

The model's odds suit names of which about half have one. A batch with another share moves all its odds by one amount,
which is found by expectation maximisation (Saerens, Latinne and Decaestecker, 2002).
"""

import numpy as np

from canon.arrays import Floats, Ints

EXPECTED_SHARE = 0.8
"""People mostly look up names that they expect to find. This is assumed of a name that is asked alone."""
PSEUDO_COUNT = 10
"""A batch of this many names counts as much as that assumption."""
LEAST_SHARE = 0.02
"""Without a floor, the one true match among thousands of strangers would be explained away."""
STEPS = 50


def learn_shifts(odds: Floats, sort: Ints) -> Floats:
    """For each name, what is added to its log odds. `odds` are those of its having a row, as the model gives them.

    Names of one `sort`, such as lone words, have a share of their own, which is drawn towards the whole batch's.
    """
    if len(odds) < 2:
        return np.full(len(odds), np.log(_odds(EXPECTED_SHARE)))
    (overall,) = _shares(odds, np.zeros_like(sort), EXPECTED_SHARE)
    return np.log(_odds(_shares(odds, sort, overall)))[sort]


def _odds(share: Floats | float) -> Floats:
    return np.divide(share, 1 - share)


def _shares(odds: Floats, sort: Ints, assumed: float) -> Floats:
    sizes = np.bincount(sort)
    shares = np.full(len(sizes), assumed)
    for _ in range(STEPS):
        found = np.bincount(sort, 1 - 1 / (1 + odds * _odds(shares)[sort]))
        shares = np.clip((found + PSEUDO_COUNT * assumed) / (sizes + PSEUDO_COUNT), LEAST_SHARE, 1 - LEAST_SHARE)
    return shares
