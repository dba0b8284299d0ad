"""The single-linkage baseline of §4.3 of the paper."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy import sparse
from scipy.cluster.hierarchy import linkage

from canon.arrays import Floats, Ints
from canon.corpus.encoding import Corpus
from canon.errors import InputError

Distance = Literal["edit", "context"]
MOST_SPELLINGS = 12_000
_ROWS_AT_ONCE = 256


def _context_sets(corpus: Corpus) -> sparse.csr_array:
    mention, place = np.nonzero(corpus.context >= 0)
    pairs = corpus.spelling[mention], corpus.context[mention, place]
    shape = len(corpus.spellings), max(len(corpus.context_words), 1)
    return sparse.csr_array((np.ones(len(mention), np.bool_), pairs), shape).astype(np.int32)


def _distances(corpus: Corpus, spellings: Ints, distance: Distance) -> Floats:
    """Between every two spellings, in SciPy's condensed form."""
    texts = [corpus.spellings[spelling] for spelling in spellings]
    sets = _context_sets(corpus)[spellings] if distance == "context" else None
    rows = []
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        if sets is None:
            apart = cdist(texts[block], texts[start:], scorer=Levenshtein.normalized_distance)
        else:
            shared, sizes = (sets[block] @ sets[start:].T).toarray(), np.diff(sets.indptr)
            apart = 1 - shared / np.maximum(sizes[block, None] + sizes[start:] - shared, 1)
        rows.append(apart[np.triu_indices(len(apart), 1, apart.shape[1])].astype(np.float32))
    return np.concatenate(rows, dtype=np.float64)


def single_linkage(
    corpus: Corpus, spellings: Ints, distance: Distance, stops: Iterable[int]
) -> Iterator[tuple[int, Ints]]:
    """Merge these spellings, the nearest first. At each stop, yield the merges so far and each one's cluster.

    "edit" is the Levenshtein distance over the longer spelling's length. "context" is the Jaccard distance between
    the sets of words seen around two spellings.
    """
    if len(spellings) > MOST_SPELLINGS:
        raise InputError(
            f"Single linkage compares every two spellings, so its limit is {MOST_SPELLINGS:,}, and there are "
            f"{len(spellings):,}. Leave out rare spellings, or leave out this baseline."
        )
    cluster, wanted = np.arange(len(spellings)), set(stops)
    tree = linkage(_distances(corpus, spellings, distance), "single") if len(spellings) > 1 else np.empty((0, 4))
    for merges in range(len(spellings)):
        if merges:
            left, right = tree[merges - 1, :2]
            cluster[(cluster == left) | (cluster == right)] = len(spellings) + merges - 1
        if merges in wanted:
            yield merges, cluster.copy()
