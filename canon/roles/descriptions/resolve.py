"""Each description's distribution over the rows of its document and "nobody named"."""

from typing import NamedTuple

import numpy as np

from canon.arrays import Floats, Ints, best_by, lookup
from canon.roles.descriptions.features import Candidates
from canon.roles.descriptions.phrases import Phrases
from canon.roles.linear import Weights, score


class Resolution(NamedTuple):
    """Pairs of a phrase and a name, in the order of the phrases. What a phrase lacks of 1 is "nobody named"."""

    phrases: Phrases
    phrase: Ints
    name: Ints
    probability: Floats

    def settled(self) -> Ints:
        """(phrases,) the name that is likelier than all else together, or -1."""
        best = best_by(self.phrase, self.probability, len(self.phrases.head))
        return lookup(np.where(self.probability > 0.5, self.name, -1), best)


def resolve(phrases: Phrases, candidates: Candidates, weights: Weights) -> Resolution:
    phrase = candidates.phrase
    odds = np.exp(score(candidates.of_phrase, weights)[phrase] + score(candidates.of_pair, weights))
    return Resolution(phrases, phrase, candidates.name, odds / (1 + np.bincount(phrase, odds))[phrase])
