"""The network's part in the nominal tagger: a second opinion on each candidate, read in its sentence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from canon.tagging.engine.descent import Descent, Recipe
from canon.tagging.engine.network import Inputs, Network, salted, softmax
from canon.tagging.nominal.features import Features
from canon.tagging.nominal.progress import Advance
from canon.tagging.nominal.settings import CLASSES

RECIPE = Recipe(state_width=64, span_width=48, hidden_width=128, reaches=(1, 2, 3), epochs=5, least_uses=5, dropout=0.2)
# A trained network moves little, so that it keeps what it learnt from text that is not at hand.
CONTINUING = replace(RECIPE, epochs=2, layer_rate=0.0005, decay=0)
# A candidate that is no entity, and gets less than this chance of being one, is visited only now and then.
EASY, LEAST_VISITS = 0.02, 0.3


def read_inputs(features: Features) -> Inputs:
    batch, lexicon, atoms = features.batch, features.batch.lexicon, features.atoms
    vectors = batch.character_vectors()
    return Inputs(
        ~batch.is_gap,
        salted(batch.character_atoms()),
        vectors,
        salted({name: atom.keys for name, atom in atoms.items()}),
        np.column_stack([lexicon.word_vector(atoms["word"].keys), vectors[features.end - 1, 1]]),
        np.column_stack([features.start - 1, features.start, features.end - 1, features.end]),
    )


def sample_by_doubt(doubt: NDArray, least_chance: float, random: np.random.Generator) -> NDArray:
    """A weight for each candidate whose mean is 1. Most easy ones get 0, and the rest stand in for them."""
    chance = np.clip(doubt / EASY, least_chance, 1)
    return ((random.random(len(doubt)) < chance) / chance).astype(np.float32)


class CrossEntropy:
    """The loss of classifying each candidate by itself.

    `doubt` holds each candidate's chance of being an entity when it was last visited, or 1 if it is one.
    """

    def __init__(self, labels: NDArray) -> None:
        self.labels, self.doubt = labels, np.ones(len(labels), np.float32)

    def weights(self, random: np.random.Generator) -> NDArray:
        return sample_by_doubt(self.doubt, LEAST_VISITS, random)

    def gradient(self, scores: NDArray, spans: NDArray) -> NDArray:
        gradient, labels = softmax(scores)[0], self.labels[spans]
        self.doubt[spans] = np.where(labels == len(CLASSES) - 1, 1 - gradient[:, -1], 1)
        gradient[np.arange(len(labels)), labels] -= 1
        return gradient


def train_network(
    batches: Sequence[Inputs],
    labels: NDArray,
    vectors: NDArray,
    random: np.random.Generator,
    start: Network | None,
    advance: Advance,
) -> tuple[Network, NDArray]:
    """The network, and its doubt about each candidate."""
    loss, recipe = CrossEntropy(labels), CONTINUING if start else RECIPE
    return Descent(batches, vectors, len(CLASSES), loss, recipe, random, start).run(advance), loss.doubt
