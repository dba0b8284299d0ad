"""A maximum-entropy classifier over sparse features, with a zero-mean Gaussian prior on its weights."""

from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from canon.tagging.engine.network import softmax
from canon.tagging.nominal.progress import Advance, quietly

if TYPE_CHECKING:
    from scipy import sparse

MOST_ITERATIONS = 100
# The search ends when a step lowers the loss by less than this share. Going further leaves held-out F as it is.
TOLERANCE = 5e-4
# A typical p(1 - p) of a fitted example. It only preconditions the search: the optimum does not depend on it.
TYPICAL_CURVATURE = 0.02


def fit(
    features: "sparse.csr_array",
    labels: NDArray,
    classes: int,
    *,
    variance: float | None,
    free: NDArray | None = None,
    counts: NDArray | None = None,
    offsets: NDArray | None = None,
    tolerance: float = TOLERANCE,
    advance: Advance = quietly,
) -> NDArray:
    """Return the weights, features by classes, that maximise the log-likelihood minus |w|² / (2 variance).

    Without a variance there is no prior, and the search ends after MOST_ITERATIONS.
    `free` marks the weights that may leave zero (by default all), and `counts` says how often each row counts.
    `offsets` are added to the rows' scores. Where they come from earlier weights, the result is the change to those.
    """
    from scipy.optimize import minimize

    features = features.astype(np.float32, copy=False)
    weights = np.zeros((features.shape[1], classes), np.float32)
    cells = np.arange(weights.size) if free is None else np.flatnonzero(free)
    if not len(cells):
        return weights
    precision = 0.0 if variance is None else 1 / variance
    counts = np.ones(len(labels), np.float32) if counts is None else counts
    mass = (features.power(2).T @ np.ones(len(labels), np.float32)).astype(float)
    scale = 1 / np.sqrt(TYPICAL_CURVATURE * mass[cells // classes] + max(precision, 0.1))
    truth = np.arange(len(labels)), labels

    def objective(point: NDArray) -> tuple[float, NDArray]:
        values = point * scale
        weights.ravel()[cells] = values
        scores = features @ weights
        if offsets is not None:
            scores += offsets
        residual, normaliser = softmax(scores)
        loss = ((normaliser - scores[truth]) * counts).sum(dtype=float) + precision * (values @ values) / 2
        residual[truth] -= 1
        residual *= counts[:, None]
        return loss, ((features.T @ residual).ravel()[cells] + precision * values) * scale

    point = np.zeros(len(cells))
    options = {"maxiter": MOST_ITERATIONS, "ftol": tolerance, "maxcor": 6}
    shares = (iteration / MOST_ITERATIONS for iteration in count(1))
    best = minimize(
        objective, point, jac=True, method="L-BFGS-B", options=options, callback=lambda _: advance(next(shares))
    )
    weights.ravel()[cells] = best.x * scale
    return weights


def seen_pairs(features: "sparse.csr_array", labels: NDArray, classes: int) -> NDArray:
    """How often each feature occurs with each class."""
    return features.T @ np.eye(classes, dtype=np.float32)[labels]
