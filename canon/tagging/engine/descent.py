"""Training the network by stochastic gradient descent, with dropout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from canon.tagging.engine.hashing import KeyTable
from canon.tagging.engine.network import GAP, TABLES, WEIGHT_STEPS, Inputs, Network, bag, convolutions, forward

# The output bias of a class that is added to a trained network, so that it starts as a rare one.
NEW_CLASS_BIAS = -3.0
# Adagrad's starting sums of squares when training continues. The larger the sum, the less a gradient moves a row.
TRAINED_SQUARES, SETTLED_SQUARES = 0.02, 1000.0


@dataclass(frozen=True)
class Recipe:
    """A network's size and how it is trained. Atoms seen fewer than `least_uses` times share one embedding.

    With `first_atom_only`, the embeddings of every token atom but the first hardly move.
    """

    state_width: int
    span_width: int
    hidden_width: int
    reaches: tuple[int, ...]
    epochs: int
    least_uses: int
    step_tokens: int = 1000
    least_steps: int = 40
    layer_rate: float = 0.002
    embedding_rate: float = 0.05
    decay: float = 0.05
    dropout: float = 0.15
    hidden_dropout: float = 0.3
    first_atom_only: bool = False


class Loss(Protocol):
    def weights(self, random: np.random.Generator) -> NDArray:
        """How much each span counts in the next epoch. Those at 0 are skipped."""

    def gradient(self, scores: NDArray, spans: NDArray) -> NDArray:
        """The gradient of the loss with respect to the scores of these spans."""


def _runs(starts: NDArray, ends: NDArray) -> NDArray:
    """The ranges from each start to its end, one after another."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)


class Embeddings:
    """A learned row for each common key, and row 0 for all others. Rows follow Adagrad, each at its own rate.

    `trained` holds the keys and the table of an earlier training, which are kept and added to.
    """

    def __init__(
        self,
        keys: Sequence[NDArray],
        width: int,
        least_uses: int,
        random: np.random.Generator,
        trained: tuple[NDArray, NDArray] | None = None,
    ) -> None:
        self.keys, old_table = trained or (np.zeros(0, np.uint64), np.zeros((0, width), np.float32))
        old_keys = KeyTable(self.keys)
        self.rows = np.empty((sum(map(len, keys)), keys[0].shape[1]), np.int32)
        for atom in range(self.rows.shape[1]):
            distinct, codes, counts = np.unique(
                np.concatenate([batch[:, atom] for batch in keys]), return_inverse=True, return_counts=True
            )
            old_rows = old_keys.find(distinct) + 1
            added = (counts >= least_uses) & (old_rows == 0)
            self.rows[:, atom] = np.where(added, len(self.keys) + added.cumsum(), old_rows)[codes]
            self.keys = np.append(self.keys, distinct[added])
        self.table = 0.02 * random.standard_normal((len(self.keys) + 1, width), np.float32)
        self._squares = np.full(len(self.table), TRAINED_SQUARES if trained else 1e-10, np.float32)
        if trained:
            self.table[:] = old_table[0]
            self.table[: len(old_table)] = old_table

    def settle(self, rows: NDArray) -> None:
        self._squares[rows] = SETTLED_SQUARES

    def read(self, chosen: NDArray, shares: NDArray) -> NDArray:
        rows = self.rows[chosen]
        used = np.bincount(rows.ravel(), minlength=len(self.table)) > 0
        self._used = np.flatnonzero(used)
        self._bag = bag(used.cumsum(dtype=np.int32)[rows] - 1, shares, len(self._used))
        self._values = self.table[self._used]
        return self._bag @ self._values

    def learn(self, gradient: NDArray, rate: float) -> None:
        """Move the rows that were read last."""
        gradient = self._bag.T @ gradient
        self._squares[self._used] += np.einsum("ij,ij->i", gradient, gradient) / gradient.shape[1]
        gradient *= (rate / np.sqrt(self._squares[self._used]))[:, None]
        self.table[self._used] = self._values - gradient


