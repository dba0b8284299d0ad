"""A small convolutional network that classifies spans of text in their context.

A token is a character or a word. Each starts as its pretrained vectors plus learned embeddings of its atoms, such as
its shape or its tag. Residual convolutions mix in its neighbours. A hidden layer then joins the states at a span's
edges with the span's own vectors and the embeddings of its atoms.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from canon.tagging.engine.hashing import KeyTable, keys_of, mix

# Sentences are this many empty places apart. No convolution reaches further, so none looks into another sentence.
GAP = 3
# The tables of embeddings for tokens and for spans, by their names in stored models.
TABLES = ("character", "span")
CONVOLUTION = re.compile(r"convolution(\d)[a-z]?")
# Weights and states are whole numbers of these steps, so single precision adds their products without rounding.
# A text then gets the same scores in any batch, whatever order the matrix library adds in.
WEIGHT_STEPS, STATE_STEPS = 128, 64


class Inputs(NamedTuple):
    """What the network reads. The first three have a row for each token, and the rest for each span.

    Keys name atoms, vectors are rows of the pretrained table, and edges are positions of tokens.
    """

    in_sentence: NDArray
    token_keys: NDArray
    token_vectors: NDArray
    span_keys: NDArray
    span_vectors: NDArray
    edges: NDArray


def salted(atoms: Mapping[str, NDArray]) -> NDArray:
    """A column of keys for each atom. Equal values of different atoms get different keys."""
    return mix(keys_of(list(atoms)), np.array(list(atoms.values()), np.uint64).T)


def softmax(scores: NDArray) -> tuple[NDArray, NDArray]:
    """Each row as probabilities, and the logarithm of its normaliser."""
    columns = np.ascontiguousarray(scores.T)  # NumPy reduces a few long rows far faster than many short ones.
    top = columns.max(axis=0)
    shares = np.exp(columns - top)
    total = shares.sum(axis=0)
    return np.ascontiguousarray((shares / total).T), top + np.log(total)


def convolutions(layers: Iterable[str]) -> list[tuple[str, int]]:
    """The name of each convolution, in order, and how far it looks to either side."""
    return [(name, int(match[1])) for name in layers if (match := CONVOLUTION.fullmatch(name))]


def bag(rows: NDArray, shares: NDArray, size: int) -> sparse.csr_array:
    """The matrix that adds up, for each line of `rows`, those rows of a table, each times its share."""
    pointers = rows.shape[1] * np.arange(len(rows) + 1, dtype=np.int32)
    return sparse.csr_array((shares.ravel(), rows.ravel(), pointers), (len(rows), size))


def forward(
    layers: Mapping[str, NDArray],
    vectors: NDArray,
    inputs: Inputs,
    embedded: Sequence[NDArray],
    treat: Callable[[str, NDArray], NDArray],
    fired: dict[str, NDArray] | None = None,
) -> NDArray:
    """Each span's score for each class, given the summed embeddings of the tokens and of the spans.

    `treat` gets the name and the input of each layer, and returns what the layer is to read.
    `fired` is filled with the units of each rectified layer that are above zero.
    """

    def apply(name: str, states: NDArray) -> NDArray:
        result = treat(name, states) @ layers[name]
        result += layers[f"{name}_bias"]
        return result

    def rectify(name: str, states: NDArray) -> NDArray:
        result = apply(name, states)
        if fired is not None:
            fired[name] = result > 0
        return np.maximum(result, 0, out=result)

    def rows(table: NDArray, chosen: NDArray) -> NDArray:
        return table.take(chosen, axis=0).reshape(len(chosen), -1)

    in_sentence = inputs.in_sentence[:, None].astype(np.float32)
    states = apply("entry", rows(vectors, inputs.token_vectors)) + embedded[0]
    states *= in_sentence
    for name, reach in convolutions(layers):
        window = (np.arange(len(states))[:, None] + (-reach, 0, reach)) % len(states)
        states += rectify(name, rows(states, window))
        states *= in_sentence
    joined = np.hstack([rows(states, inputs.edges), embedded[1], rows(vectors, inputs.span_vectors)])
    return apply("output", rectify("hidden", joined))


def _on_steps(_layer: str, states: NDArray) -> NDArray:
    states *= STATE_STEPS
    np.rint(states, out=states)
    states /= STATE_STEPS
    return states


@dataclass(frozen=True, eq=False)
class Network:
    """`arrays` holds the layers in WEIGHT_STEPS, and two tables of embeddings with a row for each of their keys."""

    arrays: dict[str, NDArray]

    @cached_property
    def layers(self) -> dict[str, NDArray]:
        """The layers and the tables of embeddings as real numbers."""
        return {
            name: a.astype(np.float32) / WEIGHT_STEPS for name, a in self.arrays.items() if not name.endswith("keys")
        }

    @cached_property
    def _tables(self) -> dict[str, KeyTable]:
        return {name: KeyTable(self.arrays[f"{name}_keys"]) for name in TABLES}

    def scores(self, inputs: Inputs, vectors: NDArray) -> NDArray:
        embedded = []
        for (name, table), keys in zip(self._tables.items(), (inputs.token_keys, inputs.span_keys), strict=True):
            rows, embeddings = table.find(keys.ravel()).reshape(keys.shape) + 1, self.layers[name]
            embedded.append(bag(rows, np.ones(rows.shape, np.float32), len(embeddings)) @ embeddings)
        return forward(self.layers, vectors, inputs, embedded, _on_steps)
