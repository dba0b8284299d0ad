"""What the tagger knows about words before it sees a sentence: their categories, clusters and vectors."""

from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from canon.tagging.engine.hashing import KeyTable, SpanKeys, keys_of
from canon.tagging.nominal.text import fold

DATA = Path(__file__).with_name("data")
UNKNOWN = "unknown"
CHARACTERS = 0x10000
VECTOR_STEPS = 16
# Kinds of category that mark no entity. Words of any other kind, a user's own included, are always candidates.
PLAIN_KINDS = (UNKNOWN, "thing", "other", "name")


class Vectors(NamedTuple):
    """A table of vectors in VECTOR_STEPS, and the row of each word and of each code point. Row 0 is zero."""

    table: NDArray
    word_rows: NDArray
    character_rows: NDArray


class Lexicon:
    """Words, by key, with a category such as `person` or `name.polity` and a cluster of words used alike.

    A category's kind is its part before the dot. Category 0 is `unknown`, and cluster 0 is none.
    """

    def __init__(
        self,
        keys: NDArray,
        categories: NDArray,
        clusters: NDArray,
        category_names: list[str],
        name_likeness: NDArray,
        vectors: Vectors,
    ) -> None:
        self.keys, self.categories, self.clusters, self.category_names = keys, categories, clusters, category_names
        self.name_likeness, self.vectors = name_likeness, vectors
        self.kind_names = [name.partition(".")[0] for name in category_names]
        # Names keep their whole category, as it tells the class of a noun that is equated with them.
        self.coarse_names = [n if k == "name" else k for n, k in zip(category_names, self.kind_names, strict=True)]
        self.is_entity = ~np.isin(self.kind_names, PLAIN_KINDS)
        self.is_name = np.array(self.kind_names) == "name"

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable(self.keys)

    def look_up(self, keys: NDArray) -> tuple[NDArray, NDArray]:
        """The category and the cluster of each key."""
        rows = self._table.find(keys)
        return np.where(rows < 0, 0, self.categories[rows]), np.where(rows < 0, 0, self.clusters[rows])

    def word_vector(self, keys: NDArray) -> NDArray:
        """Each key's row of `scaled_vectors`."""
        rows = self._table.find(keys)
        return np.where(rows < 0, 0, self.vectors.word_rows[rows])

    def character_vector(self, codes: NDArray) -> NDArray:
        return self.vectors.character_rows.take(codes, mode="clip")

    @cached_property
    def scaled_vectors(self) -> NDArray:
        return self.vectors.table.astype(np.float32) / VECTOR_STEPS


def shipped_table(name: str) -> dict[str, str]:
    cells = (DATA / name).read_text(encoding="utf-8").split()
    return dict(zip(cells[2::2], cells[3::2], strict=True))


def shipped_vectors(clustered: NDArray) -> Vectors:
    """`clustered` marks the words of clusters.tsv among a lexicon's. vectors.npz has their rows, in sorted order."""
    word_rows, character_rows = np.zeros(len(clustered), np.uint16), np.zeros(CHARACTERS, np.uint16)
    with np.load(DATA / "vectors.npz", allow_pickle=False) as arrays:
        words, codes = arrays["words"], arrays["character_codes"]
        word_rows[clustered] = arrays["word_rows"]
        character_rows[codes] = len(words) + np.arange(len(codes))
        return Vectors(np.vstack([words, arrays["characters"][1:]]), word_rows, character_rows)


def build_lexicon(dictionary: Mapping[str, str]) -> Lexicon:
    clusters = shipped_table("clusters.tsv")
    words = sorted([*dictionary, *(word for word in clusters if word not in dictionary)])
    names = [UNKNOWN, *sorted(set(dictionary.values()) - {UNKNOWN})]
    codes = {name: code for code, name in enumerate(names)}
    categories = np.array([codes[dictionary.get(word, UNKNOWN)] for word in words], np.min_scalar_type(len(names)))
    numbers = np.array([int(clusters.get(word, -1)) + 1 for word in words], np.uint16)
    return Lexicon(keys_of(words), categories, numbers, names, name_likeness(dictionary), shipped_vectors(numbers > 0))


def name_likeness(dictionary: Mapping[str, str]) -> NDArray:
    """From 0 to 4 for each character, how much it belongs to names: high for 斯 and 尔, which spell foreign ones."""
    counts = np.zeros((2, CHARACTERS))
    for is_name in (0, 1):
        text = "".join(word[:-1] for word, category in dictionary.items() if category.startswith("name") == is_name)
        counts[is_name] = np.bincount(SpanKeys(text).codes.clip(max=CHARACTERS - 1), minlength=CHARACTERS)
    return (5 * counts[1] / (counts.sum(axis=0) + 2)).astype(np.uint8)


@cache
def _default_lexicon() -> Lexicon:
    return build_lexicon(shipped_table("dictionary.tsv"))


def lexicon_with(dictionary: Mapping[str, str] | None) -> Lexicon:
    """The shipped lexicon, with a user's categories in place of the shipped ones if they are given."""
    if dictionary is None:
        return _default_lexicon()
    return build_lexicon({fold(word): category for word, category in dictionary.items()})
