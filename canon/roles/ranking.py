"""Turning claims that may all be true, such as a person's several roles, into one cell's distribution."""

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints


def first_true(owner: Ints, support: Floats, probability: Floats) -> Floats:
    """For each claim, the probability that it is the best supported of its owner's true claims."""
    order = np.lexsort([-support, owner])
    false = np.log1p(-np.minimum(probability[order], 1 - 1e-9))
    all_before_false = np.exp(pd.Series(false).groupby(owner[order]).cumsum().to_numpy() - false)
    found = np.empty(len(order))
    found[order] = probability[order] * all_before_false
    return found
