"""Labelled corpora as training examples: each group's options, and the share of each that is right."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from fitting.runs import blind

from canon.arrays import Flags, Floats, Ints, best_by, lookup, sum_by_pair
from canon.models.document.cells import read_corpus
from canon.models.document.options import list_options
from canon.models.document.pairs import FULL, fullness
from canon.models.document.study import study_corpus


@dataclass(frozen=True)
class Examples:
    """Options in order of group. Every group has at least one."""

    features: Floats  # (pairs, features)
    pair: Ints  # (options,)
    situation: Floats  # (options, situations)
    right: Floats  # (options,) the share of its groups that have the same gold entity
    group: Ints  # (options,) counted from 0
    weight: Floats  # (groups,)

    def keep(self, groups: Flags) -> "Examples":
        kept = groups[self.group]
        pairs, pair = np.unique(self.pair[kept], return_inverse=True)
        group = (np.cumsum(groups) - 1)[self.group[kept]]
        return Examples(self.features[pairs], pair, self.situation[kept], self.right[kept], group, self.weight[groups])

    @classmethod
    def join(cls, parts: list["Examples"]) -> "Examples":
        pairs = np.cumsum([0, *(len(part.features) for part in parts)])
        groups = np.cumsum([0, *(len(part.weight) for part in parts)])
        return cls(
            np.concatenate([part.features for part in parts]),
            np.concatenate([part.pair + first for part, first in zip(parts, pairs, strict=False)]),
            np.concatenate([part.situation for part in parts]),
            np.concatenate([part.right for part in parts]),
            np.concatenate([part.group + first for part, first in zip(parts, groups, strict=False)]),
            np.concatenate([part.weight for part in parts]),
        )


def _count_in_runs(members: Ints, label: Ints, wanted: Ints, first: Ints, count: Ints) -> Ints:
    """How many of each run of `members` have the label that is `wanted` for it."""
    keys = np.sort(label[members].astype(np.int64) * len(members) + np.arange(len(members)))
    start = wanted.astype(np.int64) * len(members) + first
    return np.searchsorted(keys, start + count) - np.searchsorted(keys, start)


def make_examples(mentions: pd.DataFrame, documents: pd.DataFrame | None = None) -> Examples:
    """Mentions with a blank `gold_entity` take part in the features, but their own links teach nothing."""
    corpus, bundles = blind(mentions, documents)
    reading = read_corpus(corpus)
    study = study_corpus(corpus, bundles, reading.parser, reading.names, context=True)
    groups, scopes = study.groups, study.scopes
    entity = pd.factorize(mentions["gold_entity"].replace("", None))[0]
    group, own, uses = sum_by_pair(groups.of_mention[entity >= 0], entity[entity >= 0])
    gold = lookup(own, best_by(group, uses, groups.size))
    # A full name that is never labelled is taken for somebody else's. Other unlabelled groups might be anybody.
    never = (np.bincount(scopes.name, gold >= 0) == 0) & (fullness(study.pairs.names) > FULL)
    target = np.where(never[scopes.name] & (groups.mentions > 0), entity.max() + 1, gold)

    features, options, situation = list_options(scopes, study.pairs, 0, study.pairs.names.size)
    runs = options["first"], options["count"]
    agreeing = _count_in_runs(scopes.members, target, gold[options["group"]], *runs)
    labelled = options["count"] - _count_in_runs(scopes.members, target, np.full(len(options), -1), *runs)
    usable = (gold[options["group"]] >= 0) & (labelled > 0)
    right = (agreeing / np.maximum(labelled, 1)).astype(np.float32)

    def examples(kept: Flags, weight: Floats) -> Examples:
        taught, group = np.unique(options["group"][kept], return_inverse=True)
        own = Examples(features, options["pair"][kept], situation[kept], right[kept], group, weight[taught])
        return own.keep(np.ones(len(taught), np.bool_))

    # A name's first group decides for many of the others. Any group might have been the first, so each also teaches
    # without the option of following its own name.
    rank = np.arange(groups.size) - scopes.name_starts[scopes.name]
    uses = np.bincount(scopes.name, groups.mentions)[scopes.name]
    own_name = (study.pairs.short == study.pairs.full)[options["pair"]]
    as_first = np.sqrt(uses / np.bincount(scopes.name)[scopes.name] ** 1.5)
    is_later = rank[options["group"]] > 0
    # An early group of a much used name has many descendants, which share its mistake.
    descendants = np.bincount(scopes.name)[scopes.name] / (1 + rank)
    later = examples(usable & is_later, np.sqrt(groups.mentions / (1 + rank / 4)) * descendants**0.25)
    return Examples.join([later, examples(usable & ~own_name, as_first)])
