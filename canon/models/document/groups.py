"""Groups: the uses of one spelling in one passage, which move together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from canon.arrays import Ints, Ragged, first_by, lookup, pair_keys
from canon.corpus.encoding import Corpus
from canon.models.constraints import Bundles

PASSAGE_MENTIONS = 400
"""A longer document is cut into passages, so that a step costs the same however long it is."""


@dataclass(frozen=True)
class Groups:
    """Groups of mentions, witnesses and seeds, in order of passage and then of first use.

    A seed has a passage to itself, and the document -1.
    """

    of_mention: Ints  # (mentions,) -1 for a mention that is left out
    name: Ints
    passage: Ints
    document: Ints
    bundle: Ints
    mentions: Ints
    weight: Ints  # how many documents it counts as: 1, but for the repeated names of a bare list

    @property
    def size(self) -> int:
        return len(self.name)

    def in_order_of(self, topics: Ints) -> "Groups":
        """Put passages on one topic side by side, so that the likeliest partners of a group stand near it."""
        document = self.document[first_by(self.passage, int(self.passage[-1]) + 1)]
        passages = Ragged.from_lengths(np.bincount(self.passage), self.passage)
        order = np.lexsort([lookup(level, document) for level in topics.T[::-1]])
        places = passages.places(order)
        moved = np.empty(self.size, np.int32)
        moved[places] = np.arange(self.size)
        fields = self.document[places], self.bundle[places], self.mentions[places], self.weight[places]
        return Groups(lookup(moved, self.of_mention), self.name[places], passages.take(order).owners, *fields)


def is_bare_list(corpus: Corpus) -> bool:
    """Whether nothing tells one use of a spelling from another."""
    has_context = any(pc.max(pc.binary_length(side)).as_py() for side in (corpus.left, corpus.right))
    return corpus.texts is None and not has_context and corpus.document.max() + 1 == len(corpus.document)


def make_groups(corpus: Corpus, bundles: Bundles, witness_document: Ints, witness_name: Ints, seeds: Ints) -> Groups:
    bare = is_bare_list(corpus)
    kept = np.flatnonzero(~bundles.excluded)
    document = np.append(witness_document, (corpus.spelling if bare else corpus.document)[kept])
    position = np.append(np.full(len(witness_name), -1), corpus.position[kept])
    name = np.append(witness_name, corpus.spelling[kept])
    bundle = np.append(np.full(len(witness_name), -1), bundles.bundle[kept])

    order = np.lexsort([position, document])
    document, name, bundle = document[order], name[order], bundle[order]
    rank = np.arange(len(order)) - first_by(document, int(document[-1]) + 1)[document]
    passage = np.cumsum(rank == 0 if bare else rank % PASSAGE_MENTIONS == 0) - 1
    group = pd.factorize(pair_keys(passage, name))[0]
    if bundles.size:
        group = pd.factorize(pair_keys(group, bundle + 1))[0]
    first = first_by(group, int(group.max()) + 1)

    of_mention = np.full(len(corpus.spelling), -1, np.int32)
    real = order >= len(witness_name)
    of_mention[kept[order[real] - len(witness_name)]] = group[real]
    weight = 1 + np.log2(np.bincount(group)) if bare else np.ones(len(first))
    nowhere = np.full(len(seeds), -1)
    return Groups(
        of_mention,
        name=np.append(name[first], seeds).astype(np.int32),
        passage=np.append(passage[first], passage[-1] + 1 + np.arange(len(seeds))).astype(np.int32),
        document=np.append(np.full(len(first), -1) if bare else document[first], nowhere).astype(np.int32),
        bundle=np.append(bundle[first], nowhere).astype(np.int32),
        mentions=np.bincount(group[real], minlength=len(first) + len(seeds)),
        weight=np.append(weight, -nowhere).astype(np.int32),
    )
