"""The logistic regression that estimates whether a question's two sides are one entity."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

from canon.arrays import Floats, Ints

CASES = ("two rows", "other row", "own row")
"""A row may be set against another row, and a part of a row against another row or against the rest of its own."""
TWO_ROWS, OTHER_ROW, OWN_ROW = range(len(CASES))

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
NEWTON_STEPS, LEAST_GAIN = 50, 1e-7

Weights = Mapping[str, Mapping[str, float]]


@cache
def default_weights() -> dict[str, dict[str, float]]:
    """For each of the `CASES`, the weight of each feature."""
    return json.loads(WEIGHTS_FILE.read_bytes())


def log_odds(features: pd.DataFrame, case: Ints, weights: Weights) -> Floats:
    by_case = np.array([[weights[name][feature] for feature in features] for name in CASES])
    return np.einsum("ij,ij->i", features.to_numpy(), by_case[case])


def refit(
    weights: Weights, features: pd.DataFrame, case: Ints, same: Floats, importance: Floats, spread: Floats
) -> dict[str, dict[str, float]]:
    """The most probable weights after these examples, under a normal prior around `weights`.

    Each weight changes by a part that all cases share and by a part of its own. `spread` has the standard deviation of
    both for each feature. An example counts `importance` times.
    """
    scaled, offset = features.to_numpy() * spread, log_odds(features, case, weights)
    design = np.hstack([scaled, *(scaled * (case == own)[:, None] for own in range(len(CASES)))])

    def loss(change: Floats) -> float:
        odds = offset + design @ change
        return change @ change / 2 - importance @ (same * log_expit(odds) + (1 - same) * log_expit(-odds))

    change = np.zeros(design.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = expit(offset + design @ change)
        gradient = design.T @ (importance * (chance - same)) + change
        hessian = (design.T * (importance * chance * (1 - chance))) @ design + np.eye(len(change))
        step, before = np.linalg.solve(hessian, gradient), loss(change)
        if gradient @ step < LEAST_GAIN:
            break
        while loss(change - step) > before:
            step /= 2
        change -= step
    shared, *own = change.reshape(-1, len(spread)) * spread
    return {
        name: {feature: weights[name][feature] + float(by) for feature, by in zip(features, shared + part, strict=True)}
        for name, part in zip(CASES, own, strict=True)
    }
