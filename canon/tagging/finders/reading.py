"""From passages to the network's inputs, by word or by character. Training and finding share this."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from canon.names.words import number
from canon.tagging.engine.hashing import keys_of, mix
from canon.tagging.engine.network import GAP, Inputs, salted
from canon.tagging.finders.vocabulary import ATOMS, look_up, vocabulary
from canon.tagging.nominal.batch import LONGEST_WORD, Batch
from canon.tagging.nominal.lexicon import Lexicon

BATCH_CHARACTERS = 16_000
_LETTERS = r"(?:[^\W_]++|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff\xad\u200c\u200d])++"
_ADDRESS = r"(?:https?://|www\.|[\w.+-]{1,40}+(?:@|(?<=\.(?:com|org|net|gov|edu))/)(?=\w))[^\s<>]*[\w/]"
_BROKEN = r"(?:(?<=[^\W\d])-|(?<=\xad))[ \t]*+[\r\n\f]\s*+(?:(?=[a-zß-ÿ])|(?=[A-Z]{2}))"
_JOINED = r"&|['’](?!(?i:s|d|ll|ve|re|m)\b)"
_WORD = rf"(?:[A-Za-z]\.){{2,6}}|{_LETTERS}(?:(?:{_BROKEN}|{_JOINED}){_LETTERS})*"
_TOKEN = re.compile(rf"(\s*+)({_ADDRESS}|{_WORD}|['’](?i:s|d|ll|ve|re|m)\b|\S)")
_LATIN_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ž]+")


class Reading(NamedTuple):
    """The network's inputs, whose spans are the single tokens, and each token's passage and offsets in it."""

    inputs: Inputs
    passage: NDArray
    start: NDArray
    end: NDArray

    @property
    def closes(self) -> NDArray:
        """Which tokens are the last of their passage."""
        return np.diff(self.passage, append=-1) != 0


def chinese_lexicon() -> Lexicon:
    from canon.tagging.nominal.store import load_tagger

    return load_tagger().lexicon


def vectors_for(spaced: bool) -> NDArray:
    return vocabulary().table if spaced else chinese_lexicon().scaled_vectors


def batches(lengths: Iterable[int], most: int = BATCH_CHARACTERS) -> Iterator[slice]:
    """Runs of texts of these lengths that bound the memory in use."""
    first = end = size = 0
    for end, length in enumerate(lengths, 1):
        size += length + GAP
        if size >= most:
            yield slice(first, end)
            first, size = end, 0
    if size:
        yield slice(first, end)


def read(passages: Sequence[str], spaced: bool) -> Reading:
    """No passage may be only white space. The first atom is the most specific: the word, or a pair of characters."""
    return _read_words(passages) if spaced else _read_characters(passages)


def _inputs(in_sentence: NDArray, keys: NDArray, vector_rows: NDArray) -> Inputs:
    edges = np.flatnonzero(in_sentence)[:, None]
    no_keys, no_vectors = np.zeros((len(edges), 0), np.uint64), np.zeros((len(edges), 0), np.int32)
    return Inputs(in_sentence, keys, vector_rows, no_keys, no_vectors, edges)


def _read_words(passages: Sequence[str]) -> Reading:
    found = [_TOKEN.findall(passage.rstrip()) for passage in passages]
    counts = np.array([len(tokens) for tokens in found])
    spaces, words = zip(*chain.from_iterable(found), strict=True)
    passage = np.repeat(np.arange(len(passages)), counts)
    space_lengths, lengths = (np.fromiter(map(len, column), int, len(column)) for column in (spaces, words))
    ends = (space_lengths + lengths).cumsum()
    end = ends - np.append(0, ends)[counts.cumsum() - counts][passage]

    codes, distinct = number(list(words))
    entries = [look_up(word) for word in distinct]
    atom_keys = keys_of([atom for entry in entries for atom in entry.atoms]).reshape(-1, len(ATOMS))
    atoms = dict(zip(ATOMS, atom_keys[codes].T, strict=True))
    space_codes, distinct_spaces = number(list(spaces))
    spacing = np.array([bool(space) + bool(space.strip(" \xa0")) for space in distinct_spaces], np.uint64)
    atoms["space before"] = spacing[space_codes]

    places = np.arange(len(words)) + GAP * (passage + 1)
    size = places[-1] + 1 + GAP
    in_sentence, keys, rows = np.zeros(size, bool), np.zeros((size, len(atoms)), np.uint64), np.zeros((size, 3), "i4")
    in_sentence[places], keys[places] = True, salted(atoms)
    rows[places] = np.array([entry.rows for entry in entries])[codes]
    return Reading(_inputs(in_sentence, keys, rows), passage, end - lengths, end)


def _read_characters(passages: Sequence[str]) -> Reading:
    batch = Batch(passages, chinese_lexicon())
    codes, size = batch.codes.astype(np.uint64), len(batch.codes)
    atoms = {"pair": mix(codes, np.roll(codes, -1)), **batch.character_atoms()}
    atoms["cluster"] = batch.word_cluster[batch.word_at]
    atoms["name likeness"] = batch.lexicon.name_likeness.take(batch.codes, mode="clip")

    # The longest name of the dictionary that holds each character, and the character's place in it.
    atoms["listed name"] = listed = np.zeros(size, np.uint64)
    categories = keys_of(batch.lexicon.category_names)
    for length in range(2, LONGEST_WORD + 1):
        starts = np.flatnonzero(batch.lexicon.is_name[batch.span_category[length]])
        for offset in range(length):
            place = (offset == 0) + 2 * (offset == length - 1) + 4 * min(length, 4)
            listed[starts + offset] = categories[batch.span_category[length, starts]] + np.uint64(place)

    # Names in Latin letters are common in Chinese text, and the English vocabulary knows what they are.
    for name in ("shape", "cluster"):
        atoms[f"Latin {name}"] = column = np.zeros(size, np.uint64)
        if latin := list(_LATIN_WORD.finditer(batch.text)):
            for word, key in zip(latin, keys_of([look_up(w[0]).atoms[ATOMS.index(name)] for w in latin]), strict=True):
                column[word.start() : word.end()] = key

    kept = ~batch.is_gap
    inputs = _inputs(kept, salted(atoms), batch.character_vectors())
    return Reading(inputs, batch.sentence_at[kept], batch.offset_at[kept], batch.offset_at[kept] + 1)
