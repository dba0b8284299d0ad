"""Finding the places in a result where a same-or-different answer is likely to change most."""

from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from canon.arrays import Flags, Floats, Ints, best_by, first_by, lookup, pair_keys
from canon.corpus.frames import as_text
from canon.results.naming import shown_by
from canon.results.result import Result
from canon.results.state import places_in
from canon.review.likeness import circles, compare_words, unit_length

ROW, SPELLING, GROUP, SUBJECT = range(4)
REASONS = (
    "Canon put these in one row some of the time.",
    "These share part of a name.",
    "These names could be one entity's, and they turn up in the same circle.",
    "This spelling could be somebody else's.",
    "Canon is unsure of these mentions.",
    "This row's mentions come from two unrelated sets of documents.",
)
SAMPLED, SHARED, FITTING, ODD_SPELLING, ODD_GROUP, UNRELATED = range(len(REASONS))

MOST_ROWS, MOST_UNITS = 300, 150
"""So many of the largest rows and units are judged by their looks too."""
ALONE_WHOLE, ALONE_PARTIAL, ALONE_UNIT = 3.0, 1.0, 0.08
"""The weight of being an entity of its own, for a row with a full name, one without, and a unit. All other rows
together weigh 1 before their words and the posterior count."""
FEW_DOCUMENTS = 5
"""Company alone counts half for a row that is named in this many documents."""
UNSEEN = 0.3
"""Questions that rest on the posterior alone count this much: a group's doubt is mostly its whole spelling's."""


def _found(
    part: int, number: Ints, row: Ints, other: Ints, size: Ints, same: Floats, reason: int | Ints, weight: float = 1
) -> pd.DataFrame:
    columns = {"part": part, "number": number, "row": row, "other": other, "size": size, "same": same}
    return pd.DataFrame(columns | {"reason": reason, "weight": weight})


def _table(rows: Ints, columns: Ints, shape: tuple[int, int], values: Floats | Flags | None = None) -> sparse.csr_array:
    """The summed values, or the count, of each pair."""
    return sparse.csr_array((np.ones(len(rows)) if values is None else values, (rows, columns)), shape, np.float32)


