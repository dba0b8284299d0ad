"""Learning from the user's decisions, so that they move the run's weights and not only their own names."""

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints, Ragged, best_by, pair_keys
from canon.models.constraints import Bundles
from canon.models.document.graph import Graph
from canon.models.document.network import Network
from canon.models.document.study import Study

PRIOR_DEVIATION = 0.15
"""Of the change to each feature's weight, in log odds."""
MOST_EXAMPLES = 2_000
NEWTON_STEPS = 8


def _examples(study: Study, graph: Graph, bundles: Bundles) -> tuple[Ints, Floats]:
    """For each decided name and each bundle that it is in or apart from, its strongest link there; and the answer."""
    bundle, name = study.groups.bundle, study.scopes.name
    one, other = bundle[graph.group], bundle[graph.target]
    links = np.flatnonzero((np.minimum(one, other) >= 0) & (name[graph.group] != name[graph.target]))
    one, other = one[links], other[links]
    apart = np.isin(pair_keys(np.minimum(one, other), np.maximum(one, other)), pair_keys(*bundles.apart.T))
    links = links[apart | (one == other)]
    example = pd.MultiIndex.from_arrays(
        [name[graph.group[links]], bundle[graph.group[links]], bundle[graph.target[links]]]
    )
    number, distinct = example.factorize()
    links = links[best_by(number, graph.log_odds[links], len(distinct))][:MOST_EXAMPLES]
    return links, (bundle[graph.group[links]] == bundle[graph.target[links]]).astype(np.float64)


def _features(study: Study, graph: Graph, links: Ints) -> Floats:
    pairs, short, full = study.pairs, study.scopes.name[graph.group[links]], study.scopes.name[graph.target[links]]
    with_rivals = Ragged(pairs.starts, pairs.full).places(np.unique(short))
    place = np.searchsorted(pair_keys(pairs.short[with_rivals], pairs.full[with_rivals]), pair_keys(short, full))
    return pairs.features(with_rivals)[place]


def fit_change(features: Floats, log_odds: Floats, answer: Floats, deviation: float) -> Floats:
    """The weights of a logistic regression that starts from `log_odds`, with a Gaussian prior of this deviation."""
    precision, change = np.eye(features.shape[1]) / deviation**2, np.zeros(features.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-log_odds - features @ change))
        # The curvature is bounded from below, which keeps each step from overshooting.
        curvature = features.T * np.maximum(chance * (1 - chance), 0.05) @ features + precision
        change += np.linalg.solve(curvature, features.T @ (answer - chance) - precision @ change)
    return change


def taught_network(network: Network, study: Study, graph: Graph, bundles: Bundles) -> Network | None:
    """The network after a logistic regression on the decided links of `graph`, or None if there are none."""
    if not bundles.size:
        return None
    links, answer = _examples(study, graph, bundles)
    if not len(links):
        return None
    change = fit_change(
        _features(study, graph, links).astype(np.float64), graph.log_odds[links], answer, PRIOR_DEVIATION
    )
    linear = network.linear.copy()
    linear[:, 0] += change  # the first output counts in every situation
    return network._replace(linear=linear)
