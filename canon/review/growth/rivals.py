"""The rows that new names could belong to, for all the names at once."""

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints, Ragged, first_by, pair_keys, sorted_distinct, sum_by_pair
from canon.corpus.frames import as_text
from canon.io.annotations.conversion import type_name
from canon.models.fitted import FittedModel
from canon.results.result import Result
from canon.results.state import texts_at
from canon.review.records import match_records

MOST_RIVALS = 8
LEAST_LOG_ODDS = -7.0
"""Context seldom lifts a row whose names fit worse than this."""


def find_rivals(result: Result, new: pd.DataFrame) -> Ragged:
    """For each distinct new name, and each new record if the run used columns, the rows that fit it best."""
    by_name, by_record = _by_name(result, new), match_records(result, new)
    if by_record is None:
        return by_name
    record, row = _best(*by_record)
    owners = np.append(by_name.owners, by_name.size + record)
    return Ragged.from_pairs(owners, np.append(by_name.values, row), by_name.size + len(new))


def _best(query: Ints, row: Ints, terms: Floats) -> tuple[Ints, Ints]:
    log_odds = terms.sum(axis=1)
    best_first = np.lexsort([row, -log_odds, query])
    query, row, log_odds = query[best_first], row[best_first], log_odds[best_first]
    rank = np.arange(len(query)) - np.searchsorted(query, query)
    kept = (rank < MOST_RIVALS) & (log_odds >= LEAST_LOG_ODDS)
    return query[kept], row[kept]


def _by_name(result: Result, new: pd.DataFrame) -> Ragged:
    state = result.state
    placed = np.flatnonzero(state.row >= 0)
    if not len(placed):
        return Ragged.from_lists([])
    spelling, texts = as_text(result.inputs["mention"]).factorize()
    # A row uses a spelling once for each group, which is about once for each document.
    leaders = first_by(state.group[placed], len(state.kind), placed)
    leaders = sorted_distinct(
        np.append(leaders[leaders >= 0], _first_uses(state.row[placed], spelling[placed], placed))
    )
    row, spelling, uses = sum_by_pair(state.row[leaders], spelling[leaders])
    kinds = texts_at(state.kinds, state.row_kind[row])
    model = FittedModel.of(texts[spelling].tolist(), kinds.tolist(), row, uses.astype(np.int64), result.model_arrays)

    names = new.reindex(columns=["mention", "type"]).apply(as_text).drop_duplicates()
    types = names["type"].map({name: type_name(name) for name in names["type"].unique()})
    found = model.candidates(model.read(names["mention"].tolist(), types.tolist()))
    return Ragged.from_pairs(*_best(found.query, found.row, found.terms), len(names))


def _first_uses(row: Ints, spelling: Ints, mentions: Ints) -> Ints:
    unit, distinct = pd.factorize(pair_keys(row, spelling))
    return first_by(unit, len(distinct), mentions)
