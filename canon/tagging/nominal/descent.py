"""Training the network by stochastic gradient descent, with dropout."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from canon.tagging.nominal.batch import GAP
from canon.tagging.nominal.maxent import softmax
from canon.tagging.nominal.network import REACHES, WEIGHT_STEPS, Inputs, Network, bag, forward
from canon.tagging.nominal.settings import CLASSES

STATE_WIDTH, SPAN_WIDTH, HIDDEN_WIDTH = 64, 48, 128
EPOCHS, STEP_CHARACTERS, LEAST_STEPS = 4, 1000, 40
LAYER_RATE, EMBEDDING_RATE, DECAY = 0.002, 0.05, 0.05
DROPOUT, HIDDEN_DROPOUT = 0.15, 0.3
# Atoms that are seen less often than this share one embedding.
LEAST_USES = 5
# A candidate that is no entity, and gets less than this chance of being one, is visited only now and then.
EASY, LEAST_VISITS = 0.02, 0.3


def sample_by_doubt(doubt: NDArray, least_chance: float, random: np.random.Generator) -> NDArray:
    """A weight for each candidate whose mean is 1. Most easy ones get 0, and the rest stand in for them."""
    chance = np.clip(doubt / EASY, least_chance, 1)
    return ((random.random(len(doubt)) < chance) / chance).astype(np.float32)


def _runs(starts: NDArray, ends: NDArray) -> NDArray:
    """The ranges from each start to its end, one after another."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)


class Embeddings:
    """A learnt row for each common key, and row 0 for all others. Rows follow Adagrad, each at its own rate."""

    def __init__(self, keys: Sequence[NDArray], width: int, random: np.random.Generator) -> None:
        self.rows = np.empty((sum(map(len, keys)), keys[0].shape[1]), np.int32)
        common: list[NDArray] = []
        for atom in range(self.rows.shape[1]):
            distinct, codes, counts = np.unique(
                np.concatenate([batch[:, atom] for batch in keys]), return_inverse=True, return_counts=True
            )
            kept = counts >= LEAST_USES
            self.rows[:, atom] = np.where(kept, sum(map(len, common)) + kept.cumsum(), 0)[codes]
            common.append(distinct[kept])
        self.keys = np.concatenate(common)
        self.table = 0.02 * random.standard_normal((len(self.keys) + 1, width), np.float32)
        self._squares = np.full(len(self.table), 1e-10, np.float32)

    def read(self, chosen: NDArray, shares: NDArray) -> NDArray:
        rows = self.rows[chosen]
        used = np.bincount(rows.ravel(), minlength=len(self.table)) > 0
        self._used = np.flatnonzero(used)
        self._bag = bag(used.cumsum(dtype=np.int32)[rows] - 1, shares, len(self._used))
        self._values = self.table[self._used]
        return self._bag @ self._values

    def learn(self, slope: NDArray, rate: float) -> None:
        """Move the rows that were read last."""
        slope = self._bag.T @ slope
        self._squares[self._used] += np.einsum("ij,ij->i", slope, slope) / slope.shape[1]
        slope *= (rate / np.sqrt(self._squares[self._used]))[:, None]
        self.table[self._used] = self._values - slope


