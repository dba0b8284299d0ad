"""The sets of mentions that review questions can be about: rows, and parts of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from canon.arrays import Flags, Floats, Ints, Ragged, best_by, first_by, lookup, pair_keys
from canon.results.result import Result
from canon.results.state import count_by
from canon.review.company import counts

MOST_ROWS, MOST_SPELLINGS, MOST_GROUPS = 1_500, 1_000, 1_500
"""The sides are so many of the largest rows, of their less common spellings, and of the most doubtful groups."""
LEAST_DOUBT = 0.01


@dataclass(frozen=True)
class Sides:
    """The first sides are whole rows, the largest first. Each of the others is a part of one of those.

    A part is a row's uses of one spelling or of one value in a column, or one of the model's groups.
    """

    table_row: Ints  # (rows,) the place of each in the result's table
    home: Ints  # (sides,) the side that is its whole row
    is_group: Flags  # (sides,)
    mentions: Ragged

    @property
    def rows(self) -> int:
        return len(self.table_row)

    @cached_property
    def size(self) -> Ints:
        return self.mentions.lengths

    def tally(self, key: Ints, width: int) -> sparse.csr_array:
        """Sides by keys: how many of the side's mentions have each. `key` has one for each mention."""
        return counts(self.mentions.owners, key[self.mentions.values], (len(self.home), width))

    def of_rows(self, table_row: Ints) -> Ints:
        """The side that each of these rows of the table is, or -1."""
        return pd.Index(self.table_row).get_indexer(table_row)


def choose_sides(result: Result, spelling: Ints, values: Sequence[Ints]) -> Sides:
    """`spelling` has a number for each mention, and each of `values` has one for each group, or -1."""
    state, row, rank = result.state, result.table_row, result.frames.rank
    row_size = result.table["mention_count"].to_numpy()

    # Whatever its size, a row takes part if it holds a doubtful group or competes for one.
    doubt = 1 - state.options["probability"].to_numpy()[state.own_option]
    groups = _largest(state.group_size * doubt * (doubt >= LEAST_DOUBT), MOST_GROUPS)
    options = state.options[state.options["group"].isin(groups) & (state.options["probability"] >= LEAST_DOUBT)]
    rows = np.append(lookup(rank, np.append(options["row"], state.group_row[groups])), _largest(row_size, MOST_ROWS))
    rows = np.unique(rows[lookup(row_size, rows) > 0])
    side_of_row = lookup(first_by(rows, len(row_size)), row)
    held = np.flatnonzero(side_of_row >= 0)
    home, group = side_of_row[held], state.group[held]

    unit, units, unit_size = _minor_units(home, spelling[held], len(rows))
    # A group that is a whole row or a chosen unit is a side already.
    first, size = first_by(group, len(state.kind))[groups], state.group_size[groups]
    is_unit = np.isin(unit[first], units) & (size == unit_size[unit[first]])
    groups = groups[~is_unit & (size < count_by(home, len(rows))[home[first]])]

    families = [(unit, units), (group, groups)]
    for value in values:
        unit, units, unit_size = _minor_units(home, value[group], len(rows))
        first_group = group[first_by(unit, len(unit_size))[units]]
        families.append((unit, units[unit_size[units] > state.group_size[first_group]]))
    sides, firsts = [home], np.cumsum([len(rows), *(len(chosen) for _, chosen in families)])
    for (key, chosen), start in zip(families, firsts, strict=False):
        sides.append(lookup(start + np.arange(len(chosen)), first_by(chosen, int(key.max(initial=-1)) + 1)[key]))
    side, every = np.concatenate(sides), np.arange(firsts[-1])
    mentions = Ragged.from_pairs(side[side >= 0], np.tile(held, len(sides))[side >= 0], len(every))
    is_group = (every >= firsts[1]) & (every < firsts[2])
    return Sides(rows, side_of_row[mentions.values[mentions.starts[:-1]]], is_group, mentions)


def _minor_units(home: Ints, key: Ints, rows: int) -> tuple[Ints, Ints, Ints]:
    """Each mention's unit, the largest units but each row's own largest, and the size of every unit.

    A unit is a row's uses of one spelling or value. Those with the key -1 are never chosen.
    """
    unit, keys = pd.factorize(pair_keys(home, key + 1))
    size, is_filled = np.bincount(unit, minlength=len(keys)), (keys & 0xFFFFFFFF) > 0
    is_minor = is_filled.copy()
    is_minor[best_by(keys >> 32, size * is_filled, rows)] = False
    return unit, _largest(size * is_minor, MOST_SPELLINGS), size


def _largest(scores: Ints | Floats, limit: int) -> Ints:
    """The places of the highest scores that are above 0."""
    positive = np.flatnonzero(scores > 0)
    return positive[np.argsort(-scores[positive], kind="stable")[:limit]]
