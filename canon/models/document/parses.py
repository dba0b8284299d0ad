"""Names before and after their tokens are put into slots."""

from typing import NamedTuple

from canon.arrays import Floats, Ints, Ragged


class Names(NamedTuple):
    """The token sequences to read: the corpus's spellings, then witnesses, then seeds."""

    forms: Ragged
    layout: Ints
    allowed: Ints  # for each token, a bit for each slot that it may take


class Parses(NamedTuple):
    """Readings in the order of their names, each name's best first."""

    name: Ints
    weight: Floats  # in log odds against the best
    words: Ragged
    slot: Ints  # for each of `words.values`
