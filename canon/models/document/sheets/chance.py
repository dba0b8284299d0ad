"""How often records of two different entities agree: Fellegi and Sunter's u probabilities, value by value.

Everything is counted by entity and not by record, under the current guess at the entities, so that a value does not
seem common because one entity has many records.
"""

from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Floats, Ints, pair_keys, sum_by_pair
from canon.corpus.columns import number_records
from canon.models.document.sheets.fields import FAMILY, GIVEN, NAME_FIELDS, WHOLE_NAME, Field
from canon.models.document.sheets.levels import Level
from canon.models.document.sheets.priors import LEVELS, Scope
from canon.models.document.sheets.records import Pairs, Records

COLLISION_PSEUDO_COUNT = 10
LEVEL_PSEUDO_COUNT = 300
POPULATION_PSEUDO_COUNT = 200
"""The known frequencies of names count as this many entities of the table."""
OVERLAP_PSEUDO_COUNT = 3
HOUSEHOLD_OVERLAP = 0.8
"""The prior chance that two entities which share one value of a home, such as a phone, share another."""
LEAST_OVERLAP = 0.15
RELATIVES, RELATIVES_PSEUDO_COUNT, FEWEST_RELATIVES = 0.3, 30, 0.01
MOST_NEIGHBOURS = 20_000


class Frequencies(NamedTuple):
    """Of one field."""

    holders: Ints  # for each value, the entities that have it
    word_holders: Ints
    entities: int  # that have any value
    collision: float  # the Good-Turing count of a value that one entity has
    levels: Floats  # the chance of each level, and 1 for `MISSING`

    @property
    def agreement(self) -> float:
        """The chance that two entities have the same value."""
        return (
            float(np.sum(self.holders * (self.holders - 1.0)) + self.entities * self.collision)
            / max(self.entities, 2) ** 2
        )


class Chance(NamedTuple):
    fields: list[Frequencies]
    overlap: Floats  # (fields, fields) the chance that two entities that agree on the first agree on the second
    relatives: float  # how many other entities with a person's surname and home are expected

    @property
    def order(self) -> Ints:
        """The fields, from the one on which chance agreement is rarest. A field can depend only on earlier ones."""
        return _telling_first(self.fields)


def _telling_first(fields: list[Frequencies]) -> Ints:
    columns = NAME_FIELDS + np.argsort([field.agreement for field in fields[NAME_FIELDS:]], kind="stable")
    return np.append(columns, [FAMILY, GIVEN, WHOLE_NAME])


def _frequencies(field: Field, row: Ints, random_levels: Ints, pair_weight: Floats, settled: bool) -> Frequencies:
    filled = field.value >= 0
    holder, value, _ = sum_by_pair(row[filled], field.value[filled])
    holders = np.bincount(value, minlength=len(field.keys))
    words = field.values.words.take(value)
    word_holders = np.bincount(sum_by_pair(holder[words.owners], words.values)[1], minlength=len(field.values.weight))
    once, twice = (np.count_nonzero(holders == count) * settled for count in (1, 2))
    collision = (2 * twice + COLLISION_PSEUDO_COUNT * field.prior.collision) / (once + COLLISION_PSEUDO_COUNT)
    levels = np.bincount(random_levels, pair_weight, len(Level))[:LEVELS] + LEVEL_PSEUDO_COUNT * field.prior.chance
    entities = int(np.count_nonzero(np.bincount(holder)))
    return Frequencies(holders, word_holders, entities, min(collision, 1.0), np.append(levels / levels.sum(), 1))


def _neighbours(records: Records, value: Ints, row: Ints) -> tuple[Ints, Ints]:
    """Pairs of records that share a value, but neither their entity nor their (given) name."""
    filled = np.flatnonzero(value >= 0)
    by_value = filled[np.argsort(value[filled], kind="stable")]
    one, other = by_value[:-1], by_value[1:]
    given, whole = records.fields[GIVEN].value, records.fields[WHOLE_NAME].value
    unlike = np.where(np.minimum(given[one], given[other]) >= 0, given[one] != given[other], whole[one] != whole[other])
    wanted = np.flatnonzero((value[one] == value[other]) & (row[one] != row[other]) & unlike)
    rows = np.sort([row[one[wanted]], row[other[wanted]]], axis=0)
    wanted = wanted[np.unique(pair_keys(*rows), return_index=True)[1]]
    return one[wanted], other[wanted]


