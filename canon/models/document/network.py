"""The fitted weights: a small network that turns the features of two names into a weight for each situation."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import as_file, files
from typing import NamedTuple

import numpy as np

from canon.arrays import Floats
from canon.models.document.options import SITUATION
from canon.network import Network

VERSION = 1
"""Raise it when the features change, so that the weights saved with older runs are not applied to them."""
FACTORS = ("name", "document", "popularity", "context")
IN_FACTOR = np.array([[factor == own for factor in FACTORS] for own in SITUATION.values()], np.float32)


class Weights(NamedTuple):
    links: Network
    """Pair features in, a weight for each feature of `SITUATION` out. Their dot product is an option's log odds."""

    calibration: Network
    """The features of a group's place in the table in, the log odds that the samples missed nothing out."""

    def to_arrays(self) -> dict[str, Floats]:
        networks = self._asdict().items()
        arrays = {f"{part}.{name}": array for part, network in networks for name, array in network._asdict().items()}
        return arrays | {"weights version": np.array(VERSION)}

    @staticmethod
    def are_in(arrays: Mapping[str, Floats]) -> bool:
        """Whether the arrays hold weights for today's features. A later release may compare names otherwise."""
        if int(arrays.get("weights version", 0)) != VERSION:
            return False
        return arrays["links.linear"].shape == default_weights().links.linear.shape

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> "Weights":
        return cls(*(Network(*(arrays[f"{part}.{name}"] for name in Network._fields)) for part in cls._fields))


@cache
def default_weights() -> Weights:
    with as_file(files("canon.models.document") / "weights.npz") as path, np.load(path) as arrays:
        return Weights.from_arrays(arrays)


def list_log_odds(features: Floats, network: Network) -> Floats:
    """The log odds that two names of a bare list are one entity, from their pair features."""
    return network(features)[:, : list(SITUATION).index("bare_list") + 1].sum(axis=1)
