"""The flat arrays that the kernels read and write."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from canon.arrays import Flags, Floats, Ints

MOST_WORDS = 12
"""Words of a mention past this many are ignored, which keeps its weights within floating-point range."""


class Names(NamedTuple):
    """The words of the mentions that get a row, and the constraints on those mentions."""

    starts: Ints  # (mentions + 1,) the tokens of mention m are starts[m]:starts[m + 1]
    word: Ints  # (tokens,)
    pattern: Ints  # (tokens,) which combination of features the token has
    noise: Floats  # (tokens,) ε u(w) / (1 - ε), or 0 where noise is off
    alpha: Floats  # (columns,)
    base: float  # G0, uniform over the vocabulary
    seeds: int  # the number of seed rows
    seed_cells: Ints  # (seeds, columns) a word, or -1
    bundle: Ints  # (mentions,) -1 if unconstrained
    apart_starts: Ints  # (bundles + 1,)
    apart: Ints  # for each bundle, those that may not share its row
    # These two choose the rows that are weighed. They change the speed of mixing, and not the posterior.
    long_list: int = 32  # a word that more cells hold is looked up only if its mention has no rarer word
    negligible: float = 1e-7  # a row whose bound is below this share of the best is left to the draw of an outsider


class Contexts(NamedTuple):
    """The context words of those mentions."""

    starts: Ints  # (mentions + 1,)
    word: Ints
    before: Ints  # earlier uses of the word in this context
    uses: Ints  # all uses of the word in this context
    region: Ints  # (words + 1,) word s hashes its rows into Table.slots[region[s]:region[s + 1]], a power of two
    pseudo: float  # λ - 1
    pseudo_total: float  # V (λ - 1)


class Table(NamedTuple):
    """A chain's assignments, and counts that follow from them."""

    row: Ints  # (mentions,) -1 until placed
    column: Ints  # (tokens,)
    noisy: Flags  # (tokens,)
    bundle_row: Ints  # (bundles,)
    size: Ints  # (rows,) mentions, plus one for a seed
    cell: Ints  # (rows, columns) a word, or -1
    claims: Ints  # (rows, columns) tokens that the cell generated, plus one for a seed
    lexicon: Ints  # (words, columns) cells that hold the word
    filled: Ints  # (columns,) cells that hold any word
    free: Ints  # (rows,) a stack of unused rows
    marks: Ints  # (2,) the height of that stack, and one past the highest row ever used
    slots: Ints  # (slots, 2) a row or -1, and its count of the context word
    context_size: Ints  # (rows,)
    context_log: Floats  # (1,) the log probability of all contexts


class Weights(NamedTuple):
    """The parameters that stay fixed through a sweep."""

    choice: Floats  # (patterns, columns) p(c | f)
    transition: Floats  # (columns, columns) all ones when transitions are off
    tau: float


class Work(NamedTuple):
    """The index from words to cells, and scratch space. Cell number i is in row i // columns."""

    head: Ints  # (words,) the first cell that holds the word
    held: Ints  # (words,) the length of that list
    links: Ints  # (cells, 2) the next and the previous cell with the same word
    fresh: Floats  # (MOST_WORDS, columns) the weight of a word that claims an empty cell
    back: Floats  # (MOST_WORDS, columns) backward probabilities
    options: Floats  # (2 * columns,)
    cells: Ints  # (columns,)
    path: Ints  # (MOST_WORDS,) 2 * column, plus one for noise
    rows: Ints  # (rows + 2,) candidates
    weights: Floats  # (rows + 2,)
    seen: Flags  # (rows,)


def _ints(shape: int | tuple[int, ...], value: int = 0) -> NDArray[Any]:
    return np.full(shape, value, np.int32)


def seeded_table(names: Names, contexts: Contexts, words: int) -> Table:
    """A table that holds the seeds and no mention, with room for a row per mention."""
    seed_cells = names.seed_cells
    seeds, columns = seed_cells.shape
    mentions, tokens = len(names.bundle), len(names.word)
    rows = seeds + mentions + 1
    cell, size, lexicon = _ints((rows, columns), -1), _ints(rows), _ints((words, columns))
    cell[:seeds], size[:seeds] = seed_cells, 1
    np.add.at(lexicon, (seed_cells[seed_cells >= 0], np.nonzero(seed_cells >= 0)[1]), 1)
    slots = _ints((int(contexts.region[-1]), 2))
    slots[:, 0] = -1
    return Table(
        row=_ints(mentions, -1),
        column=_ints(tokens),
        noisy=np.zeros(tokens, np.bool_),
        bundle_row=_ints(len(names.apart_starts) - 1, -1),
        size=size,
        cell=cell,
        claims=(cell >= 0).astype(np.int32),
        lexicon=lexicon,
        filled=lexicon.sum(axis=0, dtype=np.int32),
        free=np.arange(rows - 1, -1, -1, dtype=np.int32),
        marks=np.array([rows - seeds, seeds], np.int32),
        slots=slots,
        context_size=_ints(rows),
        context_log=np.zeros(1),
    )


def new_work(table: Table) -> Work:
    rows, columns = table.cell.shape
    return Work(
        head=_ints(len(table.lexicon), -1),
        held=_ints(len(table.lexicon)),
        links=np.empty((rows * columns, 2), np.int32),
        fresh=np.empty((MOST_WORDS, columns)),
        back=np.empty((MOST_WORDS, columns)),
        options=np.empty(2 * columns),
        cells=_ints(columns),
        path=_ints(MOST_WORDS),
        rows=np.empty(rows + 2, np.int32),
        weights=np.empty(rows + 2),
        seen=np.zeros(rows, np.bool_),
    )
