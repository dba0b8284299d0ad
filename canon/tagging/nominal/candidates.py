"""The spans that might be the head of a nominal mention."""

import numpy as np
from numpy.typing import NDArray

from canon.tagging.nominal.batch import LONGEST_WORD, Batch, next_marked
from canon.tagging.nominal.heads import HeadList

COMMON_NOUN_TAGS = "n ng vn an"
LONGEST_COMPOUND = 5
PLURAL = "们"


def word_candidates(batch: Batch, heads: HeadList) -> tuple[NDArray, NDArray]:
    """The paper's candidates: the segmenter's common nouns, and its words that are on the training list."""
    chosen = batch.tagged(COMMON_NOUN_TAGS) | heads.holds(batch.word_key)
    return batch.word_start[chosen], batch.word_end[chosen]


def span_candidates(batch: Batch, heads: HeadList) -> tuple[NDArray, NDArray]:
    """The paper's candidates, and those that the segmenter hides inside a word or splits over several."""
    size = len(batch.text)
    lengths, starts = np.arange(LONGEST_WORD + 1)[:, None], np.arange(size)
    ends = np.minimum(starts + lengths, size - 1)
    edge = np.zeros(size, bool)
    edge[batch.word_start] = True
    opens, closes = edge[starts], edge[ends]

    known = heads.holds(batch.span_key) | batch.lexicon.is_entity[batch.span_category]
    chosen = known & (opens | closes | (lengths > 1))
    # New words: they end as some head does, and they lie within a word or join up to three.
    like_head = np.isin(batch.codes, heads.endings)[ends - 1] & (ends <= next_marked(~batch.is_han))
    words = batch.word_at[ends - 1] - batch.word_at[starts] + 1
    functional = batch.tagged("uj ul uz ug ud uv u p c y")[batch.word_at]
    functional &= (batch.word_end - batch.word_start == 1)[batch.word_at]
    plain = (ends <= next_marked(functional)) & (lengths > 1) & (lengths <= LONGEST_COMPOUND)
    chosen |= like_head & plain & opens & closes & (words <= 3)
    chosen |= like_head & plain & opens & (words <= 2) & (lengths <= 3) & (batch.span_category == 0)
    chosen &= batch.span_key != 0

    start, end = word_candidates(batch, heads)
    short = end - start <= LONGEST_WORD
    chosen[(end - start)[short], start[short]] = True
    start, length = np.nonzero(chosen.T)
    return start, start + length
