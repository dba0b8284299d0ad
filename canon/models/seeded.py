"""Spellings and seeds as a run would read them, for advice before any run."""

from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Ints
from canon.corpus.encoding import Corpus
from canon.models.document.cells import read_corpus
from canon.models.fitted import FittedModel
from canon.names.parsed import Names


class SeededNames(NamedTuple):
    model: FittedModel  # each spelling is a row of its own
    spellings: Names
    seeds: Names
    cells: np.ndarray  # (spellings, seed columns) the text that each spelling would put in each cell
    is_main_kind: Flags  # (spellings,) whether it is of the kind that the seed table is about


def read_with_seeds(corpus: Corpus, uses: Ints) -> SeededNames:
    """`uses` counts the mentions of each of the corpus's spellings."""
    reading, own, seeds = read_corpus(corpus), np.arange(len(corpus.spellings)), len(corpus.seeds.rows)
    model = FittedModel.of(corpus.spellings, reading.types[own].tolist(), own, uses, reading.parser.to_arrays())
    cells = reading.cells(seeds + own, own, uses, seeds + len(own))[seeds:, : len(corpus.seeds.columns)]
    return SeededNames(
        model,
        reading.names.take(own),
        reading.names.take(len(own) + np.arange(seeds)),
        np.array([*reading.values, ""], object)[cells],
        reading.names.kind[own] == reading.main_kind,
    )
