"""The first step of parsing: cutting names into words, and looking the words up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Ints
from canon.names import han
from canon.names.describing import Described, describe
from canon.names.parsed import Kind
from canon.names.places import find_places
from canon.names.splitting import Split, split_names
from canon.names.traits import bits
from canon.names.words import flags, key_of, strings


@dataclass(frozen=True)
class Batch:
    """Names, as far as they can be read without knowing their corpus."""

    kinds: Ints  # (names,) as given
    unspaced: Flags  # (names,) those that han.py reads; they have no tokens in `split`
    unspaced_texts: list[str]
    split: Split
    described: Described
    place: Ints  # (names,)


def _places(split: Split, wanted: Flags) -> Ints:
    """The place that each wanted name stands for."""
    tokens = split.tokens.take(np.flatnonzero(wanted))
    article = np.zeros(len(tokens.values), np.bool_)
    first = tokens.starts[:-1][tokens.lengths > 1]
    article[first] = flags(pc.equal(split.keys, "the"))[tokens.values[first]]
    tokens = tokens.keep(~article)
    keys = pa.LargeListArray.from_arrays(tokens.starts, split.keys.take(tokens.values))
    place = np.full(len(wanted), -1, np.int32)
    place[wanted] = find_places(pc.binary_join(keys, pa.scalar("", pa.large_string())))
    return place


def read_batch(texts: Sequence[str], kinds: Ints) -> Batch:
    array = strings(texts)
    unspaced = ~flags(pc.string_is_ascii(array))
    unspaced[unspaced] = flags(pc.match_substring_regex(array.filter(unspaced), han.UNSPACED))
    unspaced_texts = array.filter(unspaced).to_pylist()
    split = split_names(pc.if_else(unspaced, "", array) if unspaced_texts else array, kinds > Kind.PER)
    described = describe(split.forms, split.keys)
    described.traits[find_places(split.keys) >= 0] |= bits("place")
    place = _places(split, kinds != Kind.PER)
    place[unspaced] = find_places(strings(map(key_of, unspaced_texts)))
    return Batch(kinds, unspaced, unspaced_texts, split, described, place)
