"""A user's own list of names, such as a roster or a watch list, with its ids, aliases and other columns."""

import re

import numpy as np
import pandas as pd

from canon.errors import InputError
from canon.io.annotations.conversion import type_name
from canon.io.columns import listed, name_readings, require_column
from canon.io.files.archives import Sources
from canon.io.headers import find_column, header_key, unused_name
from canon.io.mention_tables import Columns, as_mentions, column_list
from canon.io.tables.stacking import read_tables

OWN_COLUMNS = ("entity", "display_name", "type")
"""The columns that every list has once it is read."""
_ID_HEADINGS = ("id", "entity", "identifier", "uid", "list_id", "entity_id", "编号")
_ID_ENDING = re.compile(r"(?i:.*[\s_.-](id|no|num|number|code)\.?)|.*[a-z]I[Dd]|(?i:code|key|number|no\.?|qid|uri)")
_ALIAS_HEADING = re.compile(
    r"(alias(es)?|akas?|alsoknownas|(other|alt|alternate|alternative|former|variant)names?|(name)?variants|别名)\d*"
)


def read_list(
    source: Sources,
    *,
    column: Columns = None,
    id_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
) -> pd.DataFrame:
    """Read a file as `as_list` reads a table."""
    expected = ["mention", *column_list(column)]
    table = read_tables(source, encoding=encoding, sheet=sheet, expected=expected, header=header)
    return as_list(table, column, id_column)


def as_list(table: pd.DataFrame, column: Columns = None, id_column: str | None = None) -> pd.DataFrame:
    """A line for each name: `entity` (the id), `display_name`, `type` and the other columns. Aliases come last.

    `column` and `id_column` name the columns of names and of ids, if the headings do not tell. Without ids, or with
    `id_column=""`, the entries are numbered from 1. A frame that this function gave is returned as it is.
    """
    if tuple(table.columns[:3]) == OWN_COLUMNS and not (column or id_column) and (table.dtypes == "str").all():
        return table
    attrs = {"source": "The list", "notes": []} | table.attrs
    table = table.rename(columns=str).apply(_as_text)
    table.attrs = attrs
    if table.columns.has_duplicates:
        raise InputError(f"{attrs['source']} has two columns with one heading. Rename one.")
    names = [require_column(table, name) for name in column_list(column)] or guess_name_columns(table)
    if not names:
        raise InputError(
            f"{attrs['source']}: the headings do not tell which column holds the list's names. "
            f"Call it name, or choose it with --list-column, from: {listed(table.columns)}."
        )
    if id_column is None:
        id_column = guess_id_column(table.drop(columns=names))
    id_column = require_column(table, id_column) if id_column else None
    mentions = as_mentions(table, names)
    typed_by = find_column(table.columns, "type") if "type" in mentions else None
    aliases = [own for own in table.columns if _ALIAS_HEADING.fullmatch(header_key(own)) and own not in names]
    used = {id_column, typed_by, "gold_entity", *aliases, *(names if len(names) == 1 else ())}
    others = table[[own for own in table.columns if own not in used]]
    others = others.rename(
        columns={own: unused_name(own, [*table.columns, *OWN_COLUMNS], "input_") for own in OWN_COLUMNS}
    )

    numbers = pd.Series(np.arange(1, len(table) + 1), table.index).astype("str")
    ids = table[id_column].where(table[id_column] != "", "entry " + numbers) if id_column else numbers
    types = table[typed_by].map({own: type_name(own) for own in table[typed_by].unique()}) if typed_by else ""
    own = pd.DataFrame({"entity": ids, "display_name": mentions["mention"], "type": types})
    lines = pd.concat([own, others], axis="columns").reset_index(drop=True)
    further = [table[alias].reset_index(drop=True).str.split(r"[;|\n；]", regex=True).explode() for alias in aliases]
    lines = pd.concat([lines, *(lines.loc[own.index].assign(display_name=_as_text(own).array) for own in further)])
    lines = lines[lines["display_name"] != ""].astype("str").reset_index(drop=True)
    if lines.empty:
        raise InputError(f"{attrs['source']} holds no names. Add a row for each entry.")
    notes = [*mentions.attrs["notes"]]
    notes += (
        [f"{attrs['source']}: the ids are read from the column {id_column}."] if id_column not in (None, "id") else []
    )
    notes += [f"{attrs['source']} has no ids, so its entries are numbered from 1."] if id_column is None else []
    lines.attrs = {"source": attrs["source"], "notes": notes}
    return lines


def _as_text(column: pd.Series) -> pd.Series:
    """Trimmed text. Whole numbers stay whole, although a gap makes pandas keep them as floats."""
    return (column.convert_dtypes() if column.dtype.kind == "f" else column).astype("str").fillna("").str.strip()


def guess_name_columns(table: pd.DataFrame) -> list[str]:
    """The columns that make up the name, or none if the headings do not tell."""
    if len(readings := name_readings(table)) == 1:
        return readings[0]
    if not readings and (shown := find_column(table.columns, "display_name", "label", "preferred_name", "heading")):
        return [shown]
    rest = [own for own in table.columns if own != guess_id_column(table)] or list(table.columns)
    rest = [own for own in rest if not _ALIAS_HEADING.fullmatch(header_key(own))]
    return rest if len(rest) == 1 else []


def guess_id_column(table: pd.DataFrame) -> str | None:
    """A column headed "id" or the like. "Team id" may not be the entry's own, so such a column must never repeat."""
    likely = (own for own in table.columns if _ID_ENDING.fullmatch(own) and table[own].is_unique)
    return find_column(table.columns, *_ID_HEADINGS) or next(likely, None)
