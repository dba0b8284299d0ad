"""A row's cells after it has gained or lost mentions.

A cell's probability is always the chance that a value is the entity's. An edit conditions the run's distribution on
the mentions that the row now has. Only where the run gave their values no chance do their shares stand in for it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from canon.arrays import Flags
from canon.results.frames import DECIMALS
from canon.results.state import LIKELY, TableState, appended, numbers

Cell = tuple[int, int]  # row, column
Distribution = dict[str, float]


def _by_cell(state: TableState, lines: pd.DataFrame, amount: str) -> dict[Cell, dict[str, Any]]:
    lines = lines.sort_values(amount, ascending=False, kind="stable")
    texts = state.values[lines["value"]].tolist()
    found: dict[Cell, dict[str, Any]] = defaultdict(dict)
    listed = (lines[name].tolist() for name in ("row", "column", amount))
    for row, column, size, text in zip(*listed, texts, strict=True):
        found[row, column][text] = size
    return dict(found)


def distributions(state: TableState, wanted: Flags) -> dict[Cell, Distribution]:
    """The cells of the wanted rows, the likeliest value first."""
    return _by_cell(state, state.cells[wanted[state.cells["row"]]], "probability")


def shown_values(state: TableState, wanted: Flags) -> dict[Cell, dict[str, int]]:
    """How many mentions show each value in the cells of the wanted rows, the commonest first."""
    return _by_cell(state, state.variants(wanted), "mention_count")


def seeded_cells(state: TableState) -> set[Cell]:
    """The cells that the user typed into the seed table."""
    seeds = state.seed_cells[state.rows["seed"].to_numpy()[state.seed_cells.index]]
    return {(row, state.columns.index(name)) for name in seeds for row in seeds.index[seeds[name] != ""].tolist()}


def likely_value(distribution: Distribution) -> str:
    """The value that fills the cell, or ""."""
    return next((value for value, probability in distribution.items() if probability >= LIKELY), "")


def with_cells(state: TableState, cells: Mapping[Cell, Distribution]) -> TableState:
    """The same state with these cells replaced. Seeded cells stay."""
    seeded, width = seeded_cells(state), len(state.columns)
    cells = {cell: values for cell, values in cells.items() if cell not in seeded}
    lines = [(*cell, text, chance) for cell, values in cells.items() for text, chance in values.items()]
    row, column, texts, chance = zip(*lines, strict=True) if lines else ((), (), (), ())
    state, value = state.with_values(texts)
    fresh = numbers(row=row, column=column, value=value, probability=np.round(chance, DECIMALS))
    stale = np.zeros(len(state.rows) * width, np.bool_)
    stale[[row * width + column for row, column in cells]] = True
    kept = ~stale[state.cells["row"].to_numpy() * width + state.cells["column"].to_numpy()]
    return replace(state, cells=appended(state.cells[kept], fresh))


def condition_cells(
    before: TableState, after: TableState, rows: Sequence[int], absorbed: Mapping[int, list[int]]
) -> TableState:
    """`after`, with the cells of these rows fitted to their mentions. `absorbed` lists the rows merged into each.

    A cell takes the first distribution that fills it: its own, an absorbed row's, or the shares of its mentions.
    """
    sources = after.mask([*rows, *(row for merged in absorbed.values() for row in merged)])
    had_cells = sources[: len(before.rows)] & before.shown
    known, shown_before = distributions(before, had_cells), shown_values(before, had_cells)
    shown_now = shown_values(after, after.mask(rows))

    def candidates(row: int, column: int) -> Iterator[Distribution]:
        now = shown_now.get((row, column), {})
        then: set[str] = set()
        for source in row, *absorbed.get(row, ()):
            then.update(shown_there := shown_before.get((source, column), {}))
            yield _without(known.get((source, column), {}), shown_there.keys() - now.keys())
        if now.keys() != then:
            yield shares(now)

    cells = {}
    for row in rows:
        for column in range(len(after.columns)):
            found = [distribution for distribution in candidates(row, column) if distribution]
            cells[row, column] = next(filter(likely_value, found), found[0] if found else {})
    return with_cells(after, cells)


def shares(counts: Mapping[str, int]) -> Distribution:
    total = Counter(counts).total()
    return {value: count / total for value, count in counts.items()}


def _without(distribution: Distribution, lost: set[str]) -> Distribution:
    """The distribution, given that it is none of the lost values and holds none of them as a word."""
    kept = {value: p for value, p in distribution.items() if value not in lost and lost.isdisjoint(value.split())}
    remaining = 1 - (sum(distribution.values()) - sum(kept.values()))
    return {value: min(p / max(remaining, p), 1.0) for value, p in kept.items() if p}
