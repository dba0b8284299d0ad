"""The DataFrame that every table reader returns: text cells, row numbers as the index, and its origin in `attrs`."""

import datetime
import json
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.errors import InputError
from canon.io.files import limits
from canon.io.tables.header_rows import filled

TEXT = pa.large_string()
Column: TypeAlias = pa.Array | pa.ChunkedArray


def cell_text(value: Any) -> str:
    """A typed cell as the text that its author saw."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT or (isinstance(value, float) and np.isnan(value)):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return value.decode("utf-8", "backslashreplace") if isinstance(value, bytes) else str(value)


def text_column(column: Column) -> Column:
    """Any Arrow column as text, with "" for a missing value."""
    kind = column.type
    if pa.types.is_nested(kind) or pa.types.is_temporal(kind) or "binary" in str(kind) or "extension" in str(kind):
        return pa.array(map(cell_text, column.to_pylist()), TEXT)
    if pa.types.is_floating(kind):
        column = pc.if_else(pc.is_nan(column), None, column)
    column = column.cast(TEXT)
    return column.fill_null("") if column.null_count else column


def is_blank(column: Column) -> np.ndarray:
    return np.asarray(pc.or_(pc.equal(pc.binary_length(column), 0), pc.utf8_is_space(column)))


def some_rows(numbers: Sequence[int], noun: str = "row") -> str:
    """`row 3`, `rows 3, 4` or `rows 3, 4, 5, 6, 7 and 20 more`."""
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"{noun}{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:5]))}{more}"


def check_size(name: str, width: int, height: int = 1) -> None:
    if width > limits.MOST_COLUMNS:
        raise InputError(
            f"{name} has {width:,} columns, and the limit is {limits.MOST_COLUMNS:,}. Keep the ones that you need."
        )
    if width * height > limits.MOST_CELLS:
        raise InputError(
            f"{name} has {height:,} rows of {width:,} columns, and the limit is {limits.MOST_CELLS:,} cells. "
            "Keep the columns that you need, or split the file."
        )


def half_character(place: str, error: UnicodeEncodeError) -> InputError:
    """The error for a lone surrogate, which is what is left of an emoji that was cut in two."""
    excerpt = error.object[max(0, error.start - 30) : error.end]
    return InputError(f"{place} holds half of a character, in {excerpt!r}. Remove it or complete it.")


def title_notes(name: str, rows: Iterable[Sequence[str]]) -> list[str]:
    titles = [number for number, row in enumerate(rows, 1) if filled(row)]
    return [f"{name}, {some_rows(titles)}: read as a title above the header."] if titles else []


def no_header_note(name: str, first_row: Sequence[str]) -> str:
    cells = ", ".join(cell.strip() for cell in first_row if cell.strip())
    return (
        f"{name} has no header, so every row is read, from {cells[:60]!r} on. If that is a header, say so (--header)."
    )


def describe(frame: pd.DataFrame, name: str, encoding: str | None, notes: Iterable[str] = ()) -> pd.DataFrame:
    frame.attrs.update(source=name, encoding=encoding, notes=list(notes))
    return frame


def column_labels(header: Sequence[str]) -> list[str]:
    """A different label for each column: its heading, with a number if that is blank or repeated."""
    labels: dict[str, None] = {}
    for position, heading in enumerate(header, 1):
        label = plain = " ".join(heading.split()) or f"column_{position}"
        number = 1
        while label in labels:
            number += 1
            label = f"{plain} ({number})"
        labels[label] = None
    return list(labels)


def frame_from_columns(
    name: str, header: Sequence[str], columns: Sequence[Column], numbers: Sequence[int] | np.ndarray
) -> pd.DataFrame:
    """Assemble text columns, leaving out empty rows and columns that have neither a name nor a value.

    A repeated heading gets a number, as in "Notes (2)", and `attrs["headings"]` keeps it as it was.
    """
    check_size(name, len(header))
    labels = column_labels(header)
    kept = [at for at, heading in enumerate(header) if heading.strip() or not is_blank(columns[at]).all()]
    named = [(labels[at], columns[at]) for at in kept]
    frame = pd.DataFrame({label: pd.array(column, dtype="str") for label, column in named}, copy=False)
    tidied = {labels[at]: " ".join(header[at].split()) for at in kept}
    frame.attrs["headings"] = {label: heading for label, heading in tidied.items() if heading and heading != label}
    if not named:
        return frame
    frame.index = pd.Index(numbers, dtype="int64")
    empty = np.ones(len(frame), dtype=bool)
    for _, column in named:
        empty &= is_blank(column)
        if not empty.any():
            return frame
    return frame[~empty]


def frame_from_rows(
    name: str, header: Sequence[str], rows: Sequence[Sequence[str]], numbers: Sequence[int]
) -> pd.DataFrame:
    """Assemble rows of text that are as wide as the header."""
    check_size(name, len(header))
    try:
        columns = [pa.array([row[at] for row in rows], TEXT) for at in range(len(header))]
        "".join(header).encode()
    except UnicodeEncodeError as error:
        raise half_character(name, error) from None
    return frame_from_columns(name, header, columns, numbers)


def frame_from_grid(name: str, rows: Sequence[Sequence[str]], at: int | None) -> pd.DataFrame:
    """The table in a grid of equally wide rows, whose header is at this position if it has one."""
    skipped = 0 if at is None else at + 1
    header = rows[at] if at is not None and rows else [""] * max(map(len, rows), default=0)
    numbers = [number for number, row in enumerate(rows[skipped:], skipped + 1) if row != header or len(row) == 1]
    frame = frame_from_rows(name, header, [rows[number - 1] for number in numbers], numbers)
    frame.attrs["header_row"] = skipped
    notes = [no_header_note(name, next(filter(filled, rows), []))] if at is None else title_notes(name, rows[:at])
    return describe(frame, name, None, notes)
