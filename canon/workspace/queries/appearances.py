"""Where the rows of a result appear in its documents, and with whom."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from canon.arrays import Ints, first_by, pair_keys
from canon.corpus.frames import as_text
from canon.results.result import Baseline, Result
from canon.roles.locating import given_starts

NEAR = 250
"""Two mentions appear together if they begin within this many characters of each other in one document."""
NEIGHBOURS = 4
"""A mention appears with at most this many mentions on each side."""
_ISO_DATE = r"((?:1[5-9]|20)\d\d-[01]\d-[0-3]\d)"
_LAYOUTS: WeakKeyDictionary[Baseline, "Layout"] = WeakKeyDictionary()


class Layout:
    """The mentions in the order of their documents' text. No decision changes it."""

    def __init__(self, inputs: pd.DataFrame) -> None:
        self.inputs = inputs
        ids = as_text(inputs["doc_id"]).str.strip() if "doc_id" in inputs else pd.Series("", inputs.index, "str")
        self.document, self.doc_ids = ids.factorize()
        self.start = given_starts(inputs)
        # Without offsets, mentions that follow each other count as near.
        position = self.start if (self.start >= 0).any() else np.arange(len(inputs))
        placed = np.flatnonzero((self.doc_ids != "")[self.document] & (position >= 0))
        key = (self.document.astype(np.int64) << 40) + position
        self.order = placed[np.argsort(key[placed], kind="stable")]
        self.key = key[self.order]

    @classmethod
    def of(cls, result: Result) -> "Layout":
        if result.baseline not in _LAYOUTS:
            _LAYOUTS[result.baseline] = cls(result.inputs)
        return _LAYOUTS[result.baseline]

    def mentions_in(self, doc_id: str) -> Ints:
        document = int(self.doc_ids.get_indexer([doc_id])[0])
        return self.order[slice(*np.searchsorted(self.key, [document << 40, (document + 1) << 40]))]

    def pairs(self, places: Ints, steps: range) -> tuple[Ints, Ints]:
        """The mentions at these places of `order`, with those that stand near them so many places on."""
        found = []
        for step in steps:
            own = places[(places + step >= 0) & (places + step < len(self.key))]
            own = own[np.abs(self.key[own + step] - self.key[own]) <= NEAR]
            found.append((self.order[own], self.order[own + step]))
        one, other = map(np.concatenate, zip(*found, strict=True))
        return one, other

    def dates(self, mentions: Ints) -> pd.Series:
        """Each mention's date, from its `date` column or else from its document's id; NaT if neither holds one."""
        column = next((name for name in self.inputs if str(name).strip().casefold() == "date"), "doc_id")
        texts = as_text(self.inputs[column].iloc[mentions]) if column in self.inputs else pd.Series([], dtype="str")
        codes, distinct = texts.factorize()
        found = pd.to_datetime(distinct.str.extract(_ISO_DATE, expand=False), format="%Y-%m-%d", errors="coerce")
        return pd.Series(found.take(codes))


class Appearances:
    """Rows are positions in the result's table. A link's strength is the number of documents that show it."""

    def __init__(self, result: Result) -> None:
        self.row, self.layout = result.table_row, Layout.of(result)

    def _near(self, row: int) -> tuple[Ints, Ints]:
        own = np.flatnonzero(self.row[self.layout.order] == row)
        one, other = self.layout.pairs(own, range(-NEIGHBOURS, NEIGHBOURS + 1))
        wanted = (self.row[other] >= 0) & (self.row[other] != row)
        return one[wanted], other[wanted]

    def companions(self, row: int) -> pd.Series:
        """The strength of each of a row's links, by the other row; the strongest first."""
        _, other = self._near(row)
        seen = np.unique(pair_keys(self.row[other], self.layout.document[other]))
        return pd.Series(seen >> 32).value_counts()

    def meetings(self, row: int, other_row: int) -> tuple[Ints, Ints]:
        """For each document in which two rows appear together, their closest two mentions, the earlier first."""
        one, other = self._near(row)
        one, other = one[self.row[other] == other_row], other[self.row[other] == other_row]
        start = self.layout.start
        closest = np.argsort(np.abs(start[one] - start[other]), kind="stable")
        chosen = first_by(self.layout.document[one[closest]], len(self.layout.doc_ids))
        one, other = one[closest[chosen[chosen >= 0]]], other[closest[chosen[chosen >= 0]]]
        swapped = start[other] < start[one]
        return np.where(swapped, other, one), np.where(swapped, one, other)

    @cached_property
    def links(self) -> tuple[Ints, Ints, Ints]:
        """Every pair of rows that appear together, each once, with its strength."""
        layout, row = self.layout, self.row[self.layout.order].astype(np.int64)
        rows, documents, seen = int(row.max(initial=0)) + 1, len(layout.doc_ids), []
        for step in range(1, NEIGHBOURS + 1):
            one, other = np.minimum(row[:-step], row[step:]), np.maximum(row[:-step], row[step:])
            wanted = (layout.key[step:] - layout.key[:-step] <= NEAR) & (one >= 0) & (one != other)
            # One integer holds a pair and its document, up to two million of each.
            seen.append(((one * rows + other) * documents + (layout.key[step:] >> 40))[wanted])
        found = np.sort(np.concatenate(seen))
        pair = found[np.diff(found, prepend=-1) != 0] // documents
        first = np.flatnonzero(np.diff(pair, prepend=-1))
        return pair[first] // rows, pair[first] % rows, np.diff(first, append=len(pair))
