"""Finding the places in a result where a same-or-different answer is likely to change most.

A model can be sure and wrong: nothing in their spelling ties “Ada” to “Miss Kell”. So the chance that two sides are one
entity comes from a logistic regression on the posterior, their names, and the documents and values that they share.
`scripts/fit_review.py` fits it. It only decides what is worth asking.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from canon.arrays import Flags, Floats, Ints
from canon.results.result import Result
from canon.review.company import two_subjects
from canon.review.pairs import Pairs
from canon.review.regression import OTHER_ROW, OWN_ROW, Weights, log_odds
from canon.review.sides import LEAST_DOUBT
from canon.review.spellings import spellings_of

REASONS = (
    "Canon put these in one row some of the time.",
    "These names are alike.",
    "These records have values in common.",
    "These names could be one entity's, and they turn up in the same documents.",
    "This spelling could be somebody else's.",
    "Canon is unsure of these mentions.",
    "This row's mentions come from two unrelated sets of documents.",
    "These records differ from the rest of their row.",
)
SAMPLED, ALIKE, SHARING, IN_COMPANY, ODD_SPELLING, ODD_GROUP, UNRELATED, ODD_VALUE = range(len(REASONS))

MOST_ROWS_PARTED = 300
"""So many of the largest rows are tried for two subjects."""
HALVES_CHANCE = 0.15
"""The least chance for two halves of a name, such as Ada and Miss Kell, that are always in the same documents. It is
set by hand, as the labelled sets have too few of them."""
SUBJECT_WEIGHT, PARTING_WEIGHT, CAUTION = 0.3, 0.5, 1.5
"""How much a question counts that may part a row by subject or otherwise, and the power to which the chance of a change
is raised, which favours likely changes over large and unlikely ones. Chosen on the sets that are fitted."""
PULL_KEPT = 0.4
"""A part's chance for another row is at least this share of the posterior's, as few labelled parts belong in one."""
LEAST_WORTH = 1e-4


class Doubts:
    """Candidate questions. Each sets a row against another, or a part of a row against another or the rest of its own.

    A part is a spelling, a group, or a row's mentions on another subject. The result has a row with mentions.
    """

    def __init__(self, result: Result) -> None:
        self._pairs, self._document = Pairs(result), spellings_of(result).document
        self._sides = self._pairs.sides
        self._strays = np.zeros(len(self._document), np.bool_)

    def mentions(self, side: int, reason: int) -> Flags:
        """The mentions that a candidate asks about."""
        chosen = np.zeros(len(self._document), np.bool_)
        chosen[self._sides.mentions.at(side)] = True
        return chosen & self._strays if reason == UNRELATED else chosen

    def candidates(self, weights: Weights) -> pd.DataFrame:
        """`side`, `row` and `other` (places in the table), `same` (a probability) and `reason`; the best first."""
        found = pd.concat([self._by_regression(weights), self._by_subject()], ignore_index=True)
        change = np.where(found["row"] == found["other"], 1 - found["same"], found["same"])
        worth = change**CAUTION * found["stake"].to_numpy()
        order = np.argsort(-worth, kind="stable")
        return found.iloc[order[worth[order] > LEAST_WORTH]]

    def _frame(self, side: Ints, other: Ints, same: Floats, reason: int | Ints, stake: Floats) -> pd.DataFrame:
        row, other = self._sides.table_row[[self._sides.home[side], other]]
        return pd.DataFrame({"side": side, "row": row, "other": other, "same": same, "reason": reason, "stake": stake})

    def _by_subject(self) -> pd.DataFrame:
        vectors, subjects = self._pairs.subjects
        rows = np.arange(min(self._sides.rows, MOST_ROWS_PARTED))
        held = self._sides.mentions.take(rows)
        strays, same = two_subjects(held.owners, self._document[held.values], vectors[rows], subjects)
        self._strays[held.values] = strays
        size = np.bincount(held.owners, strays)
        return self._frame(rows, rows, same, UNRELATED, SUBJECT_WEIGHT * size * (1 - size / held.lengths))

    def _by_regression(self, weights: Weights) -> pd.DataFrame:
        pairs, features = self._pairs, self._pairs.features()
        same, within = expit(log_odds(features, pairs.case, weights)), pairs.case == OWN_ROW
        are_halves = features["halves and overlap"].to_numpy() * (features["sexes"].to_numpy() > 0.5)
        same = np.maximum(same, HALVES_CHANCE * are_halves)
        pull = expit(features["pull"].to_numpy())
        same = np.maximum(same, PULL_KEPT * pull * (pairs.case == OTHER_ROW) * (pull > LEAST_DOUBT))
        reasons = {
            ODD_VALUE: within & (features["unshared values"] > 0),
            ODD_GROUP: within & (features["group"] > 0),
            ODD_SPELLING: within,
            SAMPLED: pull > 0.2,
            ALIKE: (features["best name"] > -4) | (features["letters within"] > 0.8),
            SHARING: features["shared values"] > 0,
        }
        reason = np.select(list(reasons.values()), list(reasons), IN_COMPANY)
        return self._frame(pairs.part, pairs.other, same, reason, pairs.stake * np.where(within, PARTING_WEIGHT, 1))
