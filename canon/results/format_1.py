"""Opening runs of format 1, which saved frames of text and no table state."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from canon.arrays import Ints, Ragged, first_by, lookup, pair_keys
from canon.corpus.frames import as_text
from canon.io.annotations.conversion import type_name
from canon.io.mention_tables import RESULT_COLUMNS
from canon.names.words import number
from canon.results.cells import shares, shown_values, with_cells
from canon.results.corrections import bound_baseline, with_decisions
from canon.results.edits import matched_parts
from canon.results.result import Result
from canon.results.rules import Decision, standing
from canon.results.state import TableState, new_rows, numbers, places_in

DETAIL_FRAMES = ("variants", "group", "options", "near_duplicates", "links", "agreement", "seeds")


def state_of_frames(frames: Mapping[str, pd.DataFrame], next_entity: int) -> TableState:
    """The state behind `table`, `mentions`, `cells` and the `DETAIL_FRAMES`."""
    table, mentions, cells, options, seeds = (frames[n] for n in ("table", "mentions", "cells", "options", "seeds"))
    ids, columns = table["entity"], table.columns.difference(RESULT_COLUMNS, sort=False)
    values = pd.Index(pd.concat([cells["value"], frames["variants"]["value"]]).unique(), dtype="str")
    agreement = frames["agreement"].set_index("entity")["agreement"].reindex(ids).to_numpy()
    rows = new_rows(ids.tolist(), agreement, ids.isin(seeds["entity"]).to_numpy())

    # Corrections left gaps in the numbers of the groups.
    option_group, old_numbers = pd.factorize(options["group"].to_numpy())
    group = pd.Index(old_numbers).get_indexer(frames["group"]["group"]).astype(np.int32)
    first_mention = first_by(group + 1, len(old_numbers) + 1)[1:]
    type_code, types = as_text(mentions.reindex(columns=["type"])["type"]).iloc[first_mention].factorize()
    kind, kinds = number([type_name(name) for name in types])

    def pairs(frame: pd.DataFrame) -> pd.DataFrame:
        row, other = (places_in(ids, frame[side]) for side in ("entity", "other"))
        return numbers(row=row, other=other, probability=frame["probability"])

    state = TableState(
        columns=tuple(columns),
        values=values,
        terms=tuple(options.columns[3:]),
        kinds=tuple(kinds),
        rows=rows.assign(name=table["display_name"].array),
        seeds=seeds.reset_index(drop=True),
        group=group,
        kind=kind[type_code].astype(np.int32),
        options=numbers(
            group=option_group,
            row=places_in(ids, options["entity"]),
            probability=options["probability"],
            evidence=np.arange(len(options)),
        ),
        evidence=options.iloc[:, 3:].to_numpy(np.float64),
        parts=numbers(group=[], column=[], value=[]),
        cells=numbers(
            row=places_in(ids, cells["entity"]),
            column=places_in(columns, cells["column"]),
            value=places_in(values, cells["value"]),
            probability=cells["probability"],
        ),
        links=pairs(frames["links"]),
        near_duplicates=pairs(frames["near_duplicates"]),
        next_entity=next_entity,
    )
    return replace(state, parts=_parts(state, frames["variants"], as_text(mentions["mention"]).iloc[first_mention]))


def _parts(state: TableState, variants: pd.DataFrame, texts: pd.Series) -> pd.DataFrame:
    """Format 1 kept the variants of whole rows. Each group is given those that its text holds."""
    by_row = defaultdict(list)
    row, column = places_in(state.ids, variants["entity"]), places_in(pd.Index(state.columns), variants["column"])
    for number_, place, value in zip(row.tolist(), column.tolist(), variants["value"].tolist(), strict=True):
        by_row[number_].append((place, value))
    # The groups of one spelling in one row are matched once.
    unit, keys = pd.factorize(pair_keys(state.group_row, texts.factorize()[0]))
    leader: Ints = first_by(unit, len(keys))
    found = matched_parts(state, np.arange(len(keys)), texts.iloc[leader].tolist(), state.group_row[leader], by_row)
    lines = Ragged.from_pairs(found["group"].to_numpy(), np.arange(len(found)), len(keys)).take(unit)
    return found.iloc[lines.values].assign(group=lines.owners).reset_index(drop=True)


def bound_by(result: Result, decisions: Sequence[Decision], previous: Result | None) -> Result:
    """A result of format 1 that knows the decisions which bound its run, so that they can be taken back.

    That format wrote fixed values into the posterior. Those cells are refilled from their mentions.
    """
    state = result.state
    fixed = [
        (row, state.columns.index(column))
        for rule in standing(decisions)
        for column, _ in rule.cells
        if column in state.columns and (row := int(lookup(state.row, rule.sides[0])[0])) >= 0
    ]
    shown = shown_values(state, state.mask([row for row, _ in fixed]))
    state = with_cells(state, {cell: shares(shown.get(cell, {})) for cell in fixed})
    return with_decisions(replace(result, state=state, baseline=bound_baseline(state, decisions, previous)), decisions)
