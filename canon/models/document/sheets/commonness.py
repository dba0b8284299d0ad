"""How common each full name is, in the population at large or among the table's other names."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from canon.arrays import Floats, Ints, sum_by_pair
from canon.corpus.columns import encode_keys
from canon.models.document.sheets.fields import FAMILY, GIVEN, Field
from canon.names import conventions

COMMON_NAME = 1e-4
"""The share of people who have a name such as John Smith. Its commonness is 1, which is the most."""
RARITY_POWER = 0.6
"""A name that is ten times as rare has only four times fewer namesakes, as tables are often local."""
OTHER_NAMES = 0.08
"""The commonness of the name of a firm or a place."""
LEAST_SHARES = 1e-4, 2e-5
"""Of a given name and of a surname. The lists know few of the world's names."""
EASTERN_SHARES = 2e-3, 2e-2
"""The same for Chinese, Korean and Vietnamese names, in which a few surnames cover most people."""
NAMES_PSEUDO_COUNT = 100
FEW_PEOPLE = 400
OWN_BEARERS = 1.0, 2.0
"""The bearers that say nothing: the person, and for a surname also a spouse or a nickname."""


def _bearers(field: Field, other: Field, letters: int) -> Ints:
    """For each value, how many people have it. They are told apart by the first letters of the name's other part."""
    both = (field.value >= 0) & (other.value >= 0)
    start = encode_keys(pc.utf8_slice_codeunits(other.keys, 0, letters))[0]
    return np.bincount(sum_by_pair(field.value[both], start[other.value[both]])[0], minlength=len(field.keys))


def commonness(names: Sequence[Field]) -> Floats:
    """For each line of the name fields, a number in proportion to the namesakes that it is expected to have."""
    given, family = names[GIVEN], names[FAMILY]
    full = np.flatnonzero((given.value >= 0) & (family.value >= 0))
    bearers = _bearers(given, family, 4), _bearers(family, given, 1)
    people, share = max(own.sum() for own in bearers) + NAMES_PSEUDO_COUNT, np.ones(len(full))

    syllables = rf"^(?:(?:{conventions.pattern('syllable')}) ?){{1,2}}$|\p{{Han}}|\p{{Hangul}}"
    is_eastern = np.ones(len(full), np.bool_)
    for field in given, family:
        is_eastern &= pc.match_substring_regex(field.keys, syllables).to_numpy(zero_copy_only=False)[field.value[full]]
    for part, field in enumerate([given, family]):
        assert field.frequency is not None
        others = np.maximum(bearers[part][field.value[full]] - OWN_BEARERS[part], 0)
        # In a small table where most names have several bearers, one that shows fewer is unlikely to be rare.
        if len(full) > 0 and people < FEW_PEOPLE:
            others = np.maximum(others, np.median(others))
        share *= (
            field.frequency[field.value[full]]
            + others / people
            + np.where(is_eastern, EASTERN_SHARES[part], LEAST_SHARES[part])
        )
    found = np.full(len(given.value), OTHER_NAMES, np.float32)
    found[full] = np.minimum(share / COMMON_NAME, 1) ** RARITY_POWER
    return found
