"""What a run found. A result is plain data: it needs no model to be explored."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from canon.arrays import Ints
from canon.corpus.seeds import RESERVED_COLUMNS
from canon.errors import InputError


@dataclass(frozen=True)
class Result:
    """A table of entities and the posterior behind it. `entity` is a text id in every frame.

    Attributes:
        table: `entity`, the seed table's columns, `display_name`, `mention_count`; the most mentioned first.
            A blank cell is "".
        mentions: Every input row in order, plus `entity` and `probability`. A mention that got no row has
            the entity "" and no probability.
        cells: `entity`, `column`, `value`, `probability`: each cell's distribution, likeliest value first.
            What is missing from 1 is the chance that the cell is empty.
        variants: `entity`, `column`, `value`, `mention_count`: the words that a row's mentions show in a column.
        group: For each mention, its group: the mentions that the model moves together. -1 if it got no row.
        options: `group`, `entity`, `probability` and a column of evidence for each of `terms`,
            sorted by group, each group's own row first. The entity "" stands for a row of its own. Evidence is in
            natural-log odds against a row of its own, and the terms add up.
        near_duplicates: `entity`, `other`, `probability`: rows that may be one entity, likeliest first.
        links: `entity`, `other`, `probability`: each row's distribution over the rows that fill its linked columns.
        trace: `chain`, `sweep`, `log_probability`, `rows`.
        agreement: `entity`, `agreement`: from 0 to 1, how far the chains agree on the row's mentions.
        seeds: `entity`, then the seed table's columns: the seed rows as given, with the entities they became.
        info: What run.json holds: `settings`, `versions`, `threshold`, `sweeps`, `finished`, `seconds`,
            `seconds_per_sweep`, `resumed_from_sweep`, `chain_agreement`, `next_entity`.
    """

    table: pd.DataFrame
    mentions: pd.DataFrame
    cells: pd.DataFrame
    variants: pd.DataFrame
    group: Ints
    options: pd.DataFrame
    near_duplicates: pd.DataFrame
    links: pd.DataFrame
    trace: pd.DataFrame
    agreement: pd.DataFrame
    seeds: pd.DataFrame
    info: Mapping[str, Any]

    @property
    def columns(self) -> list[str]:
        """The seed table's columns."""
        return [column for column in self.table.columns if column not in RESERVED_COLUMNS]

    @property
    def terms(self) -> list[str]:
        """The columns of `options` that hold evidence."""
        return list(self.options.columns[3:])

    def cell(self, entity: str, column: str) -> pd.DataFrame:
        """`value` and `probability` for one cell."""
        if column not in self.columns or not (self.table["entity"] == entity).any():
            raise InputError(f"The table has no cell for “{entity}” in a column “{column}”.")
        chosen = (self.cells["entity"] == entity) & (self.cells["column"] == column)
        return self.cells.loc[chosen, ["value", "probability"]].reset_index(drop=True)

    def alternatives(self, mention: int) -> pd.DataFrame:
        """The rows that the mention at this position may belong to, with the evidence for each."""
        first, last = self.options["group"].searchsorted([self.group[mention], self.group[mention] + 1])
        return self.options.iloc[first:last].drop(columns="group").reset_index(drop=True)

    def with_threshold(self, threshold: float) -> "Result":
        """The same result, with each cell filled if its likeliest value has at least this probability."""
        if not 0 <= threshold <= 1:
            raise InputError(f"The threshold is {threshold}. Give one from 0 to 1.")
        return replace(self, table=fill(self.table, self.cells, threshold), info={**self.info, "threshold": threshold})


def fill(table: pd.DataFrame, cells: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """Fill the table's cells anew from their distributions."""
    best = cells[cells["probability"] >= threshold].drop_duplicates(["entity", "column"])
    table = table.copy()
    for column in table.columns.difference(RESERVED_COLUMNS):
        values = best[best["column"] == column].set_index("entity")["value"]
        table[column] = values.reindex(table["entity"], fill_value="").array
    return table
