"""From a corpus to the words, features and contexts that the paper's model reads."""

from dataclasses import dataclass

import numpy as np

from canon.arrays import Flags, Ints, Ragged
from canon.corpus.encoding import Corpus
from canon.corpus.word_tokens import word_tokens
from canon.models.paper import features
from canon.models.paper.arrays import MOST_WORDS, Contexts


@dataclass(frozen=True)
class Vocabulary:
    """A cell holds one value: a word, or a phrase that a seed has in one cell."""

    values: list[str]
    seed_cells: Ints  # (seeds, columns) places in `values`, or -1
    tokens: Ragged  # for each spelling, places in `values`
    bits: Ints  # the features of each of those tokens


def _join_phrases(words: list[int], phrases: dict[tuple[int, ...], int]) -> list[tuple[int, int]]:
    """The values of a spelling, longest phrase first, each with the place of its last word."""
    joined, at = [], 0
    while at < len(words):
        ends = range(min(len(words), at + MOST_WORDS), at + 1, -1)
        end = next((end for end in ends if tuple(words[at:end]) in phrases), at + 1)
        joined.append((phrases.get(tuple(words[at:end]), words[at]), end - 1))
        at = end
    return joined


def read_vocabulary(corpus: Corpus) -> Vocabulary:
    read = word_tokens(corpus)
    values = list(read.shown)
    phrases: dict[tuple[int, ...], int] = {}
    texts = [text for row in corpus.seeds.rows for text in row]
    cells = np.full(len(texts), -1, np.int32)
    for i, text in enumerate(texts):
        words = tuple(read.seed_words.at(i).tolist())
        if len(words) > 1 and words not in phrases:
            phrases[words] = len(values)
            values.append(text)
        if words:
            cells[i] = phrases.get(words, words[0])

    word = read.form_word[read.tokens.values].astype(np.int32)
    shape = np.array([features.shape(form) for form in read.forms], np.int32)[read.tokens.values]
    starts, owners = read.tokens.starts, read.tokens.owners
    kept = np.ones(len(word), np.bool_)
    for spelling in np.unique(owners[np.isin(word, [phrase[0] for phrase in phrases])]):
        low, high = starts[spelling], starts[spelling + 1]
        kept[low:high] = False
        for value, end in _join_phrases(word[low:high].tolist(), phrases):
            word[low + end], kept[low + end] = value, True
    tokens, shape = Ragged(starts, word).keep(kept), shape[kept]
    early = np.arange(len(shape)) - tokens.starts[tokens.owners] < MOST_WORDS
    tokens, bits = tokens.keep(early), shape[early]

    type_bits = np.array([features.TYPE_BITS.get(name, 0) for name in corpus.types], np.int32)
    bits |= type_bits[corpus.spelling_type[tokens.owners]]
    bits[tokens.starts[:-1][tokens.lengths > 0]] |= features.FIRST
    bits[tokens.starts[1:][tokens.lengths > 0] - 1] |= features.LAST
    return Vocabulary(values, cells.reshape(-1, len(corpus.seeds.columns)), tokens, bits)


def _uncommon(counts: Ints, share: float) -> Flags:
    """All words but the commonest, which together make up at most `share` of the tokens. Ties stay together."""
    distinct, which, words = np.unique(-counts, return_inverse=True, return_counts=True)
    return (np.cumsum(-distinct * words) > share * counts.sum())[which] & (counts > 0)


def read_contexts(context: Ints, lam: float, common: float) -> Contexts:
    """`context` has a line of words for each mention, padded with -1."""
    counts = np.bincount(context[context >= 0])
    wanted = _uncommon(counts, common)
    renumbered = np.append(np.where(wanted, np.cumsum(wanted) - 1, -1), -1).astype(np.int32)[context]
    before, uses = np.zeros((2, *context.shape), np.int8)
    for i in range(context.shape[1]):
        same = renumbered == renumbered[:, i : i + 1]
        uses += same
        before[:, i + 1 :] += same[:, i + 1 :]
    real = renumbered >= 0
    lists = Ragged.from_lengths(real.sum(axis=1), renumbered[real])
    room = 2 ** np.ceil(np.log2(1.25 * counts[wanted] + 0.5)).astype(np.int64)
    region = np.concatenate([[0], np.cumsum(room)]).astype(np.int64)
    return Contexts(lists.starts, lists.values, before[real], uses[real], region, lam - 1.0, (lam - 1.0) * len(room))
