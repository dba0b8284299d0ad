"""How many of a batch's names have a row at all.

The model's odds suit names of which about half have one. A batch with another share moves all its odds by one amount,
which is found by expectation maximisation (Saerens, Latinne and Decaestecker, 2002).
"""

import numpy as np

from canon.arrays import Floats

USUAL_SHARE = 0.5
"""The share of names with a row for which the model's odds need no change."""
EXPECTED_SHARE = 0.8
"""People mostly look up names that they expect to find. This is assumed of a name that is asked alone."""
PSEUDO_COUNT = 10
"""A batch of this many names counts as much as that assumption."""
STEPS = 50


def shift_for(share: float) -> float:
    """What is added to the model's log odds if this share of names has a row."""
    return float(np.log(share / (1 - share) * (1 - USUAL_SHARE) / USUAL_SHARE))


def learn_share(odds: Floats) -> float:
    """The share of names that have a row. `odds` holds each name's odds of having one, as the model gives them."""
    share = EXPECTED_SHARE
    for _ in range(STEPS if len(odds) > 1 else 0):
        shifted = odds * np.exp(shift_for(share))
        share = ((shifted / (1 + shifted)).sum() + PSEUDO_COUNT * EXPECTED_SHARE) / (len(odds) + PSEUDO_COUNT)
    return float(share)
