"""Finding the places in a result where a same-or-different answer is likely to change most.

A model can be sure and wrong: nothing in their spelling ties “Ada” to “Miss Kell”. So for the larger rows, the chance
that two sides are one entity comes from a logistic regression on the posterior, the fitted model's scores of their
names, and the documents that they share. `scripts/fit_review.py` fits it. It only decides what is worth asking.
"""

import json
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit

from canon.arrays import Flags, Floats, Ints, best_by, first_by, lookup, pair_keys
from canon.results.result import Result
from canon.review.company import counts, row_vectors, two_subjects, unit_length
from canon.review.spellings import spellings_of

ROW, SPELLING, GROUP, SUBJECT = range(4)
REASONS = (
    "Canon put these in one row some of the time.",
    "These names are alike.",
    "These names could be one entity's, and they turn up in the same documents.",
    "This spelling could be somebody else's.",
    "Canon is unsure of these mentions.",
    "This row's mentions come from two unrelated sets of documents.",
)
SAMPLED, ALIKE, IN_COMPANY, ODD_SPELLING, ODD_GROUP, UNRELATED = range(len(REASONS))

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
MOST_ROWS, MOST_UNITS, MOST_ROWS_PARTED = 1_500, 1_000, 300
"""So many of the largest rows and units are weighed by the regression, and so many rows are tried for two subjects."""
NAMESAKES, COMPANIONS = 8, 4
HALVES_CHANCE = 0.15
"""The least chance for two halves of a name, such as Ada and Miss Kell, that are always in the same documents. It is
set by hand, as the labelled sets have too few of them."""
UNLIKE = -10.0
"""The log odds of names that the fitted model does not offer as candidates."""
POSTERIOR_WEIGHT, SUBJECT_WEIGHT, CAUTION = 1.5, 0.3, 1.5
"""How much questions count that come from the posterior alone or from two subjects, and the power to which the chance
of a change is raised, which favours likely changes over large and unlikely ones. Chosen on the sets that are fitted."""


@cache
def default_weights() -> dict[str, dict[str, float]]:
    """The weight of each feature, for each `case` of `Doubts.features`."""
    return json.loads(WEIGHTS_FILE.read_bytes())


def _found(
    part: int | Ints, number: Ints, row: Ints, other: Ints, size: Ints, same: Floats, reason: int | Ints, weight: float
) -> pd.DataFrame:
    columns = {"part": part, "number": number, "row": row, "other": other, "size": size, "same": same}
    return pd.DataFrame(columns | {"reason": reason, "weight": weight})


def _at(matrix: sparse.csr_array, rows: Ints, columns: Ints) -> Floats:
    return np.asarray(matrix[rows, columns]).ravel() if len(rows) else np.empty(0)


