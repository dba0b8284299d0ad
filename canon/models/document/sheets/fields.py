"""The things that two records are compared by: the parts of the name, and then the columns."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from canon.arrays import Floats, Ints
from canon.corpus.columns import Column
from canon.models.document.sheets.levels import Values, compare_values, encode_values
from canon.models.document.sheets.priors import COLUMN_PRIORS, Prior

GIVEN, FAMILY, WHOLE_NAME = range(NAME_FIELDS := 3)
"""Two people are compared by the first two fields, and any other pair by the third."""


@dataclass(frozen=True)
class Field:
    prior: Prior
    value: Ints  # (records,) places in `keys`, or -1
    keys: pa.Array
    frequency: Floats | None = None  # for each value, its share of the population, if that is known

    @classmethod
    def of(cls, column: Column, value: Ints) -> "Field":
        return cls(COLUMN_PRIORS[column.kind], value, column.keys)

    def take(self, records: Ints) -> "Field":
        return replace(self, value=self.value[records])

    @cached_property
    def values(self) -> Values:
        return encode_values(self.keys, self.prior.style)

    def compare(self, left: Ints, right: Ints) -> tuple[Ints, Ints]:
        """For each pair of records, its level and the rarest word that it shares."""
        one, other = (self.value[side].astype(np.int32, copy=False) for side in (left, right))
        level, word = compare_values(self.values, int(self.prior.style), one, other)
        return level, word
