"""Several files or sheets of one shape, read as one table."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from canon.errors import InputError
from canon.io.columns import SOURCE_COLUMN, listed, name_readings
from canon.io.files.archives import Sources, check_total_size, is_collection, label_of, list_files, unread_note
from canon.io.files.containers import TABLE_SUFFIXES
from canon.io.files.sources import Source, joined_encodings, suffix_of
from canon.io.headers import TEXT_COLUMNS, find_column, header_key
from canon.io.tables import frames
from canon.io.tables.formats import read_sheets


def read_tables(sources: Sources, *, expected: Collection[str] = (), **options: Any) -> pd.DataFrame:
    """Read a table, with any further sheets and files of its shape below it. `options` are those of `read_table`."""
    name, files = label_of(sources), list_files(sources)
    chosen = {path: file for path, file in files.items() if suffix_of(file) in TABLE_SUFFIXES} or files
    if not chosen:
        raise InputError(f"There are no tables in {name}.")
    table = stacked(name, tables_of(name, chosen, expected=expected, **options), expected)
    if is_collection(sources):
        table.attrs["notes"] += unread_note(name, [path for path in files if path not in chosen])
    return table


def tables_of(name: str, files: Mapping[str, Source], **options: Any) -> dict[str, pd.DataFrame]:
    """Each table by the name of its file, of its sheet, or of both where both are needed."""
    check_total_size(name, list(files.values()))
    tables, problems = {}, []
    for path, file in files.items():
        try:
            sheets = read_sheets(file, together=True, **options)
        except InputError as error:
            problems += error.problems
            continue
        for title, table in sheets.items():
            tables[path if len(sheets) == 1 else title if len(files) == 1 else f"{path}, {title}"] = table
    if problems:
        raise InputError(problems)
    return tables


def stacked(name: str, tables: Mapping[str, pd.DataFrame], expected: Collection[str] = ()) -> pd.DataFrame:
    """One table below another, with a column that tells each row's origin. A copy of an earlier table is left out.

    Columns are matched by heading. A table may lack some, but not those that hold the names.
    """
    first, *others = tables.values()
    if not others:
        return first
    readings = name_readings(first)
    named = [column for name in expected if name not in TEXT_COLUMNS and (column := find_column(first.columns, name))]
    if named or find_column(first.columns, *TEXT_COLUMNS):
        needed = named
    else:
        needed = readings[0] if len(readings) == 1 else list(first.columns)
    columns: list[str] = []
    parts: dict[str, pd.DataFrame] = {}
    notes = [note for table in tables.values() for note in table.attrs["notes"]]
    by_size: dict[tuple[int, int], list[str]] = {}
    for label, table in tables.items():
        table = _aligned(table, columns)
        if lacking := [column for column in needed if column not in table]:
            raise InputError(
                f"{label} has no column called {lacking[0]}, as {next(iter(tables))} has. Its columns are: "
                f"{listed(table.columns)}. Give the tables the same headings, or read them one at a time."
            )
        alike = by_size.setdefault(table.shape, [])
        if original := next((other for other in alike if parts[other].equals(table)), None):
            notes.append(f"{label} is a copy of {original}, and was left out.")
            continue
        alike.append(label)
        parts[label] = table
        columns += [column for column in table.columns if column not in columns]
    frames.check_size(name, len(columns), sum(map(len, parts.values())))
    frame = pd.concat(parts.values(), ignore_index=True).fillna("")
    frame.index += 2  # the rows as they would be numbered below one header
    if len(parts) > 1:
        if SOURCE_COLUMN not in frame:
            origins = pd.Series(list(parts), dtype="str").repeat([len(part) for part in parts.values()])
            frame[SOURCE_COLUMN] = origins.array
        notes.append(f"{name}: read as one table: {listed(parts)}.")
    frame.attrs = {**first.attrs, **_joined_details(list(parts.values()))}
    return frames.describe(frame, name, joined_encodings(part.attrs["encoding"] for part in parts.values()), notes)


def _aligned(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """The table with its headings spelt as the earlier tables spell them."""
    spellings = {header_key(column): column for column in columns if column not in table.columns}
    renames = {
        own: spellings.pop(header_key(own))
        for own in table.columns
        if own not in columns and header_key(own) in spellings
    }
    aligned = table.rename(columns=renames)
    for detail in "formats", "formulas":
        aligned.attrs[detail] = {renames.get(own, own): value for own, value in table.attrs.get(detail, {}).items()}
    return aligned


def _joined_details(tables: Sequence[pd.DataFrame]) -> dict[str, dict[str, Any]]:
    """What the readers recorded about each column. The earliest table that has the column decides."""
    return {
        detail: {column: value for table in reversed(tables) for column, value in table.attrs.get(detail, {}).items()}
        for detail in ("headings", "formats", "formulas")
    }