def _overlap(records: Records, order: Ints, row: Ints, settled: bool) -> Floats:
    """A city goes with a postcode, and a surname with an address, so agreeing on the second adds little."""
    overlap = np.zeros((len(order), len(order)))
    for rank, first in enumerate(order[:-NAME_FIELDS]):
        one, other = _neighbours(records, records.fields[first].value[: None if settled else 0], row)
        one, other = (side[:: len(one) // MOST_NEIGHBOURS + 1] for side in (one, other))
        for second in order[rank + 1 : 1 - NAME_FIELDS]:
            value, scopes = records.fields[second].value, {records.fields[f].prior.scope for f in (first, second)}
            both = (value[one] >= 0) & (value[other] >= 0)
            assumed = HOUSEHOLD_OVERLAP * (Scope.HOME in scopes and Scope.ENTITY not in scopes)
            agreeing = np.count_nonzero(both & (value[one] == value[other])) + OVERLAP_PSEUDO_COUNT * assumed
            overlap[first, second] = agreeing / (np.count_nonzero(both) + OVERLAP_PSEUDO_COUNT)
    return np.where(overlap >= LEAST_OVERLAP, overlap, 0)


def _relatives(records: Records, order: Ints, row: Ints) -> float:
    """The share of people who have the surname and the home of another, by the most telling values of the home."""
    columns = [records.fields[place] for place in order[:-NAME_FIELDS]]
    homes = [field.value for field in columns if field.prior.scope != Scope.ENTITY][:2]
    own = next((field for field in columns if field.prior.scope == Scope.ENTITY), None)
    family, shares = records.fields[FAMILY].value, [FEWEST_RELATIVES]
    for home in homes:
        known = (family >= 0) & (home >= 0)
        one, other = _neighbours(records, np.where(known, number_records([family, home]), -1), row)
        related = 2.0 * len(one)
        if own:  # those with one birth date are no relatives, but an entity that has been split
            level = own.compare(one, other)[0]
            related *= (np.count_nonzero(level == Level.DIFFERENT) + 1) / (np.count_nonzero(level != Level.MISSING) + 1)
        people = np.count_nonzero(np.bincount(row[known]))
        shares.append((related + RELATIVES_PSEUDO_COUNT * RELATIVES) / (people + RELATIVES_PSEUDO_COUNT))
    return min(max(shares), 1.0) if homes else RELATIVES


def estimate_chance(records: Records, row: Ints, random: Pairs, *, settled: bool) -> Chance:
    """`row` is each record's entity. Until that is `settled`, whatever it would mislead is left at its prior."""
    size = np.bincount(row)[row].astype(np.float64)
    pair_weight = (row[random.left] != row[random.right]) / (size[random.left] * size[random.right])
    pair_weight *= np.count_nonzero(pair_weight) / max(pair_weight.sum(), 1e-9)
    fields = [
        _frequencies(field, row, levels, pair_weight, settled)
        for field, levels in zip(records.fields, random.level, strict=True)
    ]
    order = _telling_first(fields)
    return Chance(
        fields, _overlap(records, order, row, settled), _relatives(records, order, row) if settled else RELATIVES
    )


def _other_holders(field: Field, known: Frequencies, pairs: Pairs, apart: Flags) -> Floats:
    """How many entities hold the commoner of each pair's two values, besides those of the pair."""
    holders = np.append(known.holders, 0).astype(np.float32)
    one, other = field.value[pairs.left], field.value[pairs.right]
    return np.maximum(np.maximum(holders[one], holders[other]) - 1 - (apart & (one == other)), 0)


def _field_chance(field: Field, known: Frequencies, pairs: Pairs, place: int, apart: Flags) -> Floats:
    level, word = pairs.level[place], pairs.word[place]
    count, total = _other_holders(field, known, pairs, apart) + np.float32(known.collision), known.entities + 2
    if field.frequency is not None:
        share = np.append(field.frequency, 0).astype(np.float32)
        count += POPULATION_PSEUDO_COUNT * np.maximum(share[field.value[pairs.left]], share[field.value[pairs.right]])
        total += POPULATION_PSEUDO_COUNT
    # To be near a common value is no rarer than to be equal to it.
    by_level = known.levels.astype(np.float32)[level]
    chance = by_level * (level != Level.SAME) + count / total * (level < Level.DIFFERENT)
    by_word = np.flatnonzero(word >= 0)
    word_share = np.maximum(known.word_holders[word[by_word]] - apart[by_word] - 0.5, 0.5) / total
    chance[by_word] = (by_level[by_word] + word_share) / 2
    if place >= NAME_FIELDS and field.prior.scope == Scope.ENTITY:
        chance[level == Level.CONFLICT] = 1  # see `Records.compare`
    return np.minimum(chance, 1)


def log_chance(records: Records, known: Chance, pairs: Pairs, apart: Flags) -> Floats:
    """(fields, pairs) the log chance of each level if the records are of two entities.

    `apart` says which pairs were counted as two entities.
    """
    chance = np.array(
        [_field_chance(field, known.fields[f], pairs, f, apart) for f, field in enumerate(records.fields)], np.float32
    )
    for second in np.flatnonzero(known.overlap.any(axis=0)):
        overlap = np.zeros(len(apart), np.float32)
        for first in np.flatnonzero(known.overlap[:, second]):
            np.maximum(
                overlap, np.float32(known.overlap[first, second]) * (pairs.level[first] <= Level.PART), out=overlap
            )
        level = pairs.level[second]
        # Two entities with one value mistype it as one entity does, so near agreement is no rarer than for a match.
        copied = np.append(records.fields[second].prior.match[: Level.DIFFERENT], [0, 0]).astype(np.float32)
        copied /= copied.sum()
        chance[second] += overlap * (level != Level.MISSING) * (copied[level] - chance[second])
    return np.log(chance)
