"""The network that gives the tagger its second opinion."""

from dataclasses import replace

import numpy as np
import pytest

import canon
from canon.tagging.engine.descent import Descent
from canon.tagging.engine.network import forward
from canon.tagging.nominal import network
from canon.tagging.nominal.reading import read_candidates
from canon.tagging.nominal.settings import CLASSES


def test_gradients_match_finite_differences(small_tagger, small_corpus):
    texts, random = [document.text for document in small_corpus[:4]], np.random.default_rng(0)
    ((_, features),) = read_candidates(texts, small_tagger.settings, small_tagger.lexicon, small_tagger.heads)
    inputs, vectors = network.read_inputs(features), small_tagger.lexicon.scaled_vectors
    labels, weights = random.integers(len(CLASSES), size=len(inputs.edges)), random.random(len(inputs.edges), "f")
    recipe = replace(network.RECIPE, dropout=0.0, hidden_dropout=0.0, reaches=(1, 2, 3, 1))
    state = Descent([inputs], vectors, len(CLASSES), network.CrossEntropy(labels), recipe, random)
    state.step(np.arange(len(inputs.in_sentence)), np.arange(len(labels)), inputs.edges, weights, pace=0)
    embedded = [part.table[part.rows].sum(axis=1) for part in (state.tokens, state.spans)]

    def loss(name, change):
        layers = {n: layer.astype(float) + (change if n == name else 0) for n, layer in state.layers.items()}
        scores = forward(layers, vectors, inputs, embedded, lambda _, states: states)
        return weights @ (np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(len(labels)), labels])

    for name, gradient in state.gradients.items():
        change = 1e-7 * random.standard_normal(gradient.shape)
        difference = (loss(name, change) - loss(name, -change)) / 2
        assert difference == pytest.approx((gradient * change).sum(), rel=0.01), name


def test_sampled_candidates_stand_in_for_those_left_out():
    doubt = np.repeat([1, network.EASY / 2, 0], 20_000)
    doubtful, middling, easy = network.sample_by_doubt(doubt, 0.1, np.random.default_rng(0)).reshape(3, -1)
    assert (doubtful == 1).all()
    assert [middling.mean(), easy.mean()] == pytest.approx([1, 1], abs=0.06)
    assert [(middling > 0).mean(), (easy > 0).mean()] == pytest.approx([0.5, 0.1], abs=0.02)


def test_the_network_alone_learns_to_tag(corpus):
    tagger = canon.train_tagger(corpus[::6], canon.TaggerSettings(groups=("network",)))
    assert canon.score_tagger(tagger, corpus[1::24]).overlap["All"].f1 > 0.75


def test_training_again_gives_the_same_model(small_corpus):
    first, second = (canon.train_tagger(small_corpus[:30]) for _ in range(2))
    texts = [document.text for document in small_corpus[:50]]
    assert first.tag_texts(texts) == second.tag_texts(texts)
