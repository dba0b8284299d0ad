"""How well a name suits each row, and an entity that the table lacks.

A row's weight is its number of documents times the chance that it is called so. A stranger's is the number of
documents that strangers are expected to have, times the chance that one has this name.
"""

from collections import defaultdict
from math import prod

import numpy as np

from canon.arrays import Ints
from canon.models.document.schema import CORE_ROLES, Role
from canon.names.tokens import is_han
from canon.review.link.reader import Reading, Value
from canon.review.link.rows import IDENTIFYING, Profile, Rows
from canon.review.link.vocabulary import ONE_INITIAL, Vocabulary

NONE = -1
"""The row number of "none of them"."""
LEAST_STRANGERS = 0.1
"""Strangers have this share of the table's documents, and one more for each row that was seen only once."""
MOST_STRANGERS = 1_000
"""People look up names that they expect to find, so a long table does not make an exact match doubtful."""
STRAY_WORD = 1e-6
UNSEEN_SHAPE = 0.01
HABIT = 0.7
"""How far a well-known row keeps to the titles and the forms of name that it has had."""
AS_INITIALS = 0.1
TITLED = 0.2
SELDOM, DOUBTED = 0.02, 0.1
"""A middle name or suffix in so small a share of a row's names may be a stray word, so it rules out no other."""
TURNED = 0.002
"""The chance that a surname comes first with no comma after it."""


def _by_habit(profile: Profile, own: float, usual: float) -> float:
    habit = HABIT * profile.uses / (profile.uses + 1)
    return habit * own + (1 - habit) * usual


class Weigher:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._words, self._initials = rows.readings.words, rows.readings.initials.tolist()
        self._roles = [slot.role for slot in rows.schema.slots]
        bearers = rows.bearers.lengths
        self._vocabulary = [Vocabulary(rows.readings, slot, bearers) for slot in range(len(self._roles))]
        self._strangers = min(1 + (rows.uses < 1.5).sum() + LEAST_STRANGERS * rows.uses.sum(), MOST_STRANGERS)

    def weigh(self, readings: list[Reading]) -> dict[int, float]:
        """The weight of `NONE` and of each row that the name may mean."""
        weights: dict[int, float] = defaultdict(float)
        readings = readings[:1] + [reading for reading in readings[1:] if not self._hides_given_name(reading)]
        orders = [(reading, 1.0) for reading in readings]
        orders += [turned for reading in readings for turned in self._turned(reading)]
        for reading, chance in orders:
            values = [value for value in reading.values if self._roles[value.slot] != Role.ALIAS]
            priors = [self._prior(value) for value in values]
            shape = sum(1 << value.slot for value in values if self._roles[value.slot] in IDENTIFYING)
            usual, form = self._rows.shapes.get(shape, 0) + UNSEEN_SHAPE, chance * STRAY_WORD**reading.strays
            weights[NONE] += self._strangers * usual * form * prod(priors) / (2 if reading.sex >= 0 else 1)
            for row in self._candidates(values).tolist():
                profile = self._rows.profile(row)
                weight = profile.uses * form * _by_habit(profile, profile.shapes.get(shape, 0), usual)
                if reading.sex >= 0:
                    weight *= profile.sexes.get(reading.sex, 0) if profile.sexes else 1 / 2
                for value, prior in zip(values, priors, strict=True):
                    weight = weight and weight * self._chance(value, prior, profile)
                if weight:
                    weights[row] += weight
        return weights

    def _hides_given_name(self, reading: Reading) -> bool:
        """Read as a middle name, a given name would contradict nobody."""
        roles = {self._roles[value.slot] for value in reading.values}
        return Role.MIDDLE in roles and Role.GIVEN not in roles

    def _turned(self, reading: Reading) -> list[tuple[Reading, float]]:
        """A given name and a surname exchanged, with the chance of that order. It is usual in Kell A."""
        if [self._roles[value.slot] for value in reading.values] != [Role.GIVEN, Role.FAMILY]:
            return []
        given, family = reading.values
        values = family._replace(slot=given.slot), given._replace(slot=family.slot)
        return (
            [] if is_han(given.key) else [(reading._replace(values=values, sex=-1), 1 if family.initials else TURNED)]
        )

    def _prior(self, value: Value) -> float:
        prior = self._vocabulary[value.slot].prior(value)
        if self._roles[value.slot] not in IDENTIFYING:
            return prior * TITLED
        return prior * AS_INITIALS if value.initials and self._roles[value.slot] == Role.GIVEN else prior

    def _candidates(self, values: list[Value]) -> Ints:
        """The rows that have something like one of the name's main words, and contradict none of the others."""
        rows = self._rows
        core = [value for value in values if self._roles[value.slot] in CORE_ROLES]
        core = [value for value in core if not value.initials] or core
        bearers = [
            np.concatenate([np.empty(0, np.int32), *map(rows.bearers.at, self._vocabulary[value.slot].alike(value))])
            for value in core
        ]
        found = np.unique(np.concatenate([np.empty(0, np.int32), *bearers]))
        for value, own in zip(core, bearers, strict=True) if len(core) > 1 else ():
            agrees = ~rows.spelt_out[value.slot]
            agrees[own] = True
            found = found[agrees[found]]
        return found

    def _chance(self, value: Value, prior: float, profile: Profile) -> float:
        """The chance that a row shows this value, if it shows the slot at all."""
        cell, vocabulary = profile.cells.get(value.slot), self._vocabulary[value.slot]
        if not cell:
            return prior
        if vocabulary.role not in IDENTIFYING:
            return _by_habit(profile, TITLED * cell.get(vocabulary.numbers.get(value.key, -1), 0), prior)
        alike, chance = vocabulary.alike(value), 0.0
        for other, share in cell.items():
            words = self._words[other]
            if other in alike:
                chance += share * alike[other]
            elif words[0] != value.key[0] or vocabulary.role in (Role.NAME, Role.SUFFIX):
                continue
            elif value.initials and not (self._initials[other] and len(value.key) > 1):
                chance += share * prior / ONE_INITIAL
            elif self._initials[other] and not value.initials and all(map(self._initials.__getitem__, cell)):
                chance += share * min(prior / ONE_INITIAL, 1)
        if vocabulary.role not in CORE_ROLES and profile.shown[value.slot] < SELDOM:
            return max(chance, prior * DOUBTED)
        return chance
