"""Fitting the calibration step to whether whole runs placed each mention rightly."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from fitting.descent import Recipe, fit_network
from fitting.labelled import WEIGHTS
from fitting.runs import run_with
from scipy.special import expit

from canon.arrays import Floats
from canon.models.document.calibration import calibrated
from canon.models.document.network import Network, Weights

RECIPE = Recipe(units=8, members=3, steps=600, decay=3e-4, rarity=0)
BATCHES = 20


class Outcomes(NamedTuple):
    """One line for each group that has labels."""

    features: Floats
    share: Floats  # of the samples
    right: Floats  # the share of its labelled mentions that are placed rightly
    weight: Floats


def outcomes(share: float, mentions: pd.DataFrame, documents: pd.DataFrame | None, links: Network) -> Outcomes:
    """A mention is placed rightly when its row and its gold entity each hold most of the other.

    The weights add up to `share`.
    """
    model, snapshot = run_with(Weights(links, calibration=links), mentions, documents)  # its calibration is not called
    posterior = snapshot.posterior()
    found = pd.DataFrame({"gold": mentions["gold_entity"].to_numpy(), "group": model.group}).query(
        "gold != '' and group >= 0"
    )
    found["row"] = posterior.row[found["group"]]
    counts = found[["gold", "row"]].value_counts().reset_index()
    home = counts.drop_duplicates("gold").merge(counts.drop_duplicates("row")).set_index("gold")["row"]
    right = (found["gold"].map(home) == found["row"]).groupby(found["group"]).agg(["mean", "size"])
    features = model.calibration_features(posterior.consensus, posterior.share)[right.index]
    return Outcomes(
        features,
        posterior.share[right.index],
        right["mean"].to_numpy(),
        share * right["size"].to_numpy() / max(len(found), 1),
    )


def fit_calibration(sets: Mapping[str, list[Outcomes]]) -> Network:
    """Minimise the log loss."""
    parts = [own._replace(weight=own.weight * WEIGHTS[name]) for name, corpora in sets.items() for own in corpora]
    every = Outcomes(*map(np.concatenate, zip(*parts, strict=True)))
    order, scale = np.random.default_rng(0).permutation(len(every.weight)), BATCHES / every.weight.sum()
    batches = [Outcomes(*(column[order[first::BATCHES]] for column in every)) for first in range(BATCHES)]

    def gradient_of(batch: Outcomes, output: Floats) -> Floats:
        probability = calibrated(batch.share, output[:, 0])
        error = (probability - batch.right) / (1 - probability) * expit(-output[:, 0])
        return (error * batch.weight * scale).astype(np.float32)[:, None]

    return fit_network(batches, lambda batch: batch.features, gradient_of, 1, RECIPE)
