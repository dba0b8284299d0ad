"""The probability that a document ties a person to an organisation, and the words that say so best."""

from typing import NamedTuple

import numpy as np

from canon.arrays import Floats, Ints, best_by
from canon.roles.affiliations.features import Statements
from canon.roles.linear import Weights, score


class Affiliations(NamedTuple):
    """One for each pair of members of a document that any statement joins."""

    person: Ints  # names
    organisation: Ints
    first: Ints  # tokens
    last: Ints
    person_token: Ints
    organisation_token: Ints
    probability: Floats


def weigh(statements: Statements, weights: Weights) -> Affiliations:
    """The odds of a pair are the sum of the odds of its statements."""
    odds = np.exp(score(statements.features, weights))
    total = np.bincount(statements.pair, odds)
    best = best_by(statements.pair, odds, len(total))
    chosen = {name: getattr(statements, name)[best] for name in Affiliations._fields[:-1]}
    return Affiliations(**chosen, probability=total / (1 + total))
