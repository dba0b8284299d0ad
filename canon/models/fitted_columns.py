"""Other columns as evidence that a query is a fixed row: the comparisons and priors of a run on a table."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from canon.arrays import Flags, Floats, Ints, Ragged, first_by
from canon.corpus.column_kinds import PERSONAL_KINDS, ColumnKind
from canon.corpus.columns import Column, read_column
from canon.models.document.sheets.fields import FAMILY, GIVEN, NAME_FIELDS, WHOLE_NAME, Field
from canon.models.document.sheets.levels import Level, Style
from canon.models.document.sheets.names import name_fields
from canon.models.document.sheets.priors import COLUMN_PRIORS, LEVELS, Scope
from canon.models.document.sheets.records import Records
from canon.models.document.sheets.weights import DISAGREES, MOSTLY_MEN, STATE
from canon.names.parsed import Names

MOST_DIFFERENT, DIFFERENT_BY_RECORD = 0.05, 0.9
"""The chance that a query's value differs from its row's: for a column of the entity, and for one such as an amount."""
PSEUDO_ROWS, PSEUDO_MATCHES = 20, 20
STEPS = 6
MOST_SHARED = 3.0
"""A relative has the same address and phone. For a name that does not fit, such columns add at most these log odds."""
MOST_AGAINST = -4.0
"""A move changes the street, the city and the postcode at once, so such columns take away no more than this."""
MOST_HOLDERS = 8
"""A value finds its rows, whatever their names, if no more than this many have it."""
RENAMED, RENAMED_MAN, COMMONEST_GIVEN_NAME = 0.02, 0.0005, 0.005
UNLIKE_NAME, UNLIKE_NAME_WITH_IDENTIFIER = 1e-4, (2e-3, 0.1)
"""The chance that a query for a row has a wholly other name. With its identifier: for a person, and for a firm."""
LEAST_FITTING = -3.0


class Agreement(NamedTuple):
    """How one column's values compare, for each pair of a query and a row."""

    weight: Floats  # (pairs, LEVELS) the chance of each level, divided by its chance for a stranger
    missing: Floats  # (pairs,) the chance that a side has no value
    match: Floats  # (LEVELS,) Fellegi and Sunter's m probabilities, before the batch is seen
    is_shared: bool  # whether several entities may well have one value


class FittedColumn:
    """Row `row[i]` has the value `texts[i]` with the probability `probability[i]`."""

    def __init__(
        self, heading: str, row: Ints, texts: pd.Series, probability: Floats, rows: int, learned: Mapping[str, Any]
    ) -> None:
        """`learned` is what a run reports of the column, if it was evidence there."""
        self._column = column = read_column(heading, texts, ColumnKind(learned["kind"]) if learned else None)
        filled = column.value >= 0
        self._row, self._value, self._probability = row[filled], column.value[filled], probability[filled]
        self._cells = Ragged.from_pairs(self._row, np.arange(len(self._row)), rows)
        self._prior = prior = COLUMN_PRIORS[column.kind]
        self._different = DIFFERENT_BY_RECORD if prior.scope == Scope.RECORD else min(prior.different, MOST_DIFFERENT)
        if learned or prior.style == Style.ITEMS:
            self._different = learned.get("different", prior.different)
        others = np.maximum(np.bincount(self._value, self._probability, len(column.keys)) - 1, 0)
        self._frequency = (others + prior.collision) / (self._probability.sum() + PSEUDO_ROWS)

    def holders(self, values: tuple[str, ...]) -> Ints:
        """The rows that may have one of these values."""
        rows = np.unique(self._row)
        return rows[self.compare([values], np.zeros(len(rows), np.int64), rows).weight[:, Level.SAME] > 0]

    @property
    def kind(self) -> ColumnKind:
        return self._column.kind

    @cached_property
    def _rare_holders(self) -> tuple[pd.Index, Ragged]:
        holders = Ragged.from_pairs(self._value, self._row, len(self._column.keys) + 1)  # the last is for no value
        return pd.Index(self._column.keys.to_pandas()), holders.keep((holders.lengths <= MOST_HOLDERS)[holders.owners])

    def sharers(self, values: Sequence[tuple[str, ...]]) -> Ragged:
        """For each query, the rows that have one of its values, if that is rare and of a personal kind."""
        if self.kind not in PERSONAL_KINDS:
            return Ragged.from_lengths(np.zeros(len(values), np.int64), np.zeros(0, np.int32))
        (asked, given), (keys, holders) = self._read(values), self._rare_holders
        place = keys.get_indexer(pd.Index(asked.keys.to_pandas()))[given.values]
        rows = holders.take(np.where(place >= 0, place, len(keys)))
        return Ragged.from_pairs(given.owners[rows.owners], rows.values, len(values))

    def _read(self, values: Sequence[tuple[str, ...]]) -> tuple[Column, Ragged]:
        """The queries' values as a column, and each query's places in its keys."""
        texts = pd.Series([text for own in values for text in own], dtype="str")
        asked = read_column(self._column.heading, texts, self.kind)
        return asked, Ragged.from_lengths(list(map(len, values)), asked.value).keep(asked.value >= 0)

    def compare(self, values: Sequence[tuple[str, ...]], query: Ints, row: Ints) -> Agreement:
        """`values` holds what each query's cell may be."""
        prior, (asked, given) = self._prior, self._read(values)
        # Each value of the row's cell is compared with each of the query's, and keeps the closest level.
        cells = self._cells.take(row)
        cells = cells.keep(given.lengths[query[cells.owners]] > 0)
        pair, value, probability = cells.owners, self._value[cells.values], self._probability[cells.values]
        tried = given.take(query[pair])
        held, place = np.unique(value, return_inverse=True)
        keys = pa.concat_arrays([self._column.keys.take(held), asked.keys]).dictionary_encode()
        field = Field(prior, keys.indices.to_numpy(), keys.dictionary)
        levels = field.compare(place[tried.owners], len(held) + tried.values)[0] if len(pair) else pair
        level = first_by(tried.owners, len(pair), levels)
        if prior.style == Style.WORDS:  # Port Ansel Herons agrees with Herons.
            level[level == Level.PART] = Level.SAME

        by_chance = np.where(level == Level.SAME, self._frequency[value], np.maximum(prior.chance, 1e-3)[level])
        weight = np.bincount(pair * LEVELS + level, probability / by_chance, len(row) * LEVELS).reshape(-1, LEVELS)
        match = prior._replace(different=self._different).match
        missing = np.maximum(1 - np.bincount(pair, probability, len(row)), 0)
        return Agreement(weight.astype(np.float64), missing, np.maximum(match, 1e-3), prior.scope != Scope.ENTITY)


