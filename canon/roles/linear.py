"""Log-linear scores over named features, whose weights are a JSON file."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Floats, Ints
from canon.roles.lexicon import DATA

Weights = Mapping[str, Floats]


class Feature(NamedTuple):
    """Each case takes one of `size` weights, the one at `code`, and multiplies it by `value`."""

    code: Ints
    size: int
    value: Floats | Flags | float = 1.0

    def by(self, other: "Feature") -> "Feature":
        """A weight for each pair of the two features' codes."""
        code = self.code.astype(np.int32) * other.size + other.code
        return Feature(code, self.size * other.size, self.value * other.value)

    def times(self, value: Floats | Flags) -> "Feature":
        return self._replace(value=self.value * value)

    def take(self, cases: Ints) -> "Feature":
        value = self.value[cases] if isinstance(self.value, np.ndarray) else self.value
        return Feature(self.code[cases], self.size, value)


def flag(holds: Flags) -> Feature:
    return Feature(holds.astype(np.int8), 2)


def amount(value: Floats | Flags) -> Feature:
    return Feature(np.zeros(len(value), np.int8), 1, value)


def binned(value: Ints | Floats, edges: Sequence[float]) -> Feature:
    """Each edge is the least value of a bin."""
    return Feature(np.searchsorted(edges, value, "right"), len(edges) + 1)


def score(features: Mapping[str, Feature], weights: Weights) -> Floats:
    total = np.zeros(len(next(iter(features.values())).code))
    for name, feature in features.items():
        total += (weights[name].take(feature.code) if feature.size > 1 else weights[name]) * feature.value
    return total


@cache
def load_weights(model: str) -> Weights:
    """As scripts/fit_roles.py wrote them."""
    return {name: np.array(values) for name, values in json.loads((DATA / f"{model}.json").read_bytes()).items()}
