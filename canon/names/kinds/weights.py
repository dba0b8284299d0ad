"""What scripts/fit_kinds.py has fitted. It is loaded only when some name has no type."""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from importlib.resources import as_file, files
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from canon.arrays import Floats, Ints
from canon.names.parsed import Kind
from canon.names.words import places_in, unpack_texts
from canon.network import Network

KINDS = (Kind.PER, Kind.ORG, Kind.LOC)
ALONE, LAST, EARLIER = POSITIONS = range(3)
"""Where a word stands in a name. For a Chinese character, `ALONE` is the first place."""
SCORE_STEP = 0.5
"""The log odds that one unit of `Weights.word_scores` stands for."""


@dataclass(frozen=True)
class Weights:
    """Each list of texts is packed as bytes. The arrays beside it end in a line of zeros, for any other text."""

    words: NDArray[np.uint8]  # keys, Chinese characters, and endings such as "-urg"
    word_scores: Ints  # (words + 1, POSITIONS, 2) for an organisation and for a place, each against a person
    towns: NDArray[np.uint8]
    town_sizes: Ints  # (towns + 1, 2) how large the largest town is that has this name, and this name abroad
    neighbours: NDArray[np.uint8]
    neighbour_weights: Floats  # (neighbours + 1, KINDS)
    support: Floats  # (kinds of support, KINDS)
    network: Network  # from a name's clues to the log likelihood of each kind

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)[:-1]} | self.network._asdict()

    @cached_property
    def _indexes(self) -> dict[str, pd.Index]:
        return {}

    def find(self, listing: str, texts: pa.Array) -> Ints:
        """Each text's place in `words`, `towns` or `neighbours`, or -1."""
        if listing not in self._indexes:
            self._indexes[listing] = pd.Index(unpack_texts(getattr(self, listing)), object)
        return places_in(self._indexes[listing], texts)


@cache
def default_weights() -> Weights:
    with as_file(files("canon.names") / "data" / "kinds.npz") as path, np.load(path) as arrays:
        lists = {field.name: arrays[field.name] for field in fields(Weights)[:-1]}
        return Weights(**lists, network=Network(*(arrays[name] for name in Network._fields)))
