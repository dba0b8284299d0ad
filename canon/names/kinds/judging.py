"""Deciding the kinds of names from all the evidence, in a form that can be saved with the parser."""

from collections.abc import Mapping, Sequence

import numpy as np

from canon.arrays import Floats, Ints
from canon.names.kinds.clues import own_evidence, whole_keys
from canon.names.kinds.usage import Mentions, kind_prior, neighbour_evidence, probabilities, support
from canon.names.kinds.weights import KINDS, Weights, default_weights
from canon.names.reading import Batch
from canon.names.words import mapped

_PRIOR_NAMES = 30
"""The shares among all names count as this many names of one word."""


def judge_kinds(batch: Batch, prior: Sequence[float], exceptions: Mapping[str, int]) -> Ints:
    """The kind of each name, by what `learn_kinds` found in its corpus."""
    if not len(untyped := np.flatnonzero(batch.kinds < 0)):
        return batch.kinds.copy()
    keys = whole_keys(batch).take(untyped)
    likeliest = (own_evidence(batch, untyped, keys, default_weights()) + prior).argmax(axis=1)
    listed = mapped(keys, {key: kind + 1 for key, kind in exceptions.items()}, np.int8) - 1
    kinds = batch.kinds.copy()
    kinds[untyped] = np.where(listed >= 0, listed, likeliest)
    return kinds


def _typed_counts(batch: Batch) -> Ints:
    return np.bincount(batch.kinds[batch.kinds >= 0], minlength=len(KINDS))[: len(KINDS)]


def first_chances(batch: Batch, own: Floats, list_uses: Ints | None = None) -> Floats:
    """(names, KINDS) the chance of each kind by its type, or else by `own`, the evidence of the untyped names."""
    chances = (batch.kinds[:, None] == np.arange(len(KINDS))).astype(np.float32)
    chances[batch.kinds < 0] = probabilities(own + kind_prior(own, _typed_counts(batch), list_uses))
    return chances


def _mean_by(name: Ints, values: Floats) -> Floats:
    return np.column_stack([np.bincount(name, column) / np.bincount(name) for column in values.T])


def _corpus_evidence(
    batch: Batch, own: Floats, name: Ints, uses: Ints, mentions: Mentions | None, weights: Weights
) -> tuple[Floats, Floats]:
    """(distinct names, KINDS) the evidence, and the share of each kind among the longer names that hold a lone word.

    `name` numbers the untyped spellings, so that LEEDS and Leeds are judged together.
    """
    untyped, size = batch.kinds < 0, int(name.max()) + 1
    evidence, held = np.zeros((2, len(untyped), len(KINDS)), np.float32)
    evidence[untyped] = own
    lone, features = support(batch, first_chances(batch, own, None if mentions else uses[untyped]), mentions)
    evidence[lone] += features @ weights.support
    held[lone] = features.reshape(len(lone), len(weights.support) // len(KINDS), len(KINDS)).max(axis=1)
    evidence = _mean_by(name, evidence[untyped])
    if mentions is not None:
        numbered = np.full(len(untyped), size)  # the typed names share a last line, which is dropped
        numbered[untyped] = name
        evidence += neighbour_evidence(mentions, numbered[mentions.spelling], size + 1, weights)[:size]
    return evidence, _mean_by(name, held[untyped])


def learn_kinds(batch: Batch, uses: Ints, mentions: Mentions | None) -> tuple[Ints, Floats, dict[str, int]]:
    """The kind of each name of a corpus, the log of each kind's share, and the exceptions.

    An exception is a name whose kind is not the one that its own words and the shares give. `uses` counts each name's
    mentions.
    """
    typed = _typed_counts(batch)
    if not len(untyped := np.flatnonzero(batch.kinds < 0)):
        return batch.kinds.copy(), kind_prior(np.empty((0, len(KINDS))), typed), {}
    weights, keys = default_weights(), whole_keys(batch).take(untyped)
    own, names = own_evidence(batch, untyped, keys, weights), keys.dictionary_encode()
    name, mentions = names.indices.to_numpy(), mentions.sample() if mentions else None
    evidence, held = _corpus_evidence(batch, own, name, uses, mentions, weights)

    prior = kind_prior(evidence, typed, np.bincount(name, uses[untyped]) if mentions is None else None)
    shares = np.tile(np.exp(prior), (len(evidence), 1))
    if mentions is not None:
        # In some texts most names of one word are surnames, and in others most are towns or teams.
        lone = np.unique(name[batch.split.tokens.lengths[untyped] == 1])
        shares[lone] = np.exp(kind_prior(evidence[lone], _PRIOR_NAMES * probabilities(prior[None])[0]))
    # However rare firms are, Varnex may well be one beside Varnex Ltd.
    kind = (evidence + np.log(np.maximum(shares, held))).argmax(axis=1)

    changed = np.unique(name[(own + prior).argmax(axis=1) != kind[name]])
    kinds = batch.kinds.copy()
    kinds[untyped] = kind[name]
    return kinds, prior, dict(zip(names.dictionary.take(changed).to_pylist(), kind[changed].tolist(), strict=True))
