"""Ids for the rows of a run, which last from one run to the next."""

from collections.abc import Iterator

import numpy as np

from canon.arrays import Ints, sum_by_pair
from canon.corpus.seeds import Seeds
from canon.results.state import TableState, next_number


def entity_ids(row: Ints, order: Ints, seeds: Seeds, previous: TableState | None) -> tuple[list[str], int]:
    """An id for each row, and the next number that no row has ever had.

    A seed keeps the id that it was given. Other rows inherit an id from `previous`, and the rest are numbered in
    `order`. `row` is each mention's row, or -1.
    """
    ids = [*seeds.ids, *[""] * (len(order) - len(seeds.ids))]
    taken = set(seeds.ids)
    for heir, entity in _heirs(row, seeds, previous) if previous else ():
        if not ids[heir] and entity not in taken:
            ids[heir] = entity
            taken.add(entity)
    following = next_number(seeds.ids, previous.next_entity if previous else 1)
    for number in order.tolist():
        if not ids[number]:
            ids[number] = f"e{following}"
            following += 1
    return ids, following


def _heirs(row: Ints, seeds: Seeds, previous: TableState) -> Iterator[tuple[int, str]]:
    """Rows with the earlier ids that they may take, the strongest claim first."""
    earlier_seeds = _by_cells(previous)
    for number, cells in enumerate(seeds.rows):
        if entity := earlier_seeds.pop(tuple(sorted(filter(None, cells))), None):
            yield number, entity

    size = min(len(row), len(previous.row))
    in_both = np.flatnonzero((row[:size] >= 0) & (previous.row[:size] >= 0))
    now, before, shared = sum_by_pair(row[in_both], previous.row[in_both])
    most_shared = np.argsort(-shared, kind="stable")
    yield from zip(now[most_shared].tolist(), previous.ids[before[most_shared]].tolist(), strict=True)

    # A seed that was edited and has no mentions is known only by its place in the seed table.
    unmentioned = set(previous.ids[previous.shown & (previous.row_size == 0)])
    for number, entity in enumerate(previous.seeds["entity"][: len(seeds.ids)]):
        if entity in unmentioned:
            yield number, entity


def _by_cells(state: TableState) -> dict[tuple[str, ...], str]:
    """The seeds' ids by their sorted cells, which stay the same when columns are renamed, added or moved."""
    seeds = zip(state.seeds["entity"].tolist(), state.seed_cells.to_numpy().tolist(), strict=True)
    return {tuple(sorted(filter(None, cells))): entity for entity, cells in reversed(list(seeds))}
