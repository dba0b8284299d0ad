"""The small network that the fitted models of names share."""

from typing import NamedTuple

import numpy as np

from canon.arrays import Floats


class Network(NamedTuple):
    """One hidden layer of rectified linear units, beside a linear path."""

    hidden: Floats  # (inputs, units)
    hidden_bias: Floats
    output: Floats  # (units, outputs)
    linear: Floats  # (inputs, outputs)
    bias: Floats

    def __call__(self, features: Floats) -> Floats:
        active = features @ self.hidden
        active += self.hidden_bias
        return np.maximum(active, 0, out=active) @ self.output + features @ self.linear + self.bias
