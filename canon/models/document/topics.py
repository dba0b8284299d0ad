"""A tree of topics over the documents, from the names in them, the words near those names, and their whole texts."""

from functools import partial

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints, Ragged, sum_by_pair
from canon.models.document.topic_kernels import join_blocks, nearest_documents
from canon.parallel import meanwhile

ABOVE_USUAL = (1.3, 4.5)
"""The mean similarity within a broad and a narrow topic, as a multiple of that of two random documents."""
USUAL_RANGE = (0.012, 0.05)
DOUBT = 2.7
"""The multiple that is added for a single pair of documents. It shrinks as the pairs grow in number."""
SAMPLED = 300
LEVELS = len(ABOVE_USUAL)
PRODUCTS = 60_000_000
PRODUCTS_PER_DOCUMENT = 1_000
EDGES = 1_000_000
FEWEST_EDGES_EACH = 24
PASSES = 4
ROUNDS = 3


def _unit_vectors(document: Ints, term: Ints, size: int, budget: float) -> tuple[Ints, Ints, Floats]:
    """TF-IDF, without the commonest terms where comparing all their documents would exceed the budget."""
    document, term, count = sum_by_pair(document, term)
    spread = np.bincount(term)
    rising = np.sort(spread)
    affordable = rising[np.cumsum(rising.astype(np.float64) ** 2) <= budget].max(initial=0)
    weight = (1 + np.log(count)) * np.log((size + 1) / spread[term])
    weight[spread[term] > affordable] = 0
    weight /= np.sqrt(np.bincount(document, weight**2, size) + 1e-12)[document]
    return document[weight > 0], term[weight > 0], weight[weight > 0]


def find_topics(bags: list[tuple[Ints, Ints]], size: int) -> Ints:
    """(documents, LEVELS) each document's topics, broad first, or -1 if nothing is known of it.

    Each bag is a pair of (document, term) arrays, and counts alike towards the similarity of two documents.
    """
    bags = [bag for bag in bags if len(bag[0])]
    if not bags:
        return np.full((size, LEVELS), -1, np.int32)
    budget = max(PRODUCTS, PRODUCTS_PER_DOCUMENT * size) / len(bags)
    vectors = [_unit_vectors(*bag, size, budget) for bag in bags]
    offsets = np.cumsum([0, *(int(terms.max()) + 1 for _, terms in bags)])
    document = np.concatenate([vector[0] for vector in vectors])
    term = np.concatenate([vector[1] + offset for vector, offset in zip(vectors, offsets, strict=False)])
    weight = np.concatenate([vector[2] for vector in vectors])
    length = np.sqrt(np.bincount(document, weight**2, size))
    places = Ragged.from_pairs(document, np.arange(len(document)), size)
    term, weight = term.astype(np.int32), (weight / length[document]).astype(np.float32)

    def neighbours(documents: Ragged, least: float, most: int) -> tuple[Ints, Ints, Floats]:
        vectors = documents.starts, term[documents.values], weight[documents.values], offsets[-1]
        search = partial(nearest_documents, *vectors, least, most)
        later = meanwhile(search, documents.size // 2, documents.size)
        one, other = search(0, documents.size // 2), later.result()
        return (
            *Ragged.from_lengths(np.append(one[0], other[0]), np.append(one[1], other[1])),
            np.append(one[2], other[2]),
        )

    sample = np.flatnonzero(length)[:: 1 + np.count_nonzero(length) // SAMPLED]
    similarities = neighbours(places.take(sample), 1e-9, SAMPLED)[2]
    unrelated = np.zeros(max(len(sample) * (len(sample) - 1) - len(similarities), 1))
    usual = float(np.clip(np.median(np.append(similarities, unrelated)), *USUAL_RANGE))
    most = min(size, max(FEWEST_EDGES_EACH, EDGES // size))
    graph = neighbours(places, usual / 2, most)

    topics = np.empty((size, LEVELS), np.int32)
    cluster = np.arange(size)
    for level in reversed(range(LEVELS)):
        for _ in range(ROUNDS):
            blocks = Ragged.from_pairs(cluster, np.arange(size), int(cluster.max()) + 1)
            cluster = pd.factorize(
                join_blocks(*graph, *blocks, ABOVE_USUAL[level] * usual, DOUBT * usual, most, PASSES)
            )[0]
        topics[:, level] = cluster * LEVELS + level
    topics[length == 0] = -1
    return topics
