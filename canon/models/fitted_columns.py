"""Other columns as evidence that a query is a fixed row: the comparisons and priors of a run on a table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from canon.arrays import Floats, Ints, Ragged, first_by
from canon.corpus.columns import read_column
from canon.models.document.sheets.fields import Field
from canon.models.document.sheets.levels import Level, Style
from canon.models.document.sheets.priors import COLUMN_PRIORS, LEVELS, Scope

MOST_DIFFERENT, DIFFERENT_BY_RECORD = 0.05, 0.9
"""The chance that a query's value differs from its row's: for a column of the entity, and for one such as an amount."""
PSEUDO_ROWS, PSEUDO_MATCHES = 20, 20
STEPS = 6
MOST_SHARED = 3.0
"""A relative has the same address and phone. For a name that does not fit, such columns add at most these log odds."""


class Agreement(NamedTuple):
    """How one column's values compare, for each pair of a query and a row."""

    weight: Floats  # (pairs, LEVELS) the chance of each level, divided by its chance for a stranger
    missing: Floats  # (pairs,) the chance that a side has no value
    match: Floats  # (LEVELS,) Fellegi and Sunter's m probabilities, before the batch is seen
    is_shared: bool  # whether several entities may well have one value


class FittedColumn:
    """Row `row[i]` has the value `texts[i]` with the probability `probability[i]`."""

    def __init__(self, heading: str, row: Ints, texts: pd.Series, probability: Floats, rows: int) -> None:
        self._column = column = read_column(heading, texts)
        filled = column.value >= 0
        self._row, self._value, self._probability = row[filled], column.value[filled], probability[filled]
        self._cells = Ragged.from_pairs(self._row, np.arange(len(self._row)), rows)
        self._prior = prior = COLUMN_PRIORS[column.kind]
        others = np.maximum(np.bincount(self._value, self._probability, len(column.keys)) - 1, 0)
        self._frequency = (others + prior.collision) / (self._probability.sum() + PSEUDO_ROWS)

    def holders(self, values: tuple[str, ...]) -> Ints:
        """The rows that may have one of these values."""
        rows = np.unique(self._row)
        return rows[self.compare([values], np.zeros(len(rows), np.int64), rows).weight[:, Level.SAME] > 0]

    def compare(self, values: Sequence[tuple[str, ...]], query: Ints, row: Ints) -> Agreement:
        """`values` holds what each query's cell may be."""
        prior, texts = self._prior, pd.Series([text for own in values for text in own], dtype="str")
        asked = read_column(self._column.heading, texts, self._column.kind)
        given = Ragged.from_lengths(list(map(len, values)), asked.value).keep(asked.value >= 0)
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
        different = DIFFERENT_BY_RECORD if prior.scope == Scope.RECORD else min(prior.different, MOST_DIFFERENT)
        match = prior._replace(different=prior.different if prior.style == Style.ITEMS else different).match
        missing = np.maximum(1 - np.bincount(pair, probability, len(row)), 0)
        return Agreement(weight.astype(np.float64), missing, np.maximum(match, 1e-3), prior.scope != Scope.ENTITY)


def column_terms(agreements: Sequence[Agreement], query: Ints, by_name: Floats, *, learn: bool) -> Floats:
    """(columns, pairs) the log odds that each column adds to those `by_name`.

    With `learn`, how often a query agrees with its own row is estimated from these pairs, by expectation maximisation.
    """
    matches = [own.match for own in agreements]
    for _ in range(STEPS if learn else 0):
        ratios = [own.weight @ match + own.missing for own, match in zip(agreements, matches, strict=True)]
        odds = np.exp(by_name + _limited(np.log(ratios), agreements, by_name).sum(axis=0))
        share = odds / (1 + np.bincount(query, odds)[query])
        for place, (own, ratio) in enumerate(zip(agreements, ratios, strict=True)):
            counts = (share / ratio) @ own.weight * matches[place] + PSEUDO_MATCHES * own.match
            matches[place] = counts / counts.sum()
    ratios = [own.weight @ match + own.missing for own, match in zip(agreements, matches, strict=True)]
    return _limited(np.log(ratios), agreements, by_name)


def _limited(terms: Floats, agreements: Sequence[Agreement], by_name: Floats) -> Floats:
    """Scale down what shared columns say for a row, the more the less its name fits."""
    in_favour = np.maximum(terms, 0) * np.array([[own.is_shared] for own in agreements])
    allowed = MOST_SHARED + 2 * np.maximum(by_name + 1, 0)
    return terms - in_favour * (1 - allowed / np.maximum(in_favour.sum(axis=0), allowed))
