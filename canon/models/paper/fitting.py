"""The M-step: the feature weights β and the concentration τ."""

import math

import numpy as np
from scipy.optimize import minimize
from scipy.special import digamma, gammaln

from canon.arrays import Floats

LARGEST_WEIGHT = 30.0
"""Where weights stop when the penalty is too small to hold them."""


def log_choice(patterns: Floats, beta: Floats) -> Floats:
    """(patterns, columns) log p(c | f)."""
    scores = patterns @ beta.T
    scores -= scores.max(axis=1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def fit_beta(patterns: Floats, counts: Floats, penalty: float, start: Floats) -> Floats:
    """Maximise Σ counts · log p(c | f) - penalty · |β|, by L-BFGS-B on β's positive and negative parts."""
    scale = max(float(counts.sum()), 1.0)
    totals = counts.sum(axis=1, keepdims=True)

    def weights(parts: Floats) -> Floats:
        return (parts[: start.size] - parts[start.size :]).reshape(start.shape)

    def loss(parts: Floats) -> tuple[float, Floats]:
        logs = log_choice(patterns, weights(parts))
        gradient = ((np.exp(logs) * totals - counts).T @ patterns).ravel()
        value = penalty * parts.sum() - (counts * logs).sum()
        return value / scale, np.concatenate([penalty + gradient, penalty - gradient]) / scale

    parts = np.clip(np.concatenate([start.ravel(), -start.ravel()]), 0, LARGEST_WEIGHT)
    bounds = [(0, LARGEST_WEIGHT)] * len(parts)
    options = {"maxiter": 200, "gtol": 1e-7}
    return weights(minimize(loss, parts, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x)


def fit_tau(new_rows: float, mentions: int, seeds: int, start: float) -> float:
    """Maximise the probability that the mentions open `new_rows` rows (a mean over samples) beyond the seeds'."""

    def loss(logs: Floats) -> tuple[float, Floats]:
        tau = math.exp(logs[0])
        value = gammaln(seeds + mentions + tau) - gammaln(seeds + tau) - new_rows * logs[0]
        return value, np.array([tau * (digamma(seeds + mentions + tau) - digamma(seeds + tau)) - new_rows])

    bounds = [(math.log(1e-3), math.log(10.0 * max(mentions, 1)))]
    return math.exp(minimize(loss, [math.log(start)], jac=True, method="L-BFGS-B", bounds=bounds).x[0])


def log_polya(counts: Floats, prior: Floats) -> float:
    """The log probability of sequences with these counts, one for each line, with a Dirichlet summed out."""
    total = prior.sum(axis=-1)
    outer = gammaln(total) - gammaln(total + counts.sum(axis=-1))
    return float((gammaln(prior + counts) - gammaln(prior)).sum() + outer.sum())