class Doubts:
    """Candidate questions. Each sets a part of a row against another row, or against the rest of its own.

    A part is a whole row, a unit (the uses of one spelling in a row), a group, or a row's mentions on another subject.
    """

    def __init__(self, result: Result, apart: set[tuple[int, int]]) -> None:
        self._result, self._apart, self.row = result, apart, result.table_row
        self._placed = placed = np.flatnonzero(self.row >= 0)
        spelling = result.mentions["mention"].factorize()[0]
        self._unit = np.full(len(self.row), -1)
        self._unit[placed], keys = pd.factorize(pair_keys(self.row[placed], spelling[placed]))
        self._unit_row, self._unit_size = keys >> 32, np.bincount(self._unit[placed], minlength=len(keys))
        self._size = np.bincount(self.row[placed], minlength=len(result.table))
        self._in_row = _table(self._unit_row, np.arange(len(keys)), (len(result.table), len(keys)))
        self._largest = np.argsort(-self._size, kind="stable")[: min(MOST_ROWS, np.count_nonzero(self._size))]
        self._rank = np.full(len(self._size), -1)
        self._rank[self._largest] = np.arange(len(self._largest))
        self._minor = best_by(self._unit_row, self._unit_size, len(result.table))[self._unit_row] != np.arange(
            len(keys)
        )
        minor = np.flatnonzero(self._minor & (self._rank[self._unit_row] >= 0))
        self._units = minor[np.argsort(-self._unit_size[minor], kind="stable")[:MOST_UNITS]]
        self._strays = np.zeros(len(self.row), np.bool_)

    def mentions(self, part: int, number: int) -> Flags:
        if part == SUBJECT:
            return self._strays & (self.row == number)
        return {ROW: self.row, SPELLING: self._unit, GROUP: self._result.group}[part] == number

    def candidates(self) -> pd.DataFrame:
        """`part`, `number`, `row`, `other`, `same` (a probability) and `reason`, the most worth asking first."""
        if not len(self._placed):
            return pd.DataFrame()
        found = pd.concat([*self._by_looks(), self._two_subjects(), *self._by_posterior()], ignore_index=True)
        together, size = (found["row"] == found["other"]).to_numpy(), found["size"].to_numpy()
        home, there = self._size[found["row"]], self._size[found["other"]]
        # What B-cubed gains, in mentions, if the part leaves its row and if it joins the other.
        leaving, joining = size * (home - size) / np.maximum(home, 1), size * there / np.maximum(size + there, 1)
        worth = np.where(together, (1 - found["same"]) * leaving, found["same"] * (leaving + joining))
        worth[there == 0] = 0  # A seed with no mentions has nothing to show.
        order = np.argsort(-worth * found["weight"].to_numpy(), kind="stable")
        return found.iloc[order[worth[order] > 1e-4]]

    def _places(self, entities: pd.Series) -> Ints:
        return places_in(self._result.table["entity"], entities)

    @cached_property
    def _options(self) -> sparse.csr_array:
        """Groups by rows: the posterior."""
        options = self._result.options
        group, row = options["group"].to_numpy(), self._places(options["entity"])
        shape, known = (group.max() + 1, len(self._size)), row >= 0
        return _table(group[known], row[known], shape, options["probability"].to_numpy()[known])

    @cached_property
    def _pulls(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Units by rows, and rows by rows: the share of each one's mentions that the posterior gives to each row."""
        shape = len(self._unit_row), self._options.shape[0]
        units = _table(self._unit[self._placed], self._result.group[self._placed], shape) @ self._options
        rows = (self._in_row @ units).multiply(1 / np.maximum(self._size, 1)[:, None])
        near = self._result.near_duplicates
        pairs = _table(self._places(near["entity"]), self._places(near["other"]), rows.shape, near["probability"])
        return units.multiply(1 / self._unit_size[:, None]).tocsr(), rows.tocsr().maximum(pairs.maximum(pairs.T))

    def _by_posterior(self) -> list[pd.DataFrame]:
        """Whatever is not judged by its looks, on the model's word alone."""
        units, rows, groups = (shares.minimum(1).tocoo() for shares in (*self._pulls, self._options))
        kept = (rows.row != rows.col) & (np.minimum(self._rank[rows.row], self._rank[rows.col]) < 0)
        row = rows.row[kept]
        found = [_found(ROW, row, row, rows.col[kept], self._size[row], rows.data[kept], SAMPLED, UNSEEN)]
        placed_group = self._result.group[self._placed]
        group_row = lookup(self.row, first_by(placed_group, groups.shape[0], self._placed))
        group_size = np.bincount(placed_group, minlength=groups.shape[0])
        unjudged = self._minor & ~np.isin(np.arange(len(self._minor)), self._units)
        for part, shares, wanted, home, size, reason in (
            (SPELLING, units, unjudged, self._unit_row, self._unit_size, ODD_SPELLING),
            (GROUP, groups, group_size > 0, group_row, group_size, ODD_GROUP),
        ):
            kept = wanted[shares.row] & (shares.data < 1)
            number, other = shares.row[kept], shares.col[kept]
            reasons = np.where(home[number] == other, reason, SAMPLED)
            found.append(_found(part, number, home[number], other, size[number], shares.data[kept], reasons, UNSEEN))
        return found

    @cached_property
    def _documents(self) -> tuple[Ints, sparse.csr_array, Floats, Floats]:
        """Each mention's document, each unit's uses in each document, each row's circle, and their sum by document."""
        mentions = self._result.mentions
        ids = as_text(mentions["doc_id"]) if "doc_id" in mentions else pd.Series("", mentions.index)
        document = ids.factorize()[0]
        uses = _table(self._unit[self._placed], document[self._placed], (len(self._unit_row), document.max() + 1))
        presence = (self._in_row @ uses).sign()
        circle = circles(presence)
        return document, uses, circle, presence.T @ circle

    def _item_variants(self) -> pd.DataFrame:
        """The words of the items: the largest rows, then the largest units, then each unit's row without it."""
        variants, rows, units = self._result.variants, len(self._largest), len(self._units)
        rank = lookup(self._rank, self._places(variants["entity"]))
        shown: dict[int, dict[tuple[str, str], int]] = defaultdict(dict)
        listed = (variants[name][rank >= 0].tolist() for name in ("column", "value", "mention_count"))
        for row, column, value, count in zip(rank[rank >= 0].tolist(), *listed, strict=True):
            shown[row][column, value] = count
        first = first_by(self._unit[self._placed], len(self._unit_row), self._placed)[self._units]
        for place, spelling in enumerate(self._result.mentions["mention"].iloc[first]):
            unit = self._units[place]
            whole = shown[self._rank[self._unit_row[unit]]]
            shown[rows + place] = own = dict.fromkeys(shown_by(spelling, list(whole)), self._unit_size[unit])
            shown[rows + units + place] = {word: count - own.get(word, 0) for word, count in whole.items()}
        records = [(item, *word, count) for item, words in shown.items() for word, count in words.items() if count > 0]
        return pd.DataFrame(records, columns=["item", "column", "value", "mention_count"])

    def _by_looks(self) -> list[pd.DataFrame]:
        """Each large row and unit shares out its chance among the rows that fit it, and being on its own."""
        largest, units = self._largest, self._units
        count, home = len(largest), self._rank[self._unit_row[units]]
        _, uses, _, subject = self._documents
        row_uses = self._in_row[largest] @ uses
        present = sparse.vstack([row_uses, uses[units], row_uses[home] - uses[units]], format="csr").sign()
        unit_size = self._unit_size[units]
        size = np.concatenate([self._size[largest], unit_size, self._size[largest][home] - unit_size])
        circle, shared = unit_length(present @ unit_length(subject)), (present @ present.T).toarray()
        overlap = shared / np.sqrt(np.outer(shared.diagonal(), shared.diagonal()))
        prior = np.maximum(circle @ circle.T, 0.1) ** 4 * np.sqrt(size) * (0.1 + overlap)
        odds, sharing, whole = compare_words(self._item_variants(), len(size))

        def against_rows(matrix: NDArray[Any]) -> NDArray[Any]:
            """Rows and units by rows, where a unit meets its own row without itself."""
            part, places = matrix[: count + len(units), :count].copy(), count + np.arange(len(units))
            part[places, home] = matrix[places, places + len(units)]
            return part

        weight, sharing = against_rows(prior), against_rows(sharing)
        np.fill_diagonal(weight[:count], 0)
        weight *= against_rows(odds) / np.maximum(weight.sum(axis=1, keepdims=True), 1e-9)
        pulls = sparse.vstack([self._pulls[1][largest], self._pulls[0][units]], format="csr")[:, largest].toarray()
        # Where names are shared, the model has weighed all there is. Elsewhere it has had little to go on.
        documents = shared.diagonal()[: len(weight), None]
        seen = documents / (documents + FEW_DOCUMENTS)
        weight *= sharing * (0.02 + 10 * pulls) + (1 - sharing) * (seen + 2 * pulls)
        weight[self._other_type() & (sharing == 0)] = 0
        for a, b in self._apart:
            if min(self._rank[a], self._rank[b]) >= 0:
                weight[self._rank[a], self._rank[b]] = 0
        alone = np.where(whole[:count], ALONE_WHOLE, ALONE_PARTIAL)[:, None]
        either = weight[:count] / (alone + weight[:count].sum(axis=1, keepdims=True))
        either = np.maximum(np.maximum(either, either.T), pulls[:count])
        np.fill_diagonal(either, 0)
        chance = weight / (ALONE_UNIT + weight.sum(axis=1, keepdims=True))
        reason = np.select([pulls > 0.2, sharing > 0], [SAMPLED, SHARED], FITTING)
        reason[count + np.arange(len(units)), home] = ODD_SPELLING

        row, other = np.nonzero(np.tril(either > 0.01))
        unit, target = np.nonzero((chance[count:] > 0.01) | (reason[count:] == ODD_SPELLING))
        at = count + unit, target
        return [
            _found(ROW, largest[row], largest[row], largest[other], size[row], either[row, other], reason[row, other]),
            _found(
                SPELLING, units[unit], largest[home[unit]], largest[target], unit_size[unit], chance[at], reason[at]
            ),
        ]

    def _other_type(self) -> Flags:
        """The largest rows and units by the largest rows: where one is a person and the other an organisation."""
        kinds = self._result.row_kinds.to_numpy()
        side = (kinds == "PER").astype(np.int8) - (kinds == "ORG")
        return np.outer(side[np.concatenate([self._largest, self._unit_row[self._units]])], side[self._largest]) < 0

    def _two_subjects(self) -> pd.DataFrame:
        """Part each large row's mentions in two by their documents' subjects, and see how unlike the halves are."""
        document, _, circle, subject = self._documents
        held = self._placed[self._rank[self.row[self._placed]] >= 0]
        place, keys = pd.factorize(pair_keys(self._rank[self.row[held]], document[held]))
        largest, rank, count = self._largest, keys >> 32, np.bincount(place)
        vectors = unit_length(subject[keys & 0xFFFFFFFF] - circle[largest[rank]])

        def centres(chosen: Flags | Floats) -> Floats:
            return unit_length(_table(rank, np.arange(len(rank)), (len(largest), len(rank)), chosen) @ vectors)

        def fit(centre: Floats) -> Floats:
            return np.einsum("ij,ij->i", vectors, centre[rank])

        # Start from the main axis along which the row's documents differ, found by power iteration.
        documents = np.bincount(rank)
        side = -fit(centres(rank >= 0))
        for _ in range(4):
            side = fit(centres(side - (np.bincount(rank, side) / documents)[rank]))
        strays = side > (np.bincount(rank, side) / documents)[rank]
        for _ in range(2):
            most, rest = centres(~strays), centres(strays)
            strays = fit(rest - most) > 0
        strays ^= (2 * np.bincount(rank, count * strays) > self._size[largest])[rank]
        self._strays[held] = strays[place]
        fewer = np.minimum(np.bincount(rank, strays), np.bincount(rank, ~strays))
        unlike = (1 - np.clip((most * rest).sum(axis=1), 0, 1)) * (fewer > 0)
        # In a corpus of unrelated documents, every row that is in two of them looks divided.
        usual = np.median(unlike[fewer > 0]) if np.count_nonzero(fewer) > 4 else 0
        same = 1 - 0.9 * np.maximum(unlike - usual, 0) ** 2
        return _found(SUBJECT, largest, largest, largest, np.bincount(rank, count * strays), same, UNRELATED)
