"""A result's table as one table for each kind of entity: people, organisations, places and the rest."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from canon.io.mention_tables import RESULT_COLUMNS
from canon.io.runs import kind_columns

KIND_TYPES = {
    "people": ("PER",),
    "organisations": ("ORG",),
    "places": ("LOC", "GPE", "FAC", "PLACE", "LOCATION", "CITY", "COUNTRY"),
}
"""The types that count as each kind. Canon's own code for it comes first."""
OTHERS = "others"
USUAL_COLUMNS = {
    "people": ("title", "first", "middle", "last", "suffix"),
    "organisations": ("name", "legal form"),
    "places": ("place", "region"),
}


def kind_rows(table: pd.DataFrame) -> dict[str, NDArray[np.bool_]]:
    """The rows of each kind that the table has, the most mentioned kind first. Without types, all are `OTHERS`."""
    types = table[typed[0]] if (typed := kind_columns(table.columns)) else pd.Series("", table.index)
    rows = {kind: types.isin(codes).to_numpy() for kind, codes in KIND_TYPES.items()}
    rest, mentions = ~np.any(list(rows.values()), axis=0), pd.to_numeric(table["mention_count"]).to_numpy()
    kinds = sorted((kind for kind in rows if rows[kind].any()), key=lambda kind: -mentions[rows[kind]].sum())
    # A seed that no mention matched has no type. It stands with the kind whose columns it fills.
    for seed in np.flatnonzero(rest & (mentions == 0) & (types == "").to_numpy()) if kinds else ():
        cells = table.iloc[seed].drop([*RESULT_COLUMNS, *typed], errors="ignore")
        filled = cells.index[cells != ""]
        home = max(kinds, key=lambda kind: (table.loc[rows[kind], filled].head(100) != "").any().sum())
        rows[home], rest[seed] = rows[home] | (np.arange(len(table)) == seed), False
    return {kind: rows[kind] for kind in kinds} | ({OTHERS: rest} if rest.any() else {})


def columns_by_kind(table: pd.DataFrame, rows: dict[str, NDArray[np.bool_]]) -> dict[str, list[str]]:
    """For each kind in `rows`, its columns among those that hold cells. No filled cell is ever left out.

    A column that is blank throughout belongs to the kind that usually has it, or else goes with its neighbour.
    """
    columns = list(table.columns.difference([*RESULT_COLUMNS, *kind_columns(table.columns)], sort=False))
    owners: dict[str, set[str]] = {}
    for column in columns:
        filled = (table[column] != "").to_numpy()
        owners[column] = {kind for kind, own in rows.items() if (filled & own).any()}
        owners[column] = owners[column] or {kind for kind, usual in USUAL_COLUMNS.items() if column in usual}
    neighbour = next(filter(None, owners.values()), set(rows))
    for column in columns:
        neighbour = owners[column] = owners[column] or neighbour
    return {kind: [column for column in columns if kind in owners[column]] for kind in rows}


def kind_tables(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each kind's rows, without the columns of the other kinds. A table of one kind stays as it is."""
    rows = kind_rows(table)
    if len(rows) < 2:
        return {next(iter(rows), OTHERS): table}
    columns, shared = columns_by_kind(table, rows), [*RESULT_COLUMNS, *kind_columns(table.columns)]
    return {kind: table.loc[rows[kind], table.columns.isin([*shared, *columns[kind]])] for kind in rows}
