"""The one builder of a result's frames. It turns a table state into text, and decides nothing."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints, best_by, first_by, lookup
from canon.io.headers import unused_name
from canon.results.state import TableState, appended, numbers, texts_at

DECIMALS = 4


def most_mentioned_first(row: Ints, size: Ints) -> Ints:
    """The rows in the table's order. `row` is each mention's row or -1, and ties go by the first mention."""
    return np.lexsort([first_by(row + 1, len(size) + 1)[1:], -size])


def with_entities(mentions: pd.DataFrame, entity: Any, probability: Floats) -> pd.DataFrame:
    """The input with `entity` and `probability`."""
    return as_inputs(mentions).assign(entity=entity, probability=probability)


def as_inputs(mentions: pd.DataFrame) -> pd.DataFrame:
    """The input as a result keeps it. A column called `entity` or `probability` gets the prefix `input_`."""
    renamed = {name: unused_name(name, mentions.columns, "input_") for name in ("entity", "probability")}
    frame = mentions.rename(columns=renamed).reset_index(drop=True)
    frame.attrs = {}
    return frame


class Frames:
    """The frames that `Result` documents. The builder keeps what several of them share."""

    def __init__(self, state: TableState) -> None:
        self.state = state

    @cached_property
    def order(self) -> Ints:
        """The rows that the table shows, in its order."""
        order = most_mentioned_first(self.state.row, self.state.row_size)
        return order[self.state.shown[order]]

    @cached_property
    def rank(self) -> Ints:
        """(rows,) The place of each row in the table, or -1."""
        return first_by(self.order, len(self.state.rows))

    @cached_property
    def _cells(self) -> tuple[pd.DataFrame, pd.Index]:
        """The shown rows' cells with the fixed ones in place, and the texts of their values."""
        state, width = self.state, len(self.state.columns)
        cells = state.cells
        kept = state.shown[cells["row"]]
        if not state.fixed_cells:
            return cells[kept], state.values
        fixed_keys = [row * width + column for row, column in state.fixed_cells]
        kept &= ~np.isin(cells["row"].to_numpy() * width + cells["column"].to_numpy(), fixed_keys)
        filled = {cell: text for cell, text in state.fixed_cells.items() if text}
        fixed = numbers(
            row=[row for row, _ in filled],
            column=[column for _, column in filled],
            value=len(state.values) + np.arange(len(filled)),
            probability=np.ones(len(filled)),
        )
        return appended(cells[kept], fixed), state.values.append(pd.Index(list(filled.values()), dtype="str"))

    def table(self, threshold: float) -> pd.DataFrame:
        state, order = self.state, self.order
        cells, values = self._cells
        value = likeliest_values(cells, len(state.rows), len(state.columns), threshold)[order]
        names = state.rows["name"].array.take(order)
        if state.chosen_names:
            names[self.rank[list(state.chosen_names)]] = list(state.chosen_names.values())
        return pd.DataFrame(
            {
                "entity": state.ids.array.take(order),
                **{column: texts_at(values, value[:, place]) for place, column in enumerate(state.columns)},
                "display_name": names,
                "mention_count": state.row_size[order],
                unused_name("type", state.columns, "entity_"): texts_at(state.kinds, state.row_kind[order]),
            }
        )

    def mentions(self, inputs: pd.DataFrame) -> pd.DataFrame:
        return inputs.assign(entity=texts_at(self.state.ids, self.state.row), probability=self.state.probability)

    def cells(self) -> pd.DataFrame:
        return self._by_cell(*self._cells, "probability")

    def variants(self) -> pd.DataFrame:
        return self._by_cell(self.state.variants(self.state.shown), self.state.values, "mention_count")

    def _by_cell(self, lines: pd.DataFrame, values: pd.Index, amount: str) -> pd.DataFrame:
        """Values of cells as text, in the table's order and the largest amount first."""
        cell = self.rank[lines["row"]] * len(self.state.columns) + lines["column"].to_numpy()
        lines = lines.iloc[np.lexsort([-lines[amount].to_numpy(), cell])]
        return pd.DataFrame(
            {
                "entity": texts_at(self.state.ids, lines["row"]),
                "column": texts_at(self.state.columns, lines["column"]),
                "value": texts_at(values, lines["value"]),
                amount: lines[amount].to_numpy(),
            }
        )

    @property
    def terms(self) -> list[str]:
        return [unused_name(term, ("group", "entity", "probability"), "input_") for term in self.state.terms]

    def options(self, lines: slice = slice(None)) -> pd.DataFrame:
        state, options = self.state, self.state.options.iloc[lines]
        options = options[np.append(state.shown, True)[options["row"]] & (state.group_size[options["group"]] > 0)]
        line = options["evidence"].to_numpy()
        evidence = np.full((len(line), len(state.terms)), np.nan)
        evidence[line >= 0] = state.evidence[line[line >= 0]]
        return pd.DataFrame(
            {
                "group": options["group"].to_numpy(),
                "entity": texts_at(state.ids, options["row"]),
                "probability": options["probability"].to_numpy(),
                **dict(zip(self.terms, evidence.T, strict=True)),
            }
        )

    def pairs(self, pairs: pd.DataFrame) -> pd.DataFrame:
        pairs = pairs[self.state.shown[pairs["row"]] & self.state.shown[pairs["other"]]]
        entity, other = (texts_at(self.state.ids, pairs[side]) for side in ("row", "other"))
        return pd.DataFrame({"entity": entity, "other": other, "probability": pairs["probability"].to_numpy()})

    def agreement(self) -> pd.DataFrame:
        return self.state.rows[["entity", "agreement"]].iloc[self.order].reset_index(drop=True)

    def seeds(self) -> pd.DataFrame:
        state = self.state
        return state.seeds[state.seeds["entity"].isin(state.ids[state.rows["seed"]])].reset_index(drop=True)


def likeliest_values(cells: pd.DataFrame, rows: int, columns: int, threshold: float) -> Ints:
    """(rows, columns) The likeliest value of each cell if it has at least this probability, or else -1."""
    row, column, value, probability = (cells[name].to_numpy() for name in ("row", "column", "value", "probability"))
    likeliest, is_likely = np.empty((rows, columns), np.int32), probability >= threshold
    for place in range(columns):
        lines = np.flatnonzero(is_likely & (column == place))
        likeliest[:, place] = lookup(value[lines], best_by(row[lines], probability[lines], rows))
    return likeliest
