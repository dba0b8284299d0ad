"""Refitting the queue's regression on the user's answers so far, so that it asks more of what turns out to be wrong."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from canon.arrays import Ints, Ragged
from canon.results.corrections import with_decisions
from canon.results.result import Baseline, Result
from canon.results.rules import Decision, standing
from canon.review.pairs import Pairs
from canon.review.regression import OWN_ROW, Weights, default_weights, refit
from canon.review.sides import Sides

SPREAD, CONSTANT_SPREAD = 0.1, 0.4
"""How far a corpus's weights are expected to lie from those that ship: in log odds for one standard deviation of a
feature, and for the constant."""


class _Asked(NamedTuple):
    """The pairs of the run's own table. An answer changes the table, so its question is looked up here."""

    sides: Sides
    holders: Ragged  # for each mention, the sides that hold it, its row first
    line: dict[tuple[int, int], int]  # by part and other
    case: Ints
    features: pd.DataFrame

    def find(self, part: Ints, other: Ints, whole_row: bool) -> int | None:
        """The line of the smallest side that can hold `part`, set against the row of `other`."""
        own, theirs = self.holders.at(part[0]).tolist(), self.holders.at(other[0]).tolist()
        fitting = own[:1] if whole_row else [side for side in own if self.sides.size[side] >= len(part)]
        if not (fitting and theirs) or (side := min(fitting, key=lambda side: self.sides.size[side])) in theirs:
            return None
        return self.line.get((max(side, theirs[0]), min(side, theirs[0])))


_known: WeakKeyDictionary[Baseline, _Asked] = WeakKeyDictionary()


def _asked(result: Result) -> _Asked:
    if result.baseline not in _known:
        pairs = Pairs(with_decisions(result, result.baseline.bound))
        held = pairs.sides.mentions
        holders = Ragged.from_pairs(held.values, held.owners, len(result.inputs))
        line = {pair: n for n, pair in enumerate(zip(pairs.part.tolist(), pairs.other.tolist(), strict=True))}
        _known[result.baseline] = _Asked(pairs.sides, holders, line, pairs.case, pairs.features())
    return _known[result.baseline]


def learned_weights(result: Result, decisions: Sequence[Decision]) -> Weights:
    """The weights after the decisions that were made since the run and that answer a question about its table."""
    bound = set(result.baseline.bound)
    rules = [rule for rule in standing(decisions) if len(rule.sides) == 2 and rule.decision not in bound]
    if not rules or not (result.baseline.state.row >= 0).any():
        return default_weights()
    asked, same = _asked(result), {}
    for rule in reversed(rules):
        line = asked.find(rule.sides[0], rule.sides[1], whole_row=rule.decision.kind == "merge")
        # A decision about two rows that the run had as one answers another question than this line's.
        if line is not None and (asked.case[line] == OWN_ROW) == (rule.decision.kind in ("confirm", "split")):
            same[line] = not rule.decision.separates
    lines, answers = np.array(list(same), np.int64), np.array(list(same.values()), np.float64)
    spread = SPREAD / np.maximum(asked.features.std(ddof=0), 0.3)
    spread["constant"] = CONSTANT_SPREAD
    examples = asked.features.iloc[lines], asked.case[lines], answers, np.ones(len(lines))
    return refit(default_weights(), *examples, spread.to_numpy())