class Doubts:
    """Candidate questions. Each sets a part of a row against another row, or against the rest of its own.

    A part is a whole row, a unit (the uses of one spelling in a row), a group, or a row's mentions on another subject.
    Rows are places in the table, so the largest come first.
    """

    def __init__(self, result: Result) -> None:
        self._result, self.row, self._spellings = result, result.table_row, spellings_of(result)
        self._placed = placed = np.flatnonzero(self.row >= 0)
        self._unit = np.full(len(self.row), -1)
        self._unit[placed], keys = pd.factorize(pair_keys(self.row[placed], self._spellings.of_mention[placed]))
        self._unit_row, self._unit_spelling = keys >> 32, keys & 0xFFFFFFFF
        self._unit_size = np.bincount(self._unit[placed], minlength=len(keys))
        self._size = result.table["mention_count"].to_numpy()
        self._in_row = counts(self._unit_row, np.arange(len(keys)), (len(self._size), len(keys)))
        self._large = min(MOST_ROWS, int(np.count_nonzero(self._size)))
        self._main_unit = best_by(self._unit_row, self._unit_size, len(self._size))
        self._minor = self._main_unit[self._unit_row] != np.arange(len(keys))
        minor = np.flatnonzero(self._minor & (self._unit_row < self._large))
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
        found = pd.concat([self._by_regression(), self._by_subject(), *self._by_posterior()], ignore_index=True)
        together, size = (found["row"] == found["other"]).to_numpy(), found["size"].to_numpy()
        home, there = self._size[found["row"]], self._size[found["other"]]
        # What B-cubed gains, in mentions, if the part leaves its row and if it joins the other.
        leaving, joining = size * (home - size) / np.maximum(home, 1), size * there / np.maximum(size + there, 1)
        change = np.where(together, 1 - found["same"], found["same"]).clip(0, 1)
        worth = change**CAUTION * np.where(together, leaving, leaving + joining)
        worth[there == 0] = 0  # A seed with no mentions has nothing to show.
        order = np.argsort(-worth * found["weight"].to_numpy(), kind="stable")
        return found.iloc[order[worth[order] > 1e-4]]

    @cached_property
    def _options(self) -> sparse.csr_array:
        """Groups by rows: the posterior."""
        state = self._result.state
        row = lookup(self._result.frames.rank, state.options["row"].to_numpy())
        group, probability = (state.options[name].to_numpy()[row >= 0] for name in ("group", "probability"))
        return counts(group, row[row >= 0], (len(state.kind), len(self._size)), probability)

    @cached_property
    def _pulls(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Units by rows, and rows by rows: the share of each one's mentions that the posterior gives to each row."""
        shape = len(self._unit_row), self._options.shape[0]
        units = counts(self._unit[self._placed], self._result.group[self._placed], shape) @ self._options
        rows = (self._in_row @ units).multiply(1 / np.maximum(self._size, 1)[:, None])
        near = self._result.state.near_duplicates
        one, other = (self._result.frames.rank[near[side]] for side in ("row", "other"))
        shown = np.minimum(one, other) >= 0
        pairs = counts(one[shown], other[shown], rows.shape, near["probability"].to_numpy()[shown])
        return units.multiply(1 / self._unit_size[:, None]).tocsr(), rows.tocsr().maximum(pairs.maximum(pairs.T))

    def _by_posterior(self) -> list[pd.DataFrame]:
        """Whatever the regression does not weigh, on the model's word alone."""
        units, rows, groups = (shares.minimum(1).tocoo() for shares in (*self._pulls, self._options))
        kept = (rows.row != rows.col) & (np.maximum(rows.row, rows.col) >= self._large)
        row = rows.row[kept]
        found = [_found(ROW, row, row, rows.col[kept], self._size[row], rows.data[kept], SAMPLED, POSTERIOR_WEIGHT)]
        state = self._result.state
        group_row = self._result.frames.rank[state.group_row]
        unweighed = self._minor & ~np.isin(np.arange(len(self._minor)), self._units)
        for part, shares, wanted, home, size, reason in (
            (SPELLING, units, unweighed, self._unit_row, self._unit_size, ODD_SPELLING),
            (GROUP, groups, state.group_size > 0, group_row, state.group_size, ODD_GROUP),
        ):
            kept = wanted[shares.row] & (shares.data < 0.99) & (shares.data > 0)
            number, other = shares.row[kept], shares.col[kept]
            reasons = np.where(home[number] == other, reason, SAMPLED)
            found.append(
                _found(part, number, home[number], other, size[number], shares.data[kept], reasons, POSTERIOR_WEIGHT)
            )
        return found

    @cached_property
    def _company(self) -> tuple[sparse.csr_array, Floats, Floats]:
        """Each unit's uses in each document, each row's vector, and each document's sum of those."""
        document = self._spellings.document
        uses = counts(self._unit[self._placed], document[self._placed], (len(self._unit_row), document.max() + 1))
        presence = (self._in_row @ uses).sign()
        vectors = row_vectors(presence)
        return uses, vectors, presence.T @ vectors

    def _by_subject(self) -> pd.DataFrame:
        _, vectors, subjects = self._company
        rows = np.arange(min(self._large, MOST_ROWS_PARTED))
        held = self._placed[self.row[self._placed] < len(rows)]
        self._strays[held], same = two_subjects(self.row[held], self._spellings.document[held], vectors[rows], subjects)
        return _found(
            SUBJECT, rows, rows, rows, np.bincount(self.row[held], self._strays[held]), same, UNRELATED, SUBJECT_WEIGHT
        )

    def _by_regression(self) -> pd.DataFrame:
        asked, features = self.features()
        same = np.zeros(len(asked))
        for case, weights in default_weights().items():
            chosen = (asked["case"] == case).to_numpy()
            same[chosen] = expit(features.loc[chosen, list(weights)].to_numpy() @ np.array(list(weights.values())))
        # The regression adds what the model cannot see. It never overrules a doubt that the model has.
        pull = expit(features["pull"].to_numpy())
        same = np.where(asked["case"] == "own row", same, np.maximum(same, pull * (pull > 0.01)))
        of_one_sex = features["sexes"].to_numpy() > 0.5
        same = np.maximum(same, HALVES_CHANCE * features["halves and overlap"].to_numpy() * of_one_sex)
        cases = [asked["case"] == "own row", pull > 0.2, features["best name"] > -4]
        reason = np.select(cases, [ODD_SPELLING, SAMPLED, ALIKE], IN_COMPANY)
        return asked.drop(columns="case").assign(same=same, reason=reason, weight=1.0)

    def _name_scores(self, item_of_unit: Ints) -> pd.DataFrame:
        """`item`, `other` and the log odds of their `best` and of their commonest (`main`) spellings."""
        units = pd.DataFrame({"unit": np.flatnonzero(self._unit_row < self._large)})
        units = units.assign(spelling=self._unit_spelling[units["unit"]], size=self._unit_size[units["unit"]])
        units = units.sort_values("size", ascending=False).groupby("spelling").head(NAMESAKES).drop(columns="size")
        pairs = self._spellings.pairs.merge(units).merge(units.set_axis(["there", "other"], axis=1))
        pairs = pairs[pairs["unit"] != pairs["there"]]
        unit, there, log_odds = (pairs[name].to_numpy() for name in ("unit", "there", "log_odds"))
        main = np.where(self._minor[there], UNLIKE, log_odds)
        scores = pd.DataFrame(
            {
                "item": np.append(self._unit_row[unit], item_of_unit[unit]),
                "other": np.tile(self._unit_row[there], 2),
                "best": np.tile(log_odds, 2),
                "main": np.append(np.where(self._minor[unit], UNLIKE, main), main),
            }
        )
        return scores[scores["item"] >= 0].groupby(["item", "other"], as_index=False).max()

    def features(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The questions about large rows and units, each with its `case`, and their features."""
        # The items are the large rows and then the large units. After those come the units' rows without them.
        large, units, (uses, _, subjects) = self._large, self._units, self._company
        rows = np.arange(large)
        home, size = np.append(rows, self._unit_row[units]), np.append(self._size[rows], self._unit_size[units])
        spelling = self._unit_spelling[np.append(self._main_unit[rows], units)]
        row_uses = self._in_row[rows] @ uses
        present = sparse.vstack([row_uses, uses[units], row_uses[home[large:]] - uses[units]], format="csr").sign()
        documents, direction = present.sum(axis=1), unit_length(present @ unit_length(subjects))
        shared = (present[: len(home)] @ present[:large].T).tocsr()
        pulls = sparse.vstack([self._pulls[1][rows], self._pulls[0][units]], format="csr")[:, :large]
        kind = self._result.row_kinds.to_numpy()[rows]

        names = self._name_scores(lookup(large + np.arange(len(units)), first_by(units, len(self._unit_row))))
        near = shared[:MOST_ROWS_PARTED, :MOST_ROWS_PARTED].toarray()[:large]
        near *= (kind[: len(near), None] == kind[: len(near)]) * np.tri(len(near), k=-1) / documents[: len(near)] ** 0.5
        companions = np.argsort(-near, axis=1, kind="stable")[:, :COMPANIONS]
        with_company, place = np.nonzero(np.take_along_axis(near, companions, axis=1))
        pulled, likely = (pulls > 0.01).tocoo(), names[names["best"] > UNLIKE + 2]
        item = np.concatenate([pulled.row, likely["item"], with_company, np.arange(large, len(home))])
        other = np.concatenate([pulled.col, likely["other"], companions[with_company, place], home[large:]])
        # The part is always the smaller side.
        item, other = np.maximum(item, other), np.minimum(item, other)
        kept = (item != other) & (size[item] <= size[other])
        keys = np.unique(pair_keys(item[kept], other[kept]))
        item, other = keys >> 32, keys & 0xFFFFFFFF

        is_row, at_home = item < large, home[item] == other
        versus = np.where(at_home, item + len(units), other)
        both = np.where(at_home, 0, _at(shared, item, other))
        both[at_home] = present[item[at_home]].multiply(present[versus[at_home]]).sum(axis=1)
        pull = np.maximum(_at(pulls, item, other), is_row * _at(pulls, other, home[item]))
        sure = logit(np.clip(_at(pulls, np.arange(len(home)), home), 0.01, 0.999))
        scored = names.set_index(["item", "other"]).reindex(pd.MultiIndex.from_arrays([item, other])).fillna(UNLIKE)
        best, main = (np.clip(scored[name].to_numpy(np.float64), UNLIKE, 6) for name in ("best", "main"))
        overlap, is_person = both / documents[item], kind[other] == "PER"
        is_short, sex = self._spellings.words[spelling] < 2, self._spellings.sex[spelling]
        saluted = self._spellings.saluted[spelling]
        are_halves = is_person & is_short[item] & is_short[other] & (saluted[item] != saluted[other])
        features = {
            "constant": np.ones(len(item)),
            "pull": logit(np.clip(pull, 0.003, 0.997)),
            "sure of the part": sure[item],
            "sure of the other": sure[other],
            "best name": best,
            "main name": main,
            "no name alike": best <= UNLIKE,
            "size": np.log(size[item]),
            "size of the other": np.log(size[other]),
            "documents": np.log(documents[item]),
            "overlap": overlap,
            "overlap of the other": both / np.maximum(documents[versus], 1),
            "overlap and name": overlap * (best - UNLIKE) / -UNLIKE,
            "subject": np.einsum("ij,ij->i", direction[item], direction[versus]),
            "one word": is_short[item],
            "one word in the other": is_short[other],
            "one word of a person": is_person & (is_short[item] != is_short[other]),
            "halves of a name": are_halves,
            "halves and overlap": are_halves * overlap,
            "person": is_person,
            "person and name": is_person * best,
            "other kind": kind[home[item]] != kind[other],
            "sexes": sex[item] * sex[other],
        }
        asked = {
            "part": np.where(is_row, ROW, SPELLING),
            "number": np.append(rows, units)[item],
            "row": home[item],
            "other": other,
            "size": size[item],
            "case": np.select([is_row, at_home], ["two rows", "own row"], "other row"),
        }
        return pd.DataFrame(asked), pd.DataFrame(features).astype(np.float64)
