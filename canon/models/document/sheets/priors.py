"""What is assumed of each kind of column before the table is seen. A few dozen repeated entities outweigh it."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from canon.arrays import Floats
from canon.corpus.column_kinds import ColumnKind
from canon.models.document.sheets.levels import Level, Style


class Scope(Enum):
    """What a column's value belongs to."""

    ENTITY = "entity"  # one entity alone, for life
    HOME = "home"  # a household or an office: its members share it, and it changes when they move
    RECORD = "record"  # presumably one record, as an amount does
    UNKNOWN = "unknown"


class Prior(NamedTuple):
    style: Style
    scope: Scope
    different: float  # the chance that two records of one entity have wholly different values
    collision: float  # how many other entities are expected to share a value that one entity is seen to have
    match_levels: tuple[float, ...] = (0.88, 0.05, 0.03, 0.02, 0.005, 0.015)  # in proportion, up to `DIFFERENT`
    chance_levels: tuple[float, ...] = (0.005, 0.001, 0.002, 0.005, 0.005, 0.04)  # for two different entities

    @property
    def match(self) -> Floats:
        """The chance of each level, for two records of one entity."""
        agreeing = np.maximum(self.match_levels, 1e-4)
        return np.append(agreeing / agreeing.sum() * (1 - self.different), self.different)

    @property
    def chance(self) -> Floats:
        """The chance of each level, for records of two entities."""
        return np.append(np.maximum(self.chance_levels, 1e-4), 1 - sum(self.chance_levels))


_FEW_VALUES = (0.15, 0.002, 0.01, 0.01, 0.005, 0.04)
_IN_SERIES = (0.005, 0.3, 0.002, 0.2, 0.001, 0.1)
"""Codes are given out in turn, so those of two entities in a small table are often a digit or two apart."""
_NEARBY = (0.005, 0.03, 0.002, 0.06, 0.001, 0.15)
COLUMN_PRIORS = {
    ColumnKind.BIRTH_DATE: Prior(Style.DATE, Scope.ENTITY, 0.003, 0.01, (0.88, 0.06, 0.04, 0.01, 0.0, 0.002)),
    ColumnKind.IDENTIFIER: Prior(
        Style.CODE, Scope.ENTITY, 0.003, 0.02, (0.99, 0.003, 0.002, 0.001, 0.0, 0.001), _IN_SERIES
    ),
    ColumnKind.EMAIL: Prior(
        Style.MAILBOX, Scope.HOME, 0.15, 0.05, (0.96, 0.04, 0, 0, 0, 0), (0.005, 0.002, 0, 0, 0, 0)
    ),
    ColumnKind.PHONE: Prior(Style.CODE, Scope.HOME, 0.12, 0.1, (0.93, 0.04, 0.02, 0.005, 0.0, 0.02), _NEARBY),
    ColumnKind.ADDRESS: Prior(Style.WORDS, Scope.HOME, 0.08, 0.15, (0.75, 0.08, 0.1, 0.05, 0.005, 0.015)),
    ColumnKind.POSTCODE: Prior(Style.CODE, Scope.HOME, 0.06, 0.3, (0.93, 0.04, 0.01, 0.005, 0.0, 0.015), _NEARBY),
    ColumnKind.ORGANISATION: Prior(Style.WORDS, Scope.HOME, 0.12, 0.5),
    ColumnKind.PLACE: Prior(Style.WORDS, Scope.HOME, 0.01, 1.0, (0.98, 0.005, 0.005, 0.001, 0.0, 0.001), _FEW_VALUES),
    ColumnKind.CATEGORY: Prior(Style.WORDS, Scope.UNKNOWN, 0.2, 1.0, chance_levels=_FEW_VALUES),
    ColumnKind.TEXT: Prior(Style.WORDS, Scope.UNKNOWN, 0.2, 0.3),
    ColumnKind.LIST: Prior(Style.ITEMS, Scope.UNKNOWN, 0.3, 0.1, (0.2, 0.0, 0.2, 0.2, 0.0, 0.4)),
    ColumnKind.DATE: Prior(Style.DATE, Scope.RECORD, 0.2, 0.2),
    ColumnKind.NUMBER: Prior(Style.CODE, Scope.RECORD, 0.2, 0.5),
}
GIVEN_PRIOR = Prior(
    Style.CODE,
    Scope.ENTITY,
    0.003,
    0.2,
    (0.8, 0.11, 0.07, 0.01, 0.001, 0.002),
    (0.005, 0.003, 0.005, 0.003, 0.35, 0.01),
)
FAMILY_PRIOR = Prior(
    Style.CODE, Scope.HOME, 0.02, 0.2, (0.94, 0.04, 0.01, 0.005, 0.0, 0.003), (0.002, 0.0005, 0.001, 0.001, 0.0, 0.005)
)
WHOLE_NAME_PRIOR = Prior(Style.WORDS, Scope.ENTITY, 0.005, 0.02, (0.7, 0.14, 0.1, 0.04, 0.002, 0.015))

LEVELS = len(Level) - 1
"""The levels of two cells that are both filled."""
