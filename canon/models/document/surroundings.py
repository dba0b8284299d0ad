"""The running text around the mentions: each document's words, and how badly it was scanned."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Ints, sum_by_pair
from canon.corpus.encoding import Corpus
from canon.names.words import Tokens, fold, number, split_running_text

MOST_MENTIONS_READ = 100_000
ENOUGH_NAMES = 5
"""In a corpus past the first limit, nearby words are not read if documents have this many spellings on average."""
SAMPLED_MENTIONS = 1_000
_MISREAD = r"\pL[¬^~|\\«»?!;(){}■•]\pL|\pL¬|\p{Ll}\d\p{Ll}|\b\p{Ll}+\p{Lu}\p{Ll}*\b"
_WORST_MISREAD_SHARE = 0.25


class Surroundings(NamedTuple):
    bags: list[tuple[Ints, Ints]]  # (document, word) arrays: one for the nearby words, and one for the whole texts
    texts: Tokens | None  # the words of each document, as written
    words: list[str]  # those of the bags


def read_surroundings(corpus: Corpus, mentions: int | None = None) -> Surroundings:
    """If the corpus is a part of a larger one, `mentions` is the size of that."""
    sources = []
    documents = int(corpus.document.max()) + 1
    if (mentions or len(corpus.spelling)) <= MOST_MENTIONS_READ or (
        len(sum_by_pair(corpus.document, corpus.spelling)[0]) < ENOUGH_NAMES * documents
    ):
        sources.append((pa.concat_arrays([corpus.left, corpus.right]), np.tile(corpus.document, 2)))
    if corpus.texts is not None:
        sources.append((corpus.texts, np.arange(len(corpus.texts), dtype=np.int32)))
    if not sources:
        return Surroundings([], None, [])

    text = split_running_text(pa.concat_arrays([texts for texts, _ in sources]))
    term, words = number(list(map(fold, text.forms)))
    is_word = np.array(list(map(bool, words)), np.bool_)[term]
    bags, first = [], 0
    for texts, document in sources:
        part, first = text.places.part(first, first + len(texts)), first + len(texts)
        kept = part.keep(is_word[part.values])
        bags.append((document[kept.owners], term[kept.values]))
    return Surroundings(bags, None if corpus.texts is None else Tokens(part, text.forms), words)


def scanning_noise(corpus: Corpus) -> float:
    """From 0 to 1, by the share of mentions in or near which a word holds a mark, a digit or a capital out of place."""
    sample = np.arange(0, len(corpus.spelling), len(corpus.spelling) // SAMPLED_MENTIONS + 1)
    texts = [corpus.spellings[own] for own in corpus.spelling[sample].tolist()]
    parts = corpus.left.take(sample), pa.array(texts, pa.large_string()), corpus.right.take(sample)
    misread = np.any([pc.match_substring_regex(part, _MISREAD) for part in parts], axis=0)
    return min(float(misread.sum()) / (len(sample) + 5) / _WORST_MISREAD_SHARE, 1.0)