class Descent:
    """The state of one network's training. Its layers are views of one array, which follows AdamW."""

    def __init__(self, batches: Sequence[Inputs], labels: NDArray, vectors: NDArray) -> None:
        self.labels, self.vectors, self.random = labels, vectors, np.random.default_rng(0)
        self.characters = Embeddings([batch.character_keys for batch in batches], STATE_WIDTH, self.random)
        self.spans = Embeddings([batch.span_keys for batch in batches], SPAN_WIDTH, self.random)
        bases = np.cumsum([0, *(len(batch.in_sentence) for batch in batches[:-1])])
        self.inputs = Inputs(
            np.concatenate([batch.in_sentence for batch in batches]),
            self.characters.rows,
            np.concatenate([batch.character_vectors for batch in batches]),
            self.spans.rows,
            np.concatenate([batch.span_vectors for batch in batches]),
            np.concatenate([batch.edges + base for batch, base in zip(batches, bases, strict=True)]),
        )
        # For each candidate, the chance of an entity when it was last visited, or 1 if it is one.
        self.doubt = np.ones(len(labels), np.float32)

        size = vectors.shape[1]
        shapes = {
            "entry": (size * self.inputs.character_vectors.shape[1], STATE_WIDTH),
            **{f"convolution{reach}": (3 * STATE_WIDTH, STATE_WIDTH) for reach in REACHES},
            "hidden": (4 * STATE_WIDTH + SPAN_WIDTH + size * self.inputs.span_vectors.shape[1], HIDDEN_WIDTH),
            "output": (HIDDEN_WIDTH, len(CLASSES)),
        }
        total = sum((height + 1) * width for height, width in shapes.values())
        self.weights, self.slope, self._mean, self._square = np.zeros((4, total), np.float32)
        self.layers: dict[str, NDArray] = {}
        self.slopes: dict[str, NDArray] = {}
        self.steps = start = 0
        for name, (height, width) in shapes.items():
            for whole, views in ((self.weights, self.layers), (self.slope, self.slopes)):
                block = whole[start : start + (height + 1) * width].reshape(-1, width)
                views[name], views[f"{name}_bias"] = block[:-1], block[-1]
            self.layers[name][:] = self.random.uniform(-1, 1, (height, width)) / height**0.5
            start += (height + 1) * width
        self._masks: dict[float, NDArray] = {}

    def _mask(self, shape: tuple[int, ...], dropout: float) -> NDArray:
        """Drawing random numbers for each step would be slow, so masks are random slices of one long mask."""
        size = shape[0] * shape[1]
        if len(self._masks.get(dropout, ())) < 2 * size:
            self._masks[dropout] = (self.random.random(3 * size, np.float32) >= dropout) / np.float32(1 - dropout)
        start = self.random.integers(size)
        return self._masks[dropout][start : start + size].reshape(shape)

    def step(self, characters: NDArray, candidates: NDArray, edges: NDArray, weights: NDArray, pace: float) -> None:
        """Learn from some sentences' characters and weighted candidates, whose edges count those characters."""
        whole = self.inputs
        inputs = Inputs(
            whole.in_sentence[characters],
            whole.character_keys[characters],
            whole.character_vectors[characters],
            whole.span_keys[candidates],
            whole.span_vectors[candidates],
            edges,
        )
        embedded = [
            self.characters.read(characters, self._mask(inputs.character_keys.shape, DROPOUT)),
            self.spans.read(candidates, self._mask(inputs.span_keys.shape, DROPOUT)),
        ]
        read, masks = {}, {}
        dropouts = {"entry": DROPOUT, "hidden": DROPOUT, "output": HIDDEN_DROPOUT}

        def drop(name: str, states: NDArray) -> NDArray:
            if name in dropouts:
                masks[name] = self._mask(states.shape, dropouts[name])
                states *= masks[name]
            read[name] = states
            return states

        fired: dict[str, NDArray] = {}
        slope = softmax(forward(self.layers, self.vectors, inputs, embedded, drop, fired))[0]
        labels = self.labels[candidates]
        self.doubt[candidates] = np.where(labels == len(CLASSES) - 1, 1 - slope[:, -1], 1)
        slope[np.arange(len(labels)), labels] -= 1
        slope *= weights[:, None]

        def back(name: str, slope: NDArray, width: int | None = None) -> NDArray:
            """Note the layer's own slope, and return that of the first `width` of its inputs."""
            np.matmul(read[name].T, slope, out=self.slopes[name])
            self.slopes[f"{name}_bias"][:] = np.ones(len(slope), np.float32) @ slope
            slope = slope @ self.layers[name][:width].T
            return slope * masks[name][:, :width] if name in masks else slope

        slope = back("hidden", back("output", slope) * fired["hidden"], 4 * STATE_WIDTH + SPAN_WIDTH)
        self.spans.learn(slope[:, -SPAN_WIDTH:], pace * EMBEDDING_RATE)
        spread = bag(edges.reshape(-1, 1).astype(np.int32), np.ones(edges.size, np.float32), len(characters)).T
        in_sentence = inputs.in_sentence[:, None].astype(np.float32)
        slope = spread @ slope[:, :-SPAN_WIDTH].reshape(-1, STATE_WIDTH)
        for reach in reversed(REACHES):
            slope *= in_sentence
            name = f"convolution{reach}"
            before, here, after = np.hsplit(back(name, slope * fired[name]), 3)
            slope += here
            slope[:-reach] += before[reach:]
            slope[reach:] += after[:-reach]
        slope *= in_sentence
        back("entry", slope, 0)
        self.characters.learn(slope, pace * EMBEDDING_RATE)
        self._move_layers(pace * LAYER_RATE)

    def _move_layers(self, rate: float) -> None:
        self.steps += 1
        self._mean += 0.1 * (self.slope - self._mean)
        self._square += 0.01 * (self.slope**2 - self._square)
        self.weights *= 1 - rate * DECAY
        rate *= (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        self.weights -= rate * self._mean / (np.sqrt(self._square) + 1e-6)

    def run(self) -> Network:
        inputs = self.inputs
        # Each sentence is taken with the gap before it and the first place of the gap after it.
        firsts, lasts = (np.flatnonzero(np.diff(inputs.in_sentence.astype(int)) == turn) for turn in (1, -1))
        starts, ends = firsts + 2 - len(GAP), lasts + 2
        lows, highs = np.searchsorted(inputs.edges[:, 1], [starts, ends])
        steps = min(len(starts), max(len(inputs.in_sentence) // STEP_CHARACTERS, LEAST_STEPS))
        for epoch in range(EPOCHS):
            weights = sample_by_doubt(self.doubt, LEAST_VISITS, self.random)
            for step, chosen in enumerate(np.array_split(self.random.permutation(len(starts)), steps)):
                candidates = _runs(lows[chosen], highs[chosen])
                shifts = np.repeat((ends - starts)[chosen].cumsum() - ends[chosen], (highs - lows)[chosen])
                visited = weights[candidates] > 0
                if visited.any():
                    candidates, pace = candidates[visited], min(1, 2 - 2 * (epoch + step / steps) / EPOCHS)
                    edges = inputs.edges[candidates] + shifts[visited, None]
                    self.step(_runs(starts[chosen], ends[chosen]), candidates, edges, weights[candidates], pace)
        layers = self.layers | {"character": self.characters.table, "span": self.spans.table}
        arrays = {name: np.rint(layer * WEIGHT_STEPS).astype(np.int16) for name, layer in layers.items()}
        return Network(arrays | {"character_keys": self.characters.keys, "span_keys": self.spans.keys})
