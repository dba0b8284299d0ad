"""Namesakes beyond chance, as in a table that was searched for by name, or in one block of a large table.

A record with a known name may start an entity that has taken that name. Among the records of one name, entities then
follow a Chinese restaurant process. Its concentration is the table's namesake rate times how common the name is.
"""

from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Floats, Ints
from canon.models.document.sheets.chance import Chance
from canon.models.document.sheets.fields import NAME_FIELDS, WHOLE_NAME
from canon.models.document.sheets.levels import Level
from canon.models.document.sheets.priors import Scope
from canon.models.document.sheets.records import Pairs, Records

ASSUMED_RATE, LEAST_RATE = 0.8, 0.05
RATE_PSEUDO_COUNT, RATE_PRIOR_POWER = 0.4, 0.3
"""The rate has a generalised gamma prior with a long tail, as tables differ by orders of magnitude."""
ASSUMED_MOVES, MOVES_PSEUDO_COUNT = 0.02, 50
STEPS = 15
TINY = 1e-200


class Namesakes(NamedTuple):
    """For each record, what decides the odds that it is a namesake."""

    commonness: Floats
    others: Floats  # the entities that are seen to have its name, besides the first and its own

    @classmethod
    def of(cls, records: Records, chance: Chance, starts_entity: Flags) -> "Namesakes":
        """`starts_entity` marks the records that were counted as the first of an entity."""
        holders = np.append(chance.fields[WHOLE_NAME].holders, 0)[records.fields[WHOLE_NAME].value]
        return cls(records.commonness, np.maximum(holders - 1.0 - starts_entity, 0))

    def take(self, records: Ints) -> "Namesakes":
        return Namesakes(self.commonness[records], self.others[records])

    def concentration(self, rate: float) -> Floats:
        """The posterior mean for each name, from an exponential prior and the namesakes that are seen."""
        expected = rate * self.commonness
        return expected * (1 + self.others) / (1 + expected)

    def discount(self, rate: float, best: Floats) -> Floats:
        """What is added to the log odds of each record's links. `best` is from `best_name_odds`."""
        return -np.log1p(self.concentration(rate) * best).astype(np.float32)


def best_name_odds(pairs: Pairs, name: Floats, size: int) -> Floats:
    """For each record, the odds of the name that fits it best. `name` has the name's term of each link."""
    best = np.zeros(size)
    np.maximum.at(best, pairs.left, np.exp(name, dtype=np.float64) * pairs.alike)
    return best


def fit_rate(
    records: Records, pairs: Pairs, terms: Floats, known: Namesakes, sampled: Ints, rate: float
) -> tuple[float, Floats]:
    """The namesake rate, and the log odds of the links under it if an entity may also have moved house.

    A record with a known name and a wholly new home is a namesake or has moved. What tells the two apart is that
    namesakes have common names, so both rates are fitted together, by expectation-maximisation.

    Args:
        records: All of the table's.
        pairs: The links of the `sampled` records.
        terms: Their `link_terms`.
        known: For all the records.
        sampled: The records that are learned from.
        rate: The rate to start from.
    """

    def by_record(values: Floats | Flags) -> Floats:
        return np.bincount(pairs.left, values, records.size)[sampled].astype(np.float64)

    alike, name, columns = pairs.alike, terms[0], records.fields[NAME_FIELDS:]
    log_odds = terms.sum(axis=0, dtype=np.float64)
    by_home = terms[-len(columns) :][[field.prior.scope != Scope.ENTITY for field in columns]].sum(axis=0)
    as_stayer, as_mover = np.exp(log_odds), np.exp(log_odds - by_home) * alike
    stayer, mover, renamed = by_record(as_stayer * alike), by_record(as_mover), by_record(as_stayer * ~alike)

    best = best_name_odds(pairs, name, records.size)
    by_name = np.exp(name, dtype=np.float64) * alike * np.maximum(records.copies, 1)[pairs.right]
    earlier_rows = by_record(by_name) / np.maximum(best[sampled], TINY)
    # Only a record that a column could have told from its namesakes says anything of the rates.
    telling = by_record(alike & (pairs.level[NAME_FIELDS:] != Level.MISSING).any(axis=0)) > 0
    is_filled = np.any([field.value[sampled] >= 0 for field in columns], axis=0)
    repeats = np.maximum(records.copies[sampled] - 1, 0) * is_filled

    own, moves = known.take(sampled), ASSUMED_MOVES
    for _ in range(STEPS):
        concentration = own.concentration(rate)
        namesake, linked = concentration * best[sampled], (1 - moves) * stayer + moves * mover
        weight = telling / (1 + renamed + namesake + linked)
        expected = weight @ ((namesake + linked) * concentration / (concentration + earlier_rows + TINY))
        # Each further copy of a record had its chance to be a namesake, and was not.
        before_copies = concentration + earlier_rows * linked / (1 + namesake + linked) + 0.5
        expected += concentration @ np.log1p(repeats / before_copies)
        expected += RATE_PSEUDO_COUNT * (rate / ASSUMED_RATE) ** RATE_PRIOR_POWER
        rate *= float((weight @ namesake + RATE_PSEUDO_COUNT) / expected)
        links = weight @ linked + repeats.sum() + MOVES_PSEUDO_COUNT
        moves = (moves * (weight @ mover) + MOVES_PSEUDO_COUNT * ASSUMED_MOVES) / links
    rate, odds = max(float(rate), LEAST_RATE), (1 - moves * alike) * as_stayer + moves * as_mover
    return rate, np.log(odds + TINY) + known.discount(rate, best)[pairs.left]
