"""Mention tables, seed tables and reference tables."""

import pandas as pd

from canon.errors import InputError
from canon.io import limits
from canon.io.headers import LIST_HEADINGS, MENTION_COLUMNS, find_column, header_key
from canon.io.sources import Source
from canon.io.tables import read_table

KNOWN_COLUMNS = (*MENTION_COLUMNS, "gold_entity")
RESULT_COLUMNS = ("entity", "display_name", "mention_count")
PROBABILITY_SUFFIX = " probability"  # of the columns that an Excel export adds


def read_mentions(
    source: Source, *, encoding: str | None = None, sheet: str | None = None, column: str | None = None
) -> pd.DataFrame:
    """Read a mention table, or a plain list of names. `column` names the mentions' column if it is not `mention`."""
    frame = read_table(source, encoding=encoding, sheet=sheet, expected=[column or "mention"])
    return as_mentions(frame, column)


def as_mentions(frame: pd.DataFrame, column: str | None = None) -> pd.DataFrame:
    """Give the known columns their standard names. Other columns and all cells stay as they are."""
    name = frame.attrs["source"]
    if column is not None:
        chosen = require_column(frame, column)
        clash = {"mention": "input_mention"} if chosen != "mention" else {}
        frame = frame.rename(columns={**clash, chosen: "mention"})
    elif len(frame.columns) == 1:
        frame = _as_list(frame)
    frame = rename_known(frame, KNOWN_COLUMNS)
    if "mention" in frame:
        lengths = frame["mention"].str.len()
        if problems := [
            f"{name}, row {row}: the mention has {length:,} characters, and the limit is "
            f"{limits.MOST_MENTION_CHARACTERS:,}. If this column holds documents, call it text."
            for row, length in lengths[lengths > limits.MOST_MENTION_CHARACTERS].items()
        ]:
            raise InputError(problems)
    return frame


def _as_list(frame: pd.DataFrame) -> pd.DataFrame:
    first = frame.columns[0]
    if header_key(first) in LIST_HEADINGS or "header_row" not in frame.attrs:
        return frame.rename(columns={first: "mention"})
    # There is no header: what was read as one is the first name.
    names = (
        pd.concat([pd.Series([first], [frame.attrs["header_row"]], dtype="str"), frame[first]])
        .str.strip()
        .to_frame("mention")
    )
    note = f"{frame.attrs['source']} has no mention header, so every row is read as a name, from {first[:60]!r} on."
    names.attrs = {**frame.attrs, "notes": [*frame.attrs["notes"], note]}
    return names


def require_column(frame: pd.DataFrame, *names: str) -> str:
    if (found := find_column(frame.columns, *names)) is None:
        raise InputError(
            f"{frame.attrs['source']} has no column called {names[0]}. "
            f"Its columns are: {', '.join(column[:40] for column in frame.columns[:30])}. Rename one, or name it."
        )
    return found


def rename_known(frame: pd.DataFrame, known: tuple[str, ...]) -> pd.DataFrame:
    renames = {}
    for name in known:
        matches = [column for column in frame.columns if header_key(column) == header_key(name)]
        if len(matches) > 1 and name not in matches:
            raise InputError(f"{frame.attrs['source']}: {' and '.join(matches)} could both be {name}. Rename one.")
        if len(matches) == 1:
            renames[matches[0]] = name
    return frame.rename(columns=renames)


def read_seeds(source: Source, *, encoding: str | None = None, sheet: str | None = None) -> pd.DataFrame:
    """Read seeds or a reference: the user's own columns, one row for each entity, without spaces around cells."""
    frame = rename_known(read_table(source, encoding=encoding, sheet=sheet), RESULT_COLUMNS)
    if exported := [name for column in frame.columns if (name := column + PROBABILITY_SUFFIX) in frame]:
        frame.attrs["notes"].append(f"{frame.attrs['source']}: left out the columns of probabilities.")
        frame = frame.drop(columns=exported)
    for column in frame.columns:
        frame[column] = frame[column].str.strip()
    first = frame.columns[0]
    if first in ("column_1", "Unnamed: 0") and len(frame.columns) > 1 and frame[first].str.isdigit().all():
        frame.attrs["notes"].append(f"{frame.attrs['source']}: left out the unnamed column of row numbers.")
        return frame.drop(columns=first)
    return frame