class Descent:
    """The state of one network's training. Its layers are views of one array, which follows AdamW.

    With `start`, training continues from that network. It has the recipe's size, and its classes come first.
    """

    def __init__(
        self,
        batches: Sequence[Inputs],
        vectors: NDArray,
        classes: int,
        loss: Loss,
        recipe: Recipe,
        random: np.random.Generator,
        start: Network | None = None,
    ) -> None:
        self.vectors, self.loss, self.recipe, self.random = vectors, loss, recipe, random
        keys = [batch.token_keys for batch in batches], [batch.span_keys for batch in batches]
        trained = [(start.arrays[f"{name}_keys"], start.layers[name]) if start else None for name in TABLES]
        self.tokens = Embeddings(keys[0], recipe.state_width, recipe.least_uses, random, trained[0])
        self.spans = Embeddings(keys[1], recipe.span_width, recipe.least_uses, random, trained[1])
        if recipe.first_atom_only:
            self.tokens.settle(self.tokens.rows[:, 1:])
        bases = np.cumsum([0, *(len(batch.in_sentence) for batch in batches[:-1])])
        self.inputs = Inputs(
            np.concatenate([batch.in_sentence for batch in batches]),
            self.tokens.rows,
            np.concatenate([batch.token_vectors for batch in batches]),
            self.spans.rows,
            np.concatenate([batch.span_vectors for batch in batches]),
            np.concatenate([batch.edges + base for batch, base in zip(batches, bases, strict=True)]),
        )
        self._make_layers(classes)
        if start:
            self.layers["output"][:], self.layers["output_bias"][:] = 0, NEW_CLASS_BIAS
            for name, layer in self.layers.items():
                layer[..., : start.layers[name].shape[-1]] = start.layers[name]
        self._masks: dict[float, NDArray] = {}

    def _make_layers(self, classes: int) -> None:
        recipe, inputs, size = self.recipe, self.inputs, self.vectors.shape[1]
        shapes = {"entry": (size * inputs.token_vectors.shape[1], recipe.state_width)}
        for at, reach in enumerate(recipe.reaches):
            repeat = ("", *"bcdefg")[recipe.reaches[:at].count(reach)]
            shapes[f"convolution{reach}{repeat}"] = 3 * recipe.state_width, recipe.state_width
        joined = inputs.edges.shape[1] * recipe.state_width + recipe.span_width + size * inputs.span_vectors.shape[1]
        shapes |= {"hidden": (joined, recipe.hidden_width), "output": (recipe.hidden_width, classes)}
        total = sum((height + 1) * width for height, width in shapes.values())
        self.weights, self.gradient, self._mean, self._square = np.zeros((4, total), np.float32)
        self.layers: dict[str, NDArray] = {}
        self.gradients: dict[str, NDArray] = {}
        self.steps = start = 0
        for name, (height, width) in shapes.items():
            for whole, views in ((self.weights, self.layers), (self.gradient, self.gradients)):
                block = whole[start : start + (height + 1) * width].reshape(-1, width)
                views[name], views[f"{name}_bias"] = block[:-1], block[-1]
            self.layers[name][:] = self.random.uniform(-1, 1, (height, width)) / height**0.5
            start += (height + 1) * width

    def _mask(self, shape: tuple[int, ...], dropout: float) -> NDArray:
        """Drawing random numbers for each step would be slow, so masks are random slices of one long mask."""
        if not (size := shape[0] * shape[1]):
            return np.ones(shape, np.float32)
        if len(self._masks.get(dropout, ())) < 2 * size:
            self._masks[dropout] = (self.random.random(3 * size, np.float32) >= dropout) / np.float32(1 - dropout)
        start = self.random.integers(size)
        return self._masks[dropout][start : start + size].reshape(shape)

    def step(self, tokens: NDArray, spans: NDArray, edges: NDArray, weights: NDArray, pace: float) -> None:
        """Learn from some sentences' tokens and weighted spans, whose edges count those tokens."""
        whole, recipe = self.inputs, self.recipe
        inputs = Inputs(
            whole.in_sentence[tokens],
            whole.token_keys[tokens],
            whole.token_vectors[tokens],
            whole.span_keys[spans],
            whole.span_vectors[spans],
            edges,
        )
        embedded = [
            self.tokens.read(tokens, self._mask(inputs.token_keys.shape, recipe.dropout)),
            self.spans.read(spans, self._mask(inputs.span_keys.shape, recipe.dropout)),
        ]
        read, masks = {}, {}
        dropouts = {"entry": recipe.dropout, "hidden": recipe.dropout, "output": recipe.hidden_dropout}

        def drop(name: str, states: NDArray) -> NDArray:
            if name in dropouts:
                masks[name] = self._mask(states.shape, dropouts[name])
                states *= masks[name]
            read[name] = states
            return states

        fired: dict[str, NDArray] = {}
        gradient = self.loss.gradient(forward(self.layers, self.vectors, inputs, embedded, drop, fired), spans)
        gradient *= weights[:, None]

        def back(name: str, gradient: NDArray, width: int | None = None) -> NDArray:
            """Note the layer's own gradient, and return that of the first `width` of its inputs."""
            np.matmul(read[name].T, gradient, out=self.gradients[name])
            self.gradients[f"{name}_bias"][:] = np.ones(len(gradient), np.float32) @ gradient
            gradient = gradient @ self.layers[name][:width].T
            return gradient * masks[name][:, :width] if name in masks else gradient

        states_width = edges.shape[1] * recipe.state_width
        gradient = back("hidden", back("output", gradient) * fired["hidden"], states_width + recipe.span_width)
        self.spans.learn(gradient[:, states_width:], pace * recipe.embedding_rate)
        spread = bag(edges.reshape(-1, 1).astype(np.int32), np.ones(edges.size, np.float32), len(tokens)).T
        in_sentence = inputs.in_sentence[:, None].astype(np.float32)
        gradient = spread @ gradient[:, :states_width].reshape(-1, recipe.state_width)
        for name, reach in reversed(convolutions(self.layers)):
            gradient *= in_sentence
            before, here, after = np.hsplit(back(name, gradient * fired[name]), 3)
            gradient += here
            gradient[:-reach] += before[reach:]
            gradient[reach:] += after[:-reach]
        gradient *= in_sentence
        back("entry", gradient, 0)
        self.tokens.learn(gradient, pace * recipe.embedding_rate)
        self._move_layers(pace * recipe.layer_rate)

    def _move_layers(self, rate: float) -> None:
        self.steps += 1
        self._mean += 0.1 * (self.gradient - self._mean)
        self._square += 0.01 * (self.gradient**2 - self._square)
        self.weights *= 1 - rate * self.recipe.decay
        rate *= (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        self.weights -= rate * self._mean / (np.sqrt(self._square) + 1e-6)

    def run(self, progress: Callable[[float], object] | None = None) -> Network:
        """Train to the end. `progress` is called after each step with the share that is done."""
        inputs, recipe = self.inputs, self.recipe
        # Each sentence is taken with the gap before it and the first place of the gap after it.
        firsts, lasts = (np.flatnonzero(np.diff(inputs.in_sentence.astype(int)) == turn) for turn in (1, -1))
        starts, ends = firsts + 2 - GAP, lasts + 2
        lows, highs = np.searchsorted(inputs.edges[:, 0], [starts, ends])
        steps = min(len(starts), max(len(inputs.in_sentence) // recipe.step_tokens, recipe.least_steps))
        for epoch in range(recipe.epochs):
            weights = self.loss.weights(self.random)
            for step, chosen in enumerate(np.array_split(self.random.permutation(len(starts)), steps)):
                spans = _runs(lows[chosen], highs[chosen])
                shifts = np.repeat((ends - starts)[chosen].cumsum() - ends[chosen], (highs - lows)[chosen])
                visited, done = weights[spans] > 0, (epoch + step / steps) / recipe.epochs
                if visited.any():
                    spans = spans[visited]
                    edges = inputs.edges[spans] + shifts[visited, None]
                    self.step(_runs(starts[chosen], ends[chosen]), spans, edges, weights[spans], min(1, 2 - 2 * done))
                if progress:
                    progress(done)
        tables = dict(zip(TABLES, (self.tokens, self.spans), strict=True))
        layers = self.layers | {name: part.table for name, part in tables.items()}
        arrays = {name: np.rint(layer * WEIGHT_STEPS).astype(np.int16) for name, layer in layers.items()}
        return Network(arrays | {f"{name}_keys": part.keys for name, part in tables.items()})
