"""One table state from those of the blocks of a run. Blocks share no row and no mention."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from canon.arrays import Ints, lookup
from canon.results.state import TableState, appended, numbers


def union(labels: Iterable[Iterable[str]]) -> tuple[str, ...]:
    """Each label once, in the order in which they first appear."""
    return tuple(dict.fromkeys(label for own in labels for label in own))


def _renumbered(frame: pd.DataFrame, places: dict[str, Ints]) -> pd.DataFrame:
    columns = {str(name): column.to_numpy() for name, column in frame.items()}
    return numbers(**{name: lookup(places[name], own) if name in places else own for name, own in columns.items()})


def join_states(states: Sequence[TableState], mentions: Sequence[Ints], size: int, next_entity: int) -> TableState:
    """`mentions` holds the positions of each state's mentions among all `size`. No two rows have the same id."""
    columns, terms, kinds = (union(getattr(state, name) for state in states) for name in ("columns", "terms", "kinds"))
    values = states[0].values.append([state.values for state in states[1:]]).unique()
    group = np.full(size, -1, np.int32)
    frames: dict[str, list[pd.DataFrame]] = {n: [] for n in ("options", "parts", "cells", "links", "near_duplicates")}
    kind, evidence, rows, groups, lines = [], [], 0, 0, 0
    for state, positions in zip(states, mentions, strict=True):
        row = rows + np.arange(len(state.rows))
        places = {
            "row": row,
            "other": row,
            "group": groups + np.arange(len(state.kind)),
            "evidence": lines + np.arange(len(state.evidence)),
            "column": pd.Index(columns).get_indexer(pd.Index(state.columns)),
            "value": values.get_indexer(state.values),
        }
        for name, parts in frames.items():
            parts.append(_renumbered(getattr(state, name), places))
        group[positions] = lookup(places["group"], state.group)
        kind.append(pd.Index(kinds).get_indexer(pd.Index(state.kinds))[state.kind])
        evidence.append(pd.DataFrame(state.evidence, columns=state.terms).reindex(columns=terms, fill_value=0.0))
        rows, groups, lines = rows + len(state.rows), groups + len(state.kind), lines + len(state.evidence)
    return TableState(
        columns=columns,
        values=values,
        terms=terms,
        kinds=kinds,
        rows=pd.concat([state.rows for state in states], ignore_index=True),
        seeds=pd.concat([state.seeds for state in states], ignore_index=True).fillna(""),
        group=group,
        kind=np.concatenate(kind, dtype=np.int32),
        evidence=np.concatenate(evidence),
        next_entity=next_entity,
        **{name: appended(*parts) for name, parts in frames.items()},
    )
