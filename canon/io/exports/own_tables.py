"""The user's own table, given back with its entities: row for row, or with one merged record for each entity.

A layout is what `as_mentions` recorded about the table: `headings` (for each of the user's columns, in order, its
heading as it was written), `formats` (the number format of each column of a workbook) and `separator`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from canon.io.columns import ADDED_COLUMNS, name_columns

Layout = Mapping[str, Any]
MOST_LISTED_VALUES = 50


def joined_layouts(layouts: Iterable[Layout | None]) -> Layout | None:
    """The layout of tables that were added one after another, or None if that of any is unknown."""
    joined: dict[str, Any] = {"headings": {}, "formats": {}}
    for layout in layouts:
        if layout is None:
            return None
        joined.setdefault("separator", layout["separator"])
        for detail in "headings", "formats":
            joined[detail] |= {
                column: value for column, value in layout[detail].items() if column not in joined[detail]
            }
    return joined if joined["headings"] else None


def linked_rows(table: pd.DataFrame, mentions: pd.DataFrame, layout: Layout | None) -> pd.DataFrame:
    """Every input row in the user's own columns, with `entity`, `display_name` and `probability`."""
    own = mentions[_own_columns(mentions, layout)]
    names = table.set_index("entity")["display_name"].reindex(mentions["entity"], fill_value="")
    probability = pd.to_numeric(mentions["probability"], errors="coerce").astype("float64")
    return own.assign(entity=mentions["entity"], display_name=names.array, probability=probability)


def _own_columns(mentions: pd.DataFrame, layout: Layout | None) -> list[str]:
    """The columns that the user gave. `mention` and `type` are not among them if Canon made them."""
    columns = [column for column in mentions.columns if column not in ADDED_COLUMNS]
    if layout is None:
        return columns
    columns = [column for column in columns if column != "type" or column in layout["headings"]]
    if "mention" in layout["headings"]:
        return columns
    named = (mentions[name_columns(mentions)] != "").any(axis="columns") | (mentions["mention"].str.strip() == "")
    return [column for column in columns if column != "mention" or not named.all()]


def merged_records(table: pd.DataFrame, mentions: pd.DataFrame, layout: Layout | None) -> pd.DataFrame:
    """One record for each entity, in the user's own columns, with `entity`, `display_name` and `mention_count`.

    The name is that of the row which gave the display name. Another cell is the table's, if the table has that
    column, or else the commonest value among the entity's rows. A column that differs from row to row, such as an
    amount, lists its values.
    """
    own = [column for column in _own_columns(mentions, layout) if column != "mention_count"]
    entities = table.set_index("entity")
    rows = mentions[mentions["entity"].isin(entities.index)].reset_index(drop=True)
    is_shown = rows["mention"].str.strip().to_numpy() == entities["display_name"].reindex(rows["entity"]).to_numpy()
    rank = pd.DataFrame({"shown": is_shown, "length": rows["mention"].str.len()})
    named = rows.loc[rank.sort_values(["shown", "length"], ascending=False, kind="stable").index]
    named = named.drop_duplicates("entity").set_index("entity")
    names, merged = {"mention", *name_columns(rows)}, {}
    for column in own:
        values = named[column] if column in names else _merged_values(rows, column, entities.get(column))
        merged[column] = values.astype("str").reindex(entities.index).fillna("").array
    added = {column: table[column].array for column in ("entity", "display_name", "mention_count")}
    return pd.DataFrame(merged | added)


def _merged_values(rows: pd.DataFrame, column: str, inferred: pd.Series | None) -> pd.Series:
    """One column's value for each entity that has one."""
    cells = pd.DataFrame({"entity": rows["entity"], "value": rows[column].astype("str").fillna("").str.strip()})
    cells = cells[cells["value"] != ""]
    counts = cells.groupby(["entity", "value"], sort=False).size().sort_values(ascending=False, kind="stable")
    commonest = counts.reset_index().drop_duplicates("entity").set_index("entity")["value"]
    if inferred is not None and (inferred := inferred[inferred != ""]).isin(cells["value"]).mean() > 0.5:
        return inferred.combine_first(commonest)  # it is this column, and not a part of the name under its heading
    sizes = cells["entity"].value_counts()
    agreeing, pairs = (counts * (counts - 1)).sum(), (sizes * (sizes - 1)).sum()
    if 2 * agreeing >= pairs:
        return commonest
    several = cells[cells["entity"].duplicated(keep=False)]
    return several.groupby("entity", sort=False)["value"].agg(_listed).combine_first(commonest)


def _listed(values: pd.Series) -> str:
    more = f"; and {len(values) - MOST_LISTED_VALUES:,} more" if len(values) > MOST_LISTED_VALUES else ""
    return "; ".join(values.tolist()[:MOST_LISTED_VALUES]) + more


def own_headings(frame: pd.DataFrame, layout: Layout | None, *, repeats: bool) -> list[str]:
    """The headings as the user wrote them. Without `repeats`, a repeated one keeps the number that it was given."""
    written = {} if layout is None else layout["headings"]
    headings: list[str] = []
    for column in frame.columns:
        heading = column if column in ADDED_COLUMNS else written.get(column, column)
        is_taken = heading != column and (heading in headings or heading in frame.columns)
        headings.append(column if is_taken and not repeats else heading)
    return headings


def as_given(answers: pd.DataFrame, layout: Layout | None) -> pd.DataFrame:
    """A mention table to which columns were added, with the user's headings and without what Canon made of them."""
    kept = {*_own_columns(answers, layout), *ADDED_COLUMNS}
    frame = answers[[column for column in answers.columns if column in kept]]
    return frame.set_axis(own_headings(frame, layout, repeats=False), axis="columns")
