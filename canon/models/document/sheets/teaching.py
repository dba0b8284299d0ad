"""Learning from the user's decisions, so that they move the weights of the columns and not only their own records."""

import numpy as np

from canon.arrays import Floats, Ints, best_by, pair_keys
from canon.corpus.columns import number_records
from canon.models.constraints import Bundles
from canon.models.document.sheets.records import Pairs
from canon.models.document.sheets.weights import STATE, STATES, UNKNOWN
from canon.models.document.teaching import MOST_EXAMPLES, fit_change

PRIOR_DEVIATION = 0.7
"""Of the change to what a field's agreement or disagreement is worth, in log odds."""


def _examples(pairs: Pairs, log_odds: Floats, bundle: Ints, apart: Ints) -> tuple[Ints, Floats]:
    """The links that decisions judge, and their answers. `bundle` has each record's.

    They are the strongest link between two bundles that are apart, and each record's strongest within its bundle.
    """
    one, other = bundle[pairs.left], bundle[pairs.right]
    low, high = np.minimum(one, other), np.maximum(one, other)
    links = np.flatnonzero((low >= 0) & ((low == high) | np.isin(pair_keys(low, high), pair_keys(*apart.T))))
    is_same = low[links] == high[links]
    example = number_records([low[links], high[links], np.where(is_same, pairs.left[links], -1)])
    best = best_by(example, log_odds[links], int(example.max(initial=-1)) + 1)[:MOST_EXAMPLES]
    return links[best], is_same[best].astype(np.float64)


def taught_offsets(pairs: Pairs, log_odds: Floats, bundle: Ints, bundles: Bundles) -> Floats:
    """(fields, STATES) what the decisions add to each field's weight, where it agrees and where it disagrees."""
    fields = len(pairs.level)
    links, answer = _examples(pairs, log_odds, bundle, bundles.apart)
    features = np.eye(STATES)[STATE[pairs.level[:, links].T]]
    features[:, :, UNKNOWN] = 0
    change = fit_change(features.reshape(len(links), fields * STATES), log_odds[links], answer, PRIOR_DEVIATION)
    return change.reshape(fields, STATES).astype(np.float32)
