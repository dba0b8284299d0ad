"""How the two sides of a question compare in the columns that were evidence."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from canon.arrays import Floats, Ints, Ragged, pair_keys
from canon.corpus.column_kinds import ColumnKind
from canon.models.fitted_columns import closest_levels
from canon.results.result import Result
from canon.review.company import counts, highest

KINDS = {
    "address": (ColumnKind.ADDRESS,),
    "contact": (ColumnKind.EMAIL, ColumnKind.PHONE),
    "postcode": (ColumnKind.POSTCODE,),
    "own value": (ColumnKind.BIRTH_DATE, ColumnKind.IDENTIFIER),
    "organisation": (ColumnKind.ORGANISATION,),
}
"""The groups of kinds that have features of their own."""
VALUES_OF_PART, VALUES_OF_OTHER = 2, 5
PARTING_COLUMNS = 3


class Values:
    """The values that the model's groups show in the evidence columns."""

    def __init__(self, result: Result) -> None:
        state = result.state
        self._lines = [line for line in result.info.get("columns", ()) if line["used"]]
        first = len(state.columns) - len(self._lines)
        parts = state.parts[state.parts["column"] >= first]
        self._group = parts["group"].to_numpy()
        self._value, keys = pd.factorize(pair_keys(parts["column"].to_numpy() - first, parts["value"].to_numpy()))
        self.column: Ints = keys >> 32
        self._text, self._texts = keys & 0xFFFFFFFF, state.values
        self.of_groups = counts(self._group, self._value, (len(state.kind), len(keys)))

    def parting(self) -> list[Ints]:
        """For each of the most telling columns, every group's value or -1. A row may be parted along them."""
        found = []
        for place in np.argsort([-line.get("weight", 0) for line in self._lines], kind="stable")[:PARTING_COLUMNS]:
            value, own = np.full(self.of_groups.shape[0], -1), self.column[self._value] == place
            value[self._group[own]] = self._value[own]
            found.append(value)
        return found

    def features(
        self, tally: sparse.csr_array, part: Ints, other: Ints, across: Callable[[Ragged], Floats]
    ) -> dict[str, Floats]:
        """Whether the closest values of each kind agree or disagree.

        `tally` counts the values of each side. `across` counts a list of values for each pair, across from its part.
        """
        found: dict[str, Floats] = {
            f"{label} {verdict}": np.zeros(len(part)) for label in KINDS for verdict in ("agrees", "differs")
        }
        for place, line in enumerate(self._lines):
            if label := next((label for label, kinds in KINDS.items() if line["kind"] in kinds), None):
                ids = np.flatnonzero((self.column == place) & (tally.sum(axis=0) > 0))
                ones = highest(tally[:, ids], VALUES_OF_PART).take(part)
                others = highest(tally[:, ids], VALUES_OF_OTHER).take(other)
                others = others.keep(across(Ragged(others.starts, ids[others.values])) > 0)
                agrees, differs = closest_levels(self._texts[self._text[ids]], ColumnKind(line["kind"]), ones, others)
                for verdict, own in ("agrees", agrees), ("differs", differs):
                    found[f"{label} {verdict}"] = np.maximum(found[f"{label} {verdict}"], own)
        return found
