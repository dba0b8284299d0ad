"""A small convolutional network that reads each candidate in its sentence, as a second opinion to the classifier.

Each character starts as the vectors of itself and its word, plus embeddings of its tag and dictionary categories.
Residual convolutions mix in its neighbours. A hidden layer then joins the states at a candidate's edges with the
candidate's own vectors and the embeddings of its atoms.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from canon.tagging.nominal.features import Features
from canon.tagging.nominal.hashing import KeyTable, keys_of, mix

# How far each convolution looks to either side. None may look across the gap between two sentences.
REACHES = (1, 2, 3)
# Weights and states are whole numbers of these steps, so single precision adds their products without rounding.
# A text then gets the same scores in any batch, whatever order the matrix library adds in.
WEIGHT_STEPS, STATE_STEPS = 128, 64


class Inputs(NamedTuple):
    """What the network reads. The first three have a row for each character, and the rest for each candidate."""

    in_sentence: NDArray
    character_keys: NDArray
    character_vectors: NDArray
    span_keys: NDArray
    span_vectors: NDArray
    edges: NDArray


def _salted(atoms: Mapping[str, NDArray]) -> NDArray:
    return mix(keys_of(list(atoms)), np.array(list(atoms.values()), np.uint64).T)


def read_inputs(features: Features) -> Inputs:
    batch, lexicon, atoms = features.batch, features.batch.lexicon, features.atoms
    at, word = np.arange(len(batch.codes)), batch.word_at
    place = ((batch.word_start[word] == at) + 2 * (batch.word_end[word] == at + 1)).astype(np.uint64)
    ahead, behind = batch.longest_from, np.roll(batch.longest_until, -1)
    categories = keys_of(lexicon.category_names)
    characters = {
        "character": batch.codes,
        "tag": mix(keys_of(batch.tag_names)[batch.word_tag[word]], place),
        "category": mix(categories[batch.word_category[word]], place),
        "begins": mix(categories[batch.span_category[ahead, at]], ahead.clip(max=3).astype(np.uint64)),
        "ends": mix(
            categories[batch.span_category[behind, at - behind + (behind > 0)]], behind.clip(max=3).astype(np.uint64)
        ),
    }
    character_vector = lexicon.character_vector(batch.codes)
    return Inputs(
        ~batch.is_gap,
        _salted(characters),
        np.column_stack([lexicon.word_vector(batch.word_key)[word], character_vector]),
        _salted({name: atom.keys for name, atom in atoms.items()}),
        np.column_stack([lexicon.word_vector(atoms["word"].keys), character_vector[features.end - 1]]),
        np.column_stack([features.start - 1, features.start, features.end - 1, features.end]),
    )


def bag(rows: NDArray, shares: NDArray, size: int) -> sparse.csr_array:
    """The matrix that adds up, for each line of `rows`, those rows of a table, each times its share."""
    pointers = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
    return sparse.csr_array((shares.ravel(), rows.ravel(), pointers), (len(rows), size))


def forward(
    layers: Mapping[str, NDArray],
    vectors: NDArray,
    inputs: Inputs,
    embedded: Sequence[NDArray],
    treat: Callable[[str, NDArray], NDArray],
    fired: dict[str, NDArray] | None = None,
) -> NDArray:
    """Each candidate's score for each class, given the summed embeddings of the characters and of the candidates.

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
    states = apply("entry", rows(vectors, inputs.character_vectors)) + embedded[0]
    states *= in_sentence
    for reach in REACHES:
        window = (np.arange(len(states))[:, None] + (-reach, 0, reach)) % len(states)
        states += rectify(f"convolution{reach}", rows(states, window))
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
    def _layers(self) -> dict[str, NDArray]:
        return {
            name: a.astype(np.float32) / WEIGHT_STEPS for name, a in self.arrays.items() if not name.endswith("keys")
        }

    @cached_property
    def _tables(self) -> dict[str, KeyTable]:
        return {name: KeyTable(self.arrays[f"{name}_keys"]) for name in ("character", "span")}

    def scores(self, features: Features) -> NDArray:
        inputs, embedded = read_inputs(features), []
        for (name, table), keys in zip(self._tables.items(), (inputs.character_keys, inputs.span_keys), strict=True):
            rows, embeddings = table.find(keys.ravel()).reshape(keys.shape) + 1, self._layers[name]
            embedded.append(bag(rows, np.ones(rows.shape, np.float32), len(embeddings)) @ embeddings)
        return forward(self._layers, features.batch.lexicon.scaled_vectors, inputs, embedded, _on_steps)
