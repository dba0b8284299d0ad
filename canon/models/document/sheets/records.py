"""A table's distinct records, and the comparison of pairs of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Floats, Ints, sum_by_pair
from canon.corpus.columns import number_records
from canon.models.document.pairs import rank_names
from canon.models.document.sheets.commonness import commonness
from canon.models.document.sheets.fields import FAMILY, NAME_FIELDS, WHOLE_NAME, Field
from canon.models.document.sheets.levels import Level
from canon.models.document.sheets.names import compare_names
from canon.models.document.sheets.priors import Scope
from canon.names.parsed import Names
from canon.names.profiles import Profiles, profile

BATCH = 250_000
MOST_NAME_ODDS = 4.0
"""A table that has a column of birth dates or countries is likely to hold namesakes, however rare the name."""


class Pairs(NamedTuple):
    """Record `left[i]` set against record `right[i]`, its possible antecedent. Pairs lie along the last axis."""

    left: Ints
    right: Ints
    level: Ints  # (fields, pairs) int8
    word: Ints  # (fields, pairs) the rarest word shared, or -1
    name_odds: Floats  # the log odds that the names alone give
    clash: Flags  # the names have different numbers, suffixes or kinds

    @property
    def alike(self) -> Flags:
        """No part of the two names disagrees."""
        names = self.level[:NAME_FIELDS]
        return ((names < Level.CONFLICT) | (names == Level.MISSING)).all(axis=0)

    def take(self, pairs: Ints | slice) -> "Pairs":
        return Pairs._make([part[..., pairs] for part in self])

    def batches(self) -> list["Pairs"]:
        """Parts that are small enough to score at once. There is at least one."""
        return [self.take(slice(first, first + BATCH)) for first in range(0, max(len(self.left), 1), BATCH)]


@dataclass(frozen=True)
class Records:
    names: Profiles
    name: Ints  # (records,) places in `names`
    copies: Ints  # (records,) how many rows of the table it stands for
    fields: list[Field]
    uses: Floats  # (names,)
    typed: Flags  # (names,) the input gives its type

    @classmethod
    def of(
        cls, parsed: Names, spelling: Ints, copies: Ints, fields: list[Field], typed: Flags | None = None
    ) -> "Records":
        """`spelling` has each record's place in `parsed`. `typed` is for the first spellings."""
        names, name, uses = rank_names(profile(parsed), spelling, np.maximum(copies, 1))
        typed = np.zeros(0, np.bool_) if typed is None else typed
        return cls(names, name[spelling], copies, fields, uses, np.bincount(name[: len(typed)], typed, names.size) > 0)

    @property
    def size(self) -> int:
        return len(self.name)

    @cached_property
    def commonness(self) -> Floats:
        return commonness(self.fields)

    @cached_property
    def is_private(self) -> list[Flags]:
        """For each column, the records whose value is held under at most two surnames, as after a marriage."""
        family = self.fields[FAMILY].value + 1
        return [
            np.bincount(sum_by_pair(field.value + 1, family)[0])[field.value + 1] <= 2
            for field in self.fields[NAME_FIELDS:]
        ]

    @property
    def own_columns(self) -> list[int]:
        """The places of the fields, such as a birth date, whose value belongs to one entity for life."""
        return [f for f in range(NAME_FIELDS, len(self.fields)) if self.fields[f].prior.scope == Scope.ENTITY]

    def vouched(self, pairs: Pairs) -> Flags:
        """The pairs that agree in one of the `own_columns`."""
        return (pairs.level[self.own_columns] == Level.SAME).any(axis=0)

    def _is_repeated(self, place: int) -> Flags:
        """The records whose value in a field is given more than once under their surname."""
        holder = number_records([self.fields[place].value, self.fields[FAMILY].value])
        return np.bincount(holder, self.copies)[holder] > 1

    def compare(self, left: Ints, right: Ints) -> Pairs:
        level = np.empty((len(self.fields), len(left)), np.int8)
        word = np.full(level.shape, -1, np.int32)
        for place in range(NAME_FIELDS, len(self.fields)):
            level[place], word[place] = self.fields[place].compare(left, right)
        for place in self.own_columns:
            # An error is seldom made twice, so two values that are both repeated belong to two entities.
            repeated = self._is_repeated(place)
            level[place, (level[place] == Level.DIFFERENT) & repeated[left] & repeated[right]] = Level.CONFLICT
        names = compare_names(self.names, self.uses, self.typed, self.name[left], self.name[right])
        level[:WHOLE_NAME], level[WHOLE_NAME] = names.level, Level.MISSING

        others = np.flatnonzero(names.level[1] == Level.MISSING)
        others = others[names.level[0, others] == Level.MISSING]
        by_words, rarest = self.fields[WHOLE_NAME].compare(left[others], right[others])
        variant = (names.log_odds[others] > 0) & (by_words > Level.TYPO)  # such as an acronym or a translation
        level[WHOLE_NAME, others] = np.where(variant, Level.TYPO, by_words)
        word[WHOLE_NAME, others] = np.where(variant, -1, rarest)
        # The odds of two names are shared among the records that have the antecedent's name.
        option = number_records([left, self.fields[WHOLE_NAME].value[right]])
        odds = np.minimum(names.log_odds, MOST_NAME_ODDS) - np.log(np.bincount(option), dtype=np.float32)[option]
        return Pairs(left, right, level, word, odds, names.clash)
