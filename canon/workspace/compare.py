"""What differs between two results. Rows are matched by the mentions that they hold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from canon.arrays import Ints, best_by, lookup, sum_by_pair
from canon.corpus.frames import as_arrow
from canon.errors import InputError
from canon.results.result import Result

LEAST_SHARED_SPELLINGS = 0.5


@dataclass(frozen=True)
class Comparison:
    """`entity` is always a row of the later result.

    Attributes:
        merged: `entity`, `name`, `was`, `mentions`: a line for each earlier row that joined a larger one.
        split: `entity`, `name`, `was`, `mentions`: a line for each row that broke away from an earlier one.
        changed: `entity`, `name`, `column`, `was`, `now`: cells of rows that are in both.
        added: `entity`, `name`, `mentions`: rows made only of mentions that had no row.
        grown: `entity`, `name`, `mentions`: earlier rows that gained so many mentions that had no row.
        moved: How many mentions are in another row.
    """

    merged: pd.DataFrame
    split: pd.DataFrame
    changed: pd.DataFrame
    added: pd.DataFrame
    grown: pd.DataFrame
    moved: int


def compare(earlier: Result, later: Result) -> Comparison:
    """Compare two results for the same mentions. Either may have more at the end."""
    size = min(len(earlier.mentions), len(later.mentions))
    same = pc.equal(*(as_arrow(result.mentions["mention"])[:size] for result in (earlier, later)))
    if pc.sum(same).as_py() < LEAST_SHARED_SPELLINGS * size:
        raise InputError("These two runs were made from different data, so their rows cannot be compared.")
    old, new = earlier.table_row[:size], later.table_row[:size]
    both = (old >= 0) & (new >= 0)
    was, now, shared = sum_by_pair(old[both], new[both])
    main_of_old, main_of_new = best_by(was, shared, len(earlier.table)), best_by(now, shared, len(later.table))
    pairs = np.arange(len(shared))
    goes_to, comes_from = main_of_old[was] == pairs, main_of_new[now] == pairs
    kept = goes_to & comes_from

    def rows(positions: Ints, **columns: object) -> pd.DataFrame:
        chosen = later.table.iloc[positions]
        return pd.DataFrame({"entity": chosen["entity"].array, "name": chosen["display_name"].array, **columns})

    def lines(chosen: np.ndarray) -> pd.DataFrame:
        names = earlier.table["display_name"].array[was[chosen]]
        found = rows(now[chosen], was=names, mentions=shared[chosen].astype(int))
        return found.sort_values("mentions", ascending=False, kind="stable", ignore_index=True)

    changes = [rows(now[:0], column="", was="", now="")]
    for column in (column for column in later.columns if column in earlier.columns):
        before, after = earlier.table[column].array[was[kept]], later.table[column].array[now[kept]]
        differs = np.asarray(before != after)
        changed = rows(now[kept][differs], column=column, was=before[differs], now=after[differs])
        changes.append(changed.set_axis(now[kept][differs]))
    fresh = np.flatnonzero((lookup(now, main_of_new) < 0) & (later.table["mention_count"].to_numpy() > 0))
    gained = later.table["mention_count"].to_numpy() - np.bincount(now, shared, len(later.table)).astype(int)
    grown = np.flatnonzero((gained > 0) & (main_of_new >= 0))
    grown = grown[np.argsort(-gained[grown], kind="stable")]
    return Comparison(
        merged=lines(goes_to & ~comes_from),
        split=lines(comes_from & ~goes_to),
        changed=pd.concat(changes).sort_index(kind="stable", ignore_index=True),
        added=rows(fresh, mentions=later.table["mention_count"].to_numpy()[fresh]),
        grown=rows(grown, mentions=gained[grown]),
        moved=int(shared[~kept].sum()),
    )
