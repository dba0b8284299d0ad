"""From texts to candidates with their features, a batch of sentences at a time. Training and tagging share this."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from canon.tagging.nominal.batch import Batch
from canon.tagging.nominal.candidates import PLURAL, span_candidates, word_candidates
from canon.tagging.nominal.features import Features
from canon.tagging.nominal.heads import HeadList
from canon.tagging.nominal.lexicon import Lexicon
from canon.tagging.nominal.phrases import find_phrases
from canon.tagging.nominal.settings import TaggerSettings
from canon.tagging.nominal.text import sentence_bounds

BATCH_CHARACTERS = 20_000


class Places(NamedTuple):
    """Where candidates stand: the position of their text, and their offsets in it."""

    text: NDArray
    start: NDArray
    end: NDArray
    extent_start: NDArray
    extent_end: NDArray


def sentence_batches(texts: Sequence[str]) -> Iterator[list[tuple[int, int, int]]]:
    """The text, start and end of each sentence, in lists that bound the memory in use."""
    sentences, size = [], 0
    for position, text in enumerate(texts):
        for start, end in sentence_bounds(text):
            sentences.append((position, start, end))
            size += end - start + 3
            if size >= BATCH_CHARACTERS:
                yield sentences
                sentences, size = [], 0
    if sentences:
        yield sentences


def read_candidates(
    texts: Sequence[str], settings: TaggerSettings, lexicon: Lexicon, heads: HeadList
) -> Iterator[tuple[Places, Features]]:
    """The candidates of the texts in order, in batches."""
    for sentences in sentence_batches(texts):
        batch = Batch([texts[position][start:end] for position, start, end in sentences], lexicon)
        start, end = (span_candidates if settings.hidden_candidates else word_candidates)(batch, heads)
        if not len(start):
            continue
        phrases = find_phrases(batch, settings.parser)
        position, base, _ = np.array(sentences)[batch.sentence_at[start]].T
        extent_start = np.minimum(phrases.extent_start[start], start)
        extent_end = end + (batch.codes[end] == ord(PLURAL))
        firsts = [base + batch.offset_at[first] for first in (start, extent_start)]
        ends = [base + batch.offset_at[stop - 1] + 1 for stop in (end, extent_end)]
        yield (
            Places(position, firsts[0], ends[0], firsts[1], ends[1]),
            Features(batch, phrases, heads, start, end, settings.groups),
        )
