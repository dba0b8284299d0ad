"""From odds to each query's likeliest answers."""

from typing import NamedTuple

import numpy as np

from canon.arrays import Floats, Ints
from canon.review.link.scoring import Scores


class Ranking(NamedTuple):
    """Each query's answers, the likeliest first. Row -1 is "none of them"."""

    query: Ints
    row: Ints
    probability: Floats
    pair: Ints  # a place in the scores, or -1


def rank(scores: Scores, size: int, limit: int) -> Ranking:
    """The `limit` likeliest rows of each of `size` queries, and "none of them"."""
    odds = np.exp(scores.log_odds)
    order = np.lexsort([scores.row, -odds, scores.query])
    starts = np.searchsorted(scores.query[order], scores.query[order])
    pair = np.append(order[np.arange(len(order)) - starts < limit], np.full(size, -1))
    query = np.append(scores.query[pair[pair >= 0]], np.arange(size))
    probability = np.append(odds, 1)[pair] / (1 + np.bincount(scores.query, odds, size))[query]
    order = np.lexsort([-probability, query])
    return Ranking(query[order], np.append(scores.row, -1)[pair[order]], probability[order], pair[order])
