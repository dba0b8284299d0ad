"""Kernels that cluster documents by average cosine similarity."""

import numpy as np

from canon.arrays import Floats, Ints
from canon.jit import njit, step

_BINS = 64


@njit(cache=True, nogil=True)
def nearest_documents(
    starts: Ints, term: Ints, weight: Floats, terms: int, least: float, most: int, first: int, last: int
) -> tuple[Ints, Ints, Floats]:
    """For the sparse unit vectors from `first` up to `last`, the `most` others with the largest dot products.

    Returns how many each has, then the others and the products. A product is at least `least`.
    """
    size = len(starts) - 1
    opens = np.zeros(terms + 2, np.int64)
    for t in term:
        opens[t + 2] += 1
    for t in range(terms):
        opens[t + 2] += opens[t + 1]
    holder, held = np.empty(len(term), np.int32), np.empty(len(term), np.float32)
    for d in range(size):
        for i in range(starts[d], starts[d + 1]):
            place = opens[term[i] + 1]
            holder[place], held[place] = d, weight[i]
            opens[term[i] + 1] += 1

    found, end = np.zeros(last - first, np.int64), 0
    other, similarity = np.empty(len(found) * most, np.int32), np.empty(len(found) * most, np.float32)
    total, met, bins = np.zeros(size, np.float32), np.empty(size + 1, np.int32), np.empty(_BINS + 1, np.int64)
    for d in range(first, last):
        count, before = 0, end
        for i in range(starts[d], starts[d + 1]):
            for place in range(opens[term[i]], opens[term[i] + 1]):
                e = holder[place]
                met[count] = e
                count += total[e] == 0
                total[e] += weight[i] * held[place]
        total[d] = 0
        bins[:] = 0
        for e in met[:count]:
            bins[min(int(total[e] * _BINS), _BINS)] += 1
        cut, above = _BINS, 0
        while cut > 0 and above + bins[cut] < most:
            cut, above = cut - 1, above + bins[cut]
        spare = most - above
        for e in met[:count]:
            level = min(int(total[e] * _BINS), _BINS)
            if total[e] >= least and (level > cut or (level == cut and spare > 0)):
                other[end], similarity[end] = e, total[e]
                end, spare = end + 1, spare - (level == cut)
            total[e] = 0
        found[d - first] = end - before
    return found, other[:end], similarity[:end]


@step
def _bar(one: int, other: int, least: float, doubt: float, most: int) -> float:
    """The summed similarity that joins two sets of documents. A mean over few pairs must be higher."""
    return one * min(other, most) * (least + doubt / max(one * other, 1) ** 0.25)


@njit(cache=True, nogil=True)
def join_blocks(
    edges: Ints,
    other: Ints,
    similarity: Floats,
    starts: Ints,
    members: Ints,
    least: float,
    doubt: float,
    most: int,
    passes: int,
) -> Ints:
    """Move whole blocks of documents to the cluster where their similarities most exceed `least`.

    Block `b` is `members[starts[b]:starts[b + 1]]`, and each document has at most `most` edges.
    Returns each document's cluster.
    """
    blocks = len(starts) - 1
    cluster, size = np.empty(len(members), np.int32), np.empty(blocks, np.int64)
    block = np.empty(len(members), np.int32)
    for b in range(blocks):
        size[b] = starts[b + 1] - starts[b]
        for d in members[starts[b] : starts[b + 1]]:
            cluster[d] = block[d] = b
    total, met = np.zeros(blocks), np.empty(blocks + 1, np.int32)
    for _ in range(passes):
        moves = 0
        for b in range(blocks):
            own, count = members[starts[b] : starts[b + 1]], 0
            for d in own:
                for i in range(edges[d], edges[d + 1]):
                    if block[other[i]] != b:
                        c = cluster[other[i]]
                        met[count] = c
                        count += total[c] == 0
                        total[c] += similarity[i]
            home = cluster[own[0]]
            size[home] -= len(own)
            best, top = home, total[home] - _bar(len(own), size[home], least, doubt, most)
            for c in met[:count]:
                gain = total[c] - _bar(len(own), size[c], least, doubt, most)
                if gain > top:
                    best, top = c, gain
                total[c] = 0
            size[best] += len(own)
            moves += best != home
            for d in own:
                cluster[d] = best
        if moves == 0:
            break
    return cluster
