"""Groups: the uses of one spelling in one passage, which always share a row."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from canon.arrays import Flags, Ints, first_by, lookup, pair_keys
from canon.corpus.encoding import Corpus
from canon.models.constraints import Bundles

PASSAGE_MENTIONS = 400
"""A longer document is cut into passages, so that a group's cost does not grow with its document."""


@dataclass(frozen=True)
class Groups:
    """The groups of mentions, and one for each seed. A seed, or a name in a bare list, has a passage to itself."""

    of_mention: Ints  # (mentions,) -1 for a mention that is left out
    spelling: Ints  # seed `i` has the number of spellings plus `i`
    passage: Ints
    document: Ints  # -1 for a seed, and in a bare list
    position: Ints  # of its first mention
    bundle: Ints
    mentions: Ints  # 0 for a seed or a witness

    @property
    def size(self) -> int:
        return len(self.spelling)

    @cached_property
    def is_seed(self) -> Flags:
        return (self.mentions == 0) & (self.document < 0)

    def with_witnesses(self, spelling: Ints, document: Ints, position: Ints) -> "Groups":
        """Add groups of no mentions, each to the passage that its document has at its position, in order of passage."""
        named = np.flatnonzero(self.document >= 0)
        before = np.searchsorted(pair_keys(self.document[named], self.position[named]), pair_keys(document, position))
        near = named[np.maximum(before - 1, 0)]
        near = np.where(self.document[near] == document, near, named[np.minimum(before, len(named) - 1)])
        added = spelling, self.passage[near], document, position, np.full(len(near), -1), np.zeros(len(near))
        own = [getattr(self, field.name) for field in fields(self)[1:]]
        joined = [np.append(old, new).astype(old.dtype) for old, new in zip(own, added, strict=True)]
        return Groups(self.of_mention, *joined).reordered(np.argsort(joined[1], kind="stable"))

    def reordered(self, order: Ints) -> "Groups":
        moved = np.empty(self.size, np.int32)
        moved[order] = np.arange(self.size)
        return Groups(lookup(moved, self.of_mention), *(getattr(self, field.name)[order] for field in fields(self)[1:]))


def has_words(corpus: Corpus) -> bool:
    """Whether the corpus has documents' texts, or any words around its mentions."""
    has_context = any(pc.max(pc.binary_length(side)).as_py() for side in (corpus.left, corpus.right))
    return has_context or corpus.texts is not None


def is_bare_list(corpus: Corpus) -> bool:
    """Whether nothing tells one use of a spelling from another."""
    if corpus.whole:
        return corpus.whole.context is None
    return not has_words(corpus) and corpus.document.max() + 1 == len(corpus.document)


def make_groups(corpus: Corpus, bundles: Bundles) -> Groups:
    """Groups in order of passage and then of first use, with the seeds last. A decided mention leaves its group."""
    bare, kept = is_bare_list(corpus), np.flatnonzero(~bundles.excluded)
    document = corpus.spelling if bare else corpus.document
    kept = kept[np.lexsort([corpus.position[kept], document[kept]])]
    document = document[kept]
    rank = np.arange(len(kept)) - first_by(document, int(document[-1]) + 1)[document]
    passage = np.cumsum(rank == 0 if bare else rank % PASSAGE_MENTIONS == 0) - 1
    group = pd.factorize(pair_keys(passage, corpus.spelling[kept]))[0]
    if bundles.size:
        group = pd.factorize(pair_keys(group, bundles.bundle[kept] + 1))[0]
    first = first_by(group, int(group.max()) + 1)

    of_mention = np.full(len(corpus.spelling), -1, np.int32)
    of_mention[kept] = group
    seeds, nowhere = np.arange(len(corpus.seeds.rows)), np.full(len(corpus.seeds.rows), -1)
    return Groups(
        of_mention,
        spelling=np.append(corpus.spelling[kept[first]], len(corpus.spellings) + seeds).astype(np.int32),
        passage=np.append(passage[first], passage[-1] + 1 + seeds).astype(np.int32),
        document=np.append(np.full(len(first), -1) if bare else document[first], nowhere).astype(np.int32),
        position=np.append(corpus.position[kept[first]], nowhere),
        bundle=np.append(bundles.bundle[kept[first]], nowhere).astype(np.int32),
        mentions=np.bincount(group, minlength=len(first) + len(seeds)).astype(np.int32),
    )
