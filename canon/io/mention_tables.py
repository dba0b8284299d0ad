"""Mention tables, seed tables and reference tables."""

from collections.abc import Mapping, Sequence

import pandas as pd

from canon.errors import InputError
from canon.io.columns import (
    KNOWN_COLUMNS,
    SOURCE_COLUMN,
    check_usable,
    joined_names,
    listed,
    name_readings,
    own_roles,
    rename_known,
    require_column,
)
from canon.io.files import limits
from canon.io.files.archives import Sources
from canon.io.files.sources import Source
from canon.io.headers import find_column, header_key
from canon.io.tables.formats import read_table
from canon.io.tables.stacking import read_tables

RESULT_COLUMNS = ("entity", "display_name", "mention_count")
PROBABILITY_SUFFIX = " probability"  # of the columns that an Excel export adds
_TOTALS = ("total", "totals", "grandtotal", "sum", "合计", "总计")

Columns = str | Sequence[str] | None


def column_list(column: Columns) -> list[str]:
    return [column] if isinstance(column, str) else list(column or [])


def read_mentions(
    source: Sources,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    column: Columns = None,
    header: bool | None = None,
) -> pd.DataFrame:
    """Read a mention table or a plain list of names, or several of one shape as one.

    `column` names the column of names, or the columns that make up a name. If it is not given and the headings do
    not tell, the frame has no `mention`. `header` says whether the first row is a header, if that is misjudged.
    """
    expected = ["mention", *column_list(column)]
    return as_mentions(read_tables(source, encoding=encoding, sheet=sheet, expected=expected, header=header), column)


def as_mentions(table: pd.DataFrame, column: Columns = None, roles: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Add `mention` to a table, and give Canon's other columns their standard names. All cells stay as they are.

    `roles` gives the table's column for each of Canon's optional ones. By default, headings and values decide.
    `attrs["layout"]` records what an export needs to give the table back as it came.
    """
    source, notes = table.attrs["source"], list(table.attrs["notes"])
    names = [require_column(table, name) for name in column_list(column)]
    if not names:
        readings = [list(table.columns)] if len(table.columns) == 1 else name_readings(table)
        if len(readings) != 1:
            return table
        names = readings[0]
        if len(table.columns) > 1 and header_key(names[0]) != "mention":
            notes.append(f"{source}: the names are read from the column{'s' * (len(names) > 1)} {listed(names)}.")
    roles = own_roles(table, names) if roles is None else roles
    check_usable(table, [*names, *roles.values()])
    renames = {own: role for role, own in roles.items()}
    if len(names) == 1 and (len(table.columns) == 1 or header_key(names[0]) == "mention"):
        renames[names[0]] = "mention"
    for own in table.columns.intersection(list(KNOWN_COLUMNS)).difference(list(renames)):
        renames[own] = own
        while renames[own] in table.columns:
            renames[own] = f"input_{renames[own]}"
    frame = table.rename(columns=renames).assign(mention=joined_names(table, names))
    for row in [] if "mention" in renames.values() else _rows_of_totals(table, frame["mention"]):
        notes.append(f"{source}, row {row}: a row of totals, which gets no entity.")
        frame.loc[row, "mention"] = ""
    headings, formats = table.attrs.get("headings", {}), table.attrs.get("formats", {})
    layout = {
        "headings": {renames.get(own, own): headings.get(own, own) for own in table.columns},
        "formats": {renames.get(own, own): format for own, format in formats.items()},
        "separator": table.attrs.get("separator", ","),
    }
    frame.attrs.update(notes=notes, layout=layout)
    return checked_lengths(frame)


def _rows_of_totals(table: pd.DataFrame, names: pd.Series) -> list[int]:
    """The last row of each sheet or file, if it is called "Total" and holds a column's sum."""
    parts = [part for _, part in table.groupby(SOURCE_COLUMN, sort=False)] if SOURCE_COLUMN in table else [table]
    return [
        part.index[-1]
        for part in parts
        if len(part) > 2 and header_key(names[part.index[-1]]) in _TOTALS and _ends_in_a_sum(part)
    ]


def _ends_in_a_sum(table: pd.DataFrame) -> bool:
    # Without their separators, 1,200.50 and 1.200,50 are the same number of cents.
    plain = table.apply(lambda column: column.str.replace(r"[^\d.-]", "", regex=True))
    cents = table.apply(lambda column: column.str.replace(r"[^\d-]", "", regex=True))
    numbers = pd.concat([plain, cents], axis="columns").apply(pd.to_numeric, errors="coerce")
    return bool(((numbers.iloc[:-1].sum() - numbers.iloc[-1]).abs() < 0.01).any())


def checked_lengths(frame: pd.DataFrame) -> pd.DataFrame:
    source = frame.attrs["source"]
    lengths = frame["mention"].str.len()
    if problems := [
        f"{source}, row {row}: the mention has {length:,} characters, and the limit is "
        f"{limits.MOST_MENTION_CHARACTERS:,}. If this column holds documents, call it text."
        for row, length in lengths[lengths > limits.MOST_MENTION_CHARACTERS].items()
    ]:
        raise InputError(problems)
    return frame


def read_seeds(
    source: Source, *, encoding: str | None = None, sheet: str | None = None, header: bool | None = None
) -> pd.DataFrame:
    """Read seeds or a reference: the user's own columns, one row for each entity, without spaces around cells."""
    frame = read_table(source, encoding=encoding, sheet=sheet, header=header)
    check_usable(frame, frame.columns)
    frame = rename_known(frame, RESULT_COLUMNS)
    if exported := [name for column in frame.columns if (name := column + PROBABILITY_SUFFIX) in frame]:
        frame.attrs["notes"].append(f"{frame.attrs['source']}: left out the columns of probabilities.")
        frame = frame.drop(columns=exported)
    for column in frame.columns:
        frame[column] = frame[column].str.strip()
    first = find_column(frame.columns[:1], "column_1", "Unnamed: 0")
    if first and len(frame.columns) > 1 and frame[first].str.isdigit().all():
        frame.attrs["notes"].append(f"{frame.attrs['source']}: left out the unnamed column of row numbers.")
        return frame.drop(columns=first)
    return frame
