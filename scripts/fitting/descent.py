"""Fitting a `Network` by minibatch gradient descent."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from fitting.examples import Examples
from scipy import sparse

from canon.arrays import Floats
from canon.network import Network

Batch = TypeVar("Batch")


class Recipe(NamedTuple):
    units: int = 20
    members: int = 4  # networks fitted apart, and averaged
    steps: int = 2000
    rate: float = 0.01
    decay: float = 8e-4  # the L2 penalty, against a loss that is a weighted mean
    rarity: float = 1.5  # how far the penalty on a feature falls with its root mean square
    dropout: float = 0.2


def fit_network(
    batches: Sequence[Batch],
    features_of: Callable[[Batch], Floats],
    gradient_of: Callable[[Batch, Floats], Floats],
    outputs: int,
    recipe: Recipe,
) -> Network:
    """`gradient_of(batch, outputs)` is the gradient of the batch's loss with respect to the network's outputs."""
    members = [_descend(batches, features_of, gradient_of, outputs, recipe, seed) for seed in range(recipe.members)]
    hidden, hidden_bias, output, linear, bias = zip(*members, strict=True)
    return Network(
        np.hstack(hidden),
        np.concatenate(hidden_bias),
        np.vstack(output) / len(members),
        np.mean(linear, axis=0),
        np.mean(bias, axis=0),
    )


def _descend(
    batches: Sequence[Batch],
    features_of: Callable[[Batch], Floats],
    gradient_of: Callable[[Batch, Floats], Floats],
    outputs: int,
    recipe: Recipe,
    seed: int,
) -> Network:
    """Adam, with a learning rate that falls to 0."""
    rng, inputs = np.random.default_rng(seed), features_of(batches[0]).shape[1]
    shapes = (inputs, recipe.units), (recipe.units,), (recipe.units, outputs), (inputs, outputs), (outputs,)
    # A feature that is seldom present has few examples to outweigh the penalty, though it may decide all of them.
    power = np.mean([np.mean(features_of(batch) ** 2, axis=0) for batch in batches[:20]], axis=0)
    by_feature = (np.clip(power / 0.05, 0.01, 1) ** (recipe.rarity / 2))[:, None]
    scales, decays = (0.15, 0.1, 0.05, 0, 0), (by_feature, 0, 1, by_feature, 0)
    network = Network(*(rng.normal(0, s, shape).astype(np.float32) for s, shape in zip(scales, shapes, strict=True)))
    means, squares = [np.zeros_like(part) for part in network], [np.zeros_like(part) for part in network]
    order = np.concatenate([rng.permutation(len(batches)) for _ in range(recipe.steps // len(batches) + 1)])
    for step in range(1, recipe.steps + 1):
        batch = batches[order[step]]
        features = features_of(batch)
        active = features @ network.hidden + network.hidden_bias
        gate = ((active > 0) & (rng.random(active.shape, np.float32) >= recipe.dropout)) / np.float32(
            1 - recipe.dropout
        )
        active *= gate
        outer = gradient_of(batch, active @ network.output + features @ network.linear + network.bias)
        inner = outer @ network.output.T * gate
        gradients = features.T @ inner, inner.sum(axis=0), active.T @ outer, features.T @ outer, outer.sum(axis=0)
        rate = recipe.rate * min(1, 2 * (1 - step / recipe.steps) + 0.01)
        for part, gradient, mean, square, decay in zip(network, gradients, means, squares, decays, strict=True):
            gradient += recipe.decay * decay * part
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            part -= rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
    return network


def link_loss(examples: Examples, outputs: Floats) -> tuple[Floats, Floats]:
    """Each group's negative log chance of linking rightly, and the loss's gradient for each option's log odds.

    A group with no right option should start a row.
    """
    odds = np.exp(np.clip(np.einsum("ij,ij->i", outputs[examples.pair], examples.situation), -40, 40))
    every = 1 + np.bincount(examples.group, odds)
    right = np.bincount(examples.group, odds * examples.right) + (np.bincount(examples.group, examples.right) == 0)
    gradient = odds * (1 / every[examples.group] - examples.right / right[examples.group])
    return np.log(every / right), (gradient * examples.weight[examples.group]).astype(np.float32)


def fit_links(sets: Sequence[Examples], recipe: Recipe, batch_groups: int = 400) -> Network:
    """Maximise the marginal likelihood of linking to any right antecedent, as mention-ranking coreference models do."""
    every, rng = Examples.join(list(sets)), np.random.default_rng(0)
    count = len(every.weight) // batch_groups + 1
    part = rng.integers(count, size=len(every.weight))
    scale = np.float32(count / every.weight.sum())

    def gradient_of(batch: Examples, outputs: Floats) -> Floats:
        options = np.arange(len(batch.pair) + 1)
        by_pair = sparse.csc_array((link_loss(batch, outputs)[1], batch.pair, options), (len(outputs), len(batch.pair)))
        return by_pair @ batch.situation * scale

    batches = [every.keep(part == number) for number in range(count)]
    return fit_network(batches, lambda batch: batch.features, gradient_of, every.situation.shape[1], recipe)
