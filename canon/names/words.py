"""Deciding when two written words are one, and cutting text into words by column."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii
from numpy.typing import NDArray

from canon.arrays import Flags, Ints, Ragged
from canon.hanzi import HAN, simplified
from canon.parallel import map_in_threads

BATCH_BYTES = 1_000_000
ANY_HAN = re.compile(f"[{HAN}]")
_ALL_HAN = re.compile(f"[{HAN}]+")
ACCENTED = r"[\x{c0}-\x{24f}\x{300}-\x{36f}\x{1e00}-\x{1eff}]"  # in Arrow's syntax
_PUNCTUATION = str.maketrans("’‘ʼ`´‐‑–", "'''''---")
_IGNORED = re.compile(r"[.\u0300-\u036f\u200b-\u200d\u00ad\ufeff]")
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_EDGES = re.compile(r"^[\W_]+|[\W_]+$")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_PIECES = re.compile(rf"([{HAN}]+)|([^\W{HAN}]+(?:[-'’](?!s\b)[^\W{HAN}]+)*)|['’]s\b|\W+")


@cache
def _simplified(character: str) -> str:
    return simplified(character) if ANY_HAN.match(character) else character


def simplified_characters(text: str) -> str:
    """The text in simplified characters, one for one."""
    return "".join(map(_simplified, text))


def fold(word: str) -> str:
    """The key that two spellings of a word share: no case, accents, full stops or edge punctuation.

    Traditional Chinese characters become simplified ones.
    """
    if word.isascii() and word.isalnum():
        return word.lower()
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", word.translate(_PUNCTUATION)).casefold())
    plain = unicodedata.normalize("NFC", plain.translate(_UNDECOMPOSED))
    plain = ANY_HAN.sub(lambda found: _simplified(found[0]), plain)
    ends_in_vowel_sign = plain and unicodedata.category(plain[-1]).startswith("M")
    return plain if ends_in_vowel_sign else _EDGES.sub("", plain)


def is_han(text: str) -> bool:
    return bool(_ALL_HAN.fullmatch(text))


def key_of(word: str) -> str:
    """A word's key in a parsed name: folded, with only letters and digits, and in Latin letters unless it is Han."""
    if word.isascii() and word.isalnum():
        return word.lower()
    if not word.isascii() and ANY_HAN.search(word):
        return _NOT_ALPHANUMERIC.sub("", fold(word))
    return _NOT_ALPHANUMERIC.sub("", anyascii(word)).lower()


def strings(texts: Iterable[str]) -> pa.Array:
    return pa.array(list(texts), pa.large_string())


def pack_texts(texts: Iterable[str]) -> NDArray[np.uint8]:
    """Texts that hold no line break, as one array of bytes."""
    return np.frombuffer("".join(f"{text}\n" for text in texts).encode(), np.uint8)


def unpack_texts(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().split("\n")[:-1]


def flags(array: pa.Array) -> Flags:
    return array.to_numpy(zero_copy_only=False)


def writing_quality(texts: pa.Array) -> Ints:
    """How fit each text is to be shown: mixed case comes first, then accents."""
    mixed = ~flags(pc.or_(pc.utf8_is_upper(texts), pc.utf8_is_lower(texts)))
    return 2 * mixed + flags(pc.match_substring_regex(texts, ACCENTED))


def places_in(listed: pd.Index, keys: pa.Array) -> Ints:
    """Each key's place in an index that `word_index` made, or -1."""
    return listed.get_indexer(word_index(keys))


def word_index(words: pa.Array | pa.ChunkedArray) -> pd.Index:
    """An index of distinct texts keeps its hash table, so looking up a few keys costs little, however long it is."""
    return pd.Index(words.to_numpy(zero_copy_only=False), object)


def mapped(keys: pa.Array, mapping: Mapping[str, float], dtype: type) -> NDArray[Any]:
    """Each key's value in `mapping`, or 0."""
    values: NDArray[Any] = np.array([*mapping.values(), 0], dtype)
    return values[pc.index_in(keys, strings(mapping)).fill_null(-1).to_numpy()]


def number(texts: list[str]) -> tuple[Ints, list[str]]:
    """Each text's place among the distinct texts, which come in order of first use."""
    codes, distinct = pd.factorize(np.array(texts, dtype=object))
    return codes.astype(np.int32), distinct.tolist()


class Tokens(NamedTuple):
    places: Ragged  # for each text, places in `forms`
    forms: list[str]

    def replace(self, pieces: list[list[str]]) -> "Tokens":
        """Put a list of pieces in place of each form."""
        codes, forms = number([piece for parts in pieces for piece in parts])
        of_form = Ragged.from_lengths([len(parts) for parts in pieces], codes)
        # Arrow's `take` makes none of the large temporary arrays that `Ragged.take` does.
        expanded = pa.LargeListArray.from_arrays(*of_form).take(self.places.values)
        return Tokens(Ragged(expanded.offsets.to_numpy()[self.places.starts], expanded.values.to_numpy().copy()), forms)


def split_on_spaces(texts: pa.Array) -> Tokens:
    """Long input is split in batches, side by side, so that no copy of all its words is ever held."""

    def split(bounds: tuple[int, int]) -> tuple[Ints, pa.Array]:
        lists = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(texts[slice(*bounds)]))
        return pc.list_value_length(lists).to_numpy(), lists.flatten().dictionary_encode()

    batch = np.cumsum(pc.binary_length(texts).to_numpy()) // BATCH_BYTES
    cuts = [0, *(np.flatnonzero(np.diff(batch)) + 1).tolist(), len(texts)]
    lengths, words = zip(*map_in_threads(split, pairwise(cuts)), strict=True)
    encoded = pa.chunked_array(words).combine_chunks()
    places = Ragged.from_lengths(np.concatenate(lengths), encoded.indices.to_numpy())
    return Tokens(places, encoded.dictionary.to_pylist())


def _pieces(chunk: str) -> list[str]:
    if chunk.isascii() and chunk.isalnum():
        return [chunk]
    pieces = []
    for han, word in _PIECES.findall(chunk):
        if han:
            import rjieba

            pieces += rjieba.cut(han)
        else:
            pieces.append(word)
    return pieces


def split_running_text(texts: pa.Array) -> Tokens:
    """Words as written. Each stretch of punctuation becomes the form ""."""
    chunks = split_on_spaces(texts)
    return chunks.replace([_pieces(chunk) for chunk in chunks.forms])


def folded(tokens: Tokens) -> Tokens:
    """The same texts as folded words, with no punctuation."""
    return tokens.replace([[word] if (word := fold(form)) else [] for form in tokens.forms])
