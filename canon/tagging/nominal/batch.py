"""Sentences laid end to end as arrays: their characters, their words and tags, and what the lexicon says of them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import rjieba
from numpy.typing import NDArray

from canon.tagging.engine import network
from canon.tagging.engine.hashing import SpanKeys, keys_of, mix
from canon.tagging.nominal.lexicon import Lexicon
from canon.tagging.nominal.text import fold

# Each line break is a word. Three of them keep every feature's window inside its own sentence.
GAP = "\n" * network.GAP
LONGEST_WORD = 8


def last_marked(marked: NDArray) -> NDArray:
    """For each position, the nearest marked position at or before it, or 0."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))


def next_marked(marked: NDArray) -> NDArray:
    """For each position, the nearest marked position at or after it, or the last position."""
    return len(marked) - 1 - last_marked(marked[::-1])[::-1]


class Batch:
    """Folded sentences in one `text`, with a gap around each. Positions count its characters.

    Arrays named `span_*` are indexed by [length, start], for every span of up to LONGEST_WORD characters.
    """

    def __init__(self, sentences: Sequence[str], lexicon: Lexicon) -> None:
        self.lexicon, self.sentences = lexicon, sentences
        unwrapped = [sentence.replace("\r", "").replace("\n", "") for sentence in sentences]
        self.text = fold(GAP + GAP.join(unwrapped) + GAP)
        self.key = SpanKeys(self.text)
        self.codes = self.key.codes
        self.is_gap = self.codes == ord("\n")

        lengths = np.array([len(sentence) + len(GAP) for sentence in unwrapped])
        self.sentence_start = len(GAP) + lengths.cumsum() - lengths
        self.sentence_at = np.append(np.zeros(len(GAP), int), np.repeat(np.arange(len(sentences)), lengths))
        # Each character's offset in its sentence as that was given, with its wrapped lines.
        self.offset_at = np.arange(len(self.text)) - self.sentence_start[self.sentence_at]
        for start, sentence, plain in zip(self.sentence_start, sentences, unwrapped, strict=True):
            if len(plain) < len(sentence):
                self.offset_at[start : start + len(plain)] = [i for i, c in enumerate(sentence) if c not in "\r\n"]

        words, tags = zip(*rjieba.tag(self.text), strict=True)
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        self.word_end = lengths.cumsum()
        self.word_start = self.word_end - lengths
        self.word_at = np.repeat(np.arange(len(words)), lengths)
        self.word_key = self.key(self.word_start, self.word_end)
        self.word_category, self.word_cluster = lexicon.look_up(self.word_key)
        self.tag_names = sorted(set(tags))
        codes = {tag: code for code, tag in enumerate(self.tag_names)}
        self.word_tag = np.fromiter(map(codes.__getitem__, tags), np.int64, len(tags))

        self.is_han = (self.codes >= 0x3400) & (self.codes <= 0x9FFF) | (self.codes >= 0x20000) & (self.codes < 0x32400)
        self.word_is_pause = self.tagged("x") & ~self.is_han[self.word_start]

    def tagged(self, tags: str) -> NDArray:
        """Which words have one of the space-separated tags."""
        return np.isin(self.tag_names, tags.split())[self.word_tag]

    def spelled(self, words: str) -> NDArray:
        """Which words are among the space-separated words."""
        return np.isin(self.word_key, keys_of(words.split()))

    @cached_property
    def span_key(self) -> NDArray:
        """Spans that reach into a gap have the key of the empty string, 0."""
        starts = np.arange(len(self.text))
        ends = starts + np.arange(LONGEST_WORD + 1)[:, None]
        return self.key(starts, np.where(ends <= next_marked(self.is_gap), ends, starts))

    @cached_property
    def _span_entries(self) -> tuple[NDArray, NDArray]:
        categories, clusters = self.lexicon.look_up(self.span_key.ravel())
        return categories.reshape(self.span_key.shape), clusters.reshape(self.span_key.shape)

    @property
    def span_category(self) -> NDArray:
        return self._span_entries[0]

    @property
    def span_cluster(self) -> NDArray:
        return self._span_entries[1]

    @cached_property
    def longest_from(self) -> NDArray:
        """The length of the longest dictionary word that starts at each position."""
        return ((self.span_category > 0) * np.arange(LONGEST_WORD + 1)[:, None]).max(axis=0)

    @cached_property
    def longest_until(self) -> NDArray:
        """The length of the longest dictionary word that ends just before each position."""
        longest = np.zeros(len(self.text), np.int64)
        for length in range(1, LONGEST_WORD + 1):
            longest[length:][self.span_category[length, :-length] > 0] = length
        return longest

    def character_atoms(self) -> dict[str, NDArray]:
        """What a network reads of each character: its word's tag and category, and the dictionary words at it."""
        at, word = np.arange(len(self.codes)), self.word_at
        place = ((self.word_start[word] == at) + 2 * (self.word_end[word] == at + 1)).astype(np.uint64)
        ahead, behind = self.longest_from, np.roll(self.longest_until, -1)
        categories = keys_of(self.lexicon.category_names)
        begun, ended = self.span_category[ahead, at], self.span_category[behind, at - behind + (behind > 0)]
        return {
            "character": self.codes,
            "tag": mix(keys_of(self.tag_names)[self.word_tag[word]], place),
            "category": mix(categories[self.word_category[word]], place),
            "begins": mix(categories[begun], ahead.clip(max=3).astype(np.uint64)),
            "ends": mix(categories[ended], behind.clip(max=3).astype(np.uint64)),
        }

    def character_vectors(self) -> NDArray:
        """For each character, the rows of its word's vector and of its own."""
        words = self.lexicon.word_vector(self.word_key)
        return np.column_stack([words[self.word_at], self.lexicon.character_vector(self.codes)])