def closest_levels(texts: pd.Index, kind: ColumnKind, ones: Ragged, others: Ragged) -> tuple[Flags, Flags]:
    """For each two lists of places in `texts`: whether the closest two values agree, and whether they disagree."""
    column = read_column("", pd.Series(texts, dtype="str"), kind)
    tried = others.take(ones.owners)
    levels = Field.of(column, column.value).compare(ones.values[tried.owners], tried.values)[0]
    closest = np.full(ones.size, Level.MISSING, np.int8)
    np.minimum.at(closest, ones.owners[tried.owners], levels)
    return closest <= Level.PART, STATE[closest] == DISAGREES


def judge_sharers(
    names: Names, asked: Ints, held: Ints, by_name: Floats, by_id: Flags, by_home: Flags, rows: int
) -> tuple[Floats, Floats]:
    """The name's log odds for pairs that share a rare value, and the most that shared columns may add to them.

    Names alone give no chance to a changed surname, and too much to a twin's name.

    Args:
        names: Those of the queries and of the rows.
        asked: For each pair, the query's place in `names`.
        held: The same for one of the row's names.
        by_name: The log odds that names alone give to the row.
        by_id: Whether the value is an identifier.
        by_home: Whether it is one that a household or an office shares.
        rows: How many the table has.
    """
    fields = name_fields(names)
    records = Records.of(names, np.arange(names.size), np.ones(names.size, np.int32), fields)
    pairs, any_row = records.compare(asked, held), -np.log(rows + PSEUDO_ROWS)
    disagrees = STATE[pairs.level[:NAME_FIELDS]] == DISAGREES
    renamed = disagrees[FAMILY] & (pairs.level[GIVEN] <= Level.TYPO) & ~pairs.clash
    unlike = ~pairs.alike & ~renamed & (by_name < np.where(by_home, 0, LEAST_FITTING))

    is_man = names.sex[asked] < -MOSTLY_MEN
    as_renamed = np.where(is_man, RENAMED_MAN, RENAMED) / COMMONEST_GIVEN_NAME
    as_unlike = np.where(by_id, np.take(UNLIKE_NAME_WITH_IDENTIFIER, disagrees[WHOLE_NAME].astype(int)), UNLIKE_NAME)
    if_renamed = np.maximum(any_row + np.log(as_renamed), np.where(by_home & (by_name < 0), -np.inf, by_name))
    log_odds = np.select([renamed, unlike], [if_renamed, any_row + np.log(as_unlike)], by_name)
    return log_odds, ((renamed & ~is_man) | (pairs.alike & ~pairs.clash)) * (MOST_SHARED - any_row)


def column_terms(agreements: Sequence[Agreement], query: Ints, by_name: Floats, room: Floats, *, learn: bool) -> Floats:
    """(columns, pairs) the log odds that each column adds to those `by_name`.

    Shared columns may add `room`, or more if the name fits well. With `learn`, how often a query agrees with its own
    row is estimated from these pairs, by expectation maximisation.
    """
    matches, room = [own.match for own in agreements], np.maximum(room, MOST_SHARED + 2 * np.maximum(by_name + 1, 0))
    for _ in range(STEPS if learn else 0):
        ratios = [own.weight @ match + own.missing for own, match in zip(agreements, matches, strict=True)]
        odds = np.exp(by_name + _limited(np.log(ratios), agreements, room).sum(axis=0))
        share = odds / (1 + np.bincount(query, odds)[query])
        for place, (own, ratio) in enumerate(zip(agreements, ratios, strict=True)):
            counts = (share / ratio) @ own.weight * matches[place] + PSEUDO_MATCHES * own.match
            matches[place] = counts / counts.sum()
    ratios = [own.weight @ match + own.missing for own, match in zip(agreements, matches, strict=True)]
    return _limited(np.log(ratios), agreements, room)


def _limited(terms: Floats, agreements: Sequence[Agreement], room: Floats) -> Floats:
    """Scale down what shared columns say for a row to `room`, and what they say against it to `MOST_AGAINST`."""
    shared = terms * np.array([[own.is_shared] for own in agreements])
    in_favour, against = np.maximum(shared, 0), np.minimum(shared, 0)
    terms = terms - in_favour * (1 - room / np.maximum(in_favour.sum(axis=0), room))
    return terms - against * (1 - MOST_AGAINST / np.minimum(against.sum(axis=0), MOST_AGAINST))
