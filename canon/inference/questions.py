"""Finding the places in a result where a same-or-different answer is likely to change most."""

from functools import cached_property

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints, best_by, pair_keys, sum_by_pair
from canon.inference.reassign import Assignment, places_in
from canon.inference.result import Result

WHOLE = -1


class Doubts:
    """A result as arrays. A unit is the uses of one spelling in one row."""

    def __init__(self, result: Result, rows: Assignment) -> None:
        self.result, self.row = result, rows.before
        self.spelling, self.spellings = result.mentions["mention"].factorize()
        placed = np.flatnonzero(self.row >= 0)
        keys, inverse = np.unique(pair_keys(self.row[placed], self.spelling[placed]), return_inverse=True)
        self.unit = np.full(len(self.row), -1)
        self.unit[placed] = inverse
        self.unit_row, self.unit_spelling = keys >> 32, keys & 0xFFFFFFFF
        self.unit_size = np.bincount(inverse, minlength=len(keys))
        self.row_size = np.bincount(self.row[placed], minlength=len(rows.ids))
        self.main = best_by(self.unit_row, self.unit_size, len(rows.ids))

    def _places(self, entities: pd.Series) -> Ints:
        return places_in(self.result.table["entity"], entities)

    @cached_property
    def pulls(self) -> tuple[Ints, Ints, Floats]:
        placed = (self.unit >= 0) & (self.result.group >= 0)
        group, unit, count = sum_by_pair(self.result.group[placed], self.unit[placed])
        options = self.result.options
        both = pd.DataFrame({"group": group, "unit": unit, "count": count}).merge(
            pd.DataFrame(
                {"group": options["group"], "other": self._places(options["entity"]), "p": options["probability"]}
            )
        )
        unit, other, mass = sum_by_pair(
            both["unit"].to_numpy(), both["other"].to_numpy() + 1, (both["count"] * both["p"]).to_numpy()
        )
        return unit, other - 1, mass

    def candidates(self) -> pd.DataFrame:
        unit, other, mass = self.pulls
        row = self.unit_row[unit]
        away = (other >= 0) & (other != row)
        near = self.result.near_duplicates
        a, b, total = sum_by_pair(row[away], other[away], mass[away])
        home = (other == row) & (self.main[row] != unit)
        return pd.concat(
            [
                pd.DataFrame(
                    {
                        "row": self._places(near["entity"]),
                        "unit": WHOLE,
                        "other": self._places(near["other"]),
                        "same": near["probability"],
                        "reason": "The model found these rows hard to tell apart.",
                    }
                ),
                pd.DataFrame(
                    {
                        "row": a,
                        "unit": WHOLE,
                        "other": b,
                        "same": total / self.row_size[a],
                        "reason": "The model found these rows hard to tell apart.",
                    }
                ),
                pd.DataFrame(
                    {
                        "row": row[home],
                        "unit": unit[home],
                        "other": row[home],
                        "same": 0.97 * mass[home] / self.unit_size[unit[home]],
                        "reason": "This spelling may not belong in its row.",
                    }
                ),
            ],
            ignore_index=True,
        )
