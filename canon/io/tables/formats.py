"""Reading and writing a table in whichever format its file has."""

import io
from collections.abc import Collection
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from canon.errors import InputError
from canon.io.documents import web_pages
from canon.io.files.atomic import atomic_file
from canon.io.files.containers import container_of
from canon.io.files.limits import MOST_TITLE_ROWS
from canon.io.files.sources import Source, encoding_notes, name_of, read_text
from canon.io.headers import header_key
from canon.io.tables import delimited, excel, frames, jsonl
from canon.io.tables.excel_output import write_excel
from canon.io.tables.header_rows import find_header

TABLE_FORMATS = ("csv", "tsv", "xlsx", "jsonl", "parquet")


def read_table(
    source: Source,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    expected: Collection[str] = (),
    header: bool | None = True,
) -> pd.DataFrame:
    """Read CSV, TSV, Excel, JSON Lines or Parquet. Every cell is text, and a blank one is "".

    The index holds each row's number in the file. `attrs` holds `source`, `encoding` (None for Excel and Parquet)
    and `notes`, the remarks to show the user. The `expected` column names help to find the header and the sheet.
    With `header=False` the columns are called column_1, column_2 and so on; with None, the first row decides.
    """
    (frame,) = read_sheets(source, encoding=encoding, sheet=sheet, expected=expected, header=header).values()
    return frame


def read_sheets(
    source: Source,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    expected: Collection[str] = (),
    header: bool | None = True,
    together: bool = False,
) -> dict[str, pd.DataFrame]:
    """A file's table by the title of its sheet. With `together`, also the other sheets that have its headings."""
    name, keys = name_of(source), {header_key(name) for name in expected if not name.isdecimal()}
    match container_of(source):
        case "parquet":
            from canon.io.tables.parquet import read_parquet

            sheets = {"": read_parquet(source)}
        case "excel":
            sheets = excel.read_excel(source, keys, sheet, header, together)
        case "json":
            sheets = {"": jsonl.records_frame(jsonl.read_records(source, encoding))}
        case "html":
            decoded = read_text(source, encoding)
            rows = web_pages.table_rows(name, decoded.text)
            frame = frames.frame_from_grid(name, rows, find_header(rows[: MOST_TITLE_ROWS + 1], keys, header))
            notes = encoding_notes({name: decoded}) + frame.attrs["notes"]
            sheets = {"": frames.describe(frame, name, decoded.encoding, notes)}
        case "text":
            sheets = {"": delimited.read_delimited(source, encoding, keys, header)}
        case _:
            raise InputError(f"{name} is a document, and a table is needed here. Give a CSV or Excel file.")
    if not sheets or any(frame.columns.empty for frame in sheets.values()):
        raise InputError(f"{name} is empty. It needs a header of column names, and rows below it.")
    return sheets


def arrow_table(frame: pd.DataFrame) -> pa.Table:
    """A frame's columns, without its index. A column of mixed types becomes text."""
    columns = []
    for name, series in frame.items():
        try:
            columns.append(pa.array(series, from_pandas=True))
        except UnicodeEncodeError as error:
            raise frames.half_character(f"The column {name}", error) from None
        except (pa.ArrowException, OverflowError):
            columns.append(pa.array(map(frames.cell_text, series), frames.TEXT))
    return pa.Table.from_arrays(columns, names=[str(name) for name in frame.columns])


def format_of(path: str | Path) -> str:
    """The table format that a file name asks for."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    format = {"ndjson": "jsonl", "pq": "parquet", "txt": "csv", "": "csv"}.get(suffix, suffix)
    if format not in TABLE_FORMATS:
        raise InputError(
            f"{path}: tables cannot be written as .{suffix}. End the name in .{', .'.join(TABLE_FORMATS)}."
        )
    return format


def write_table(
    frame: pd.DataFrame, path: str | Path, *, overwrite: bool = False, for_spreadsheet: bool = False
) -> None:
    """Write a table atomically, in the format of the path's ending.

    Text is written verbatim. With `for_spreadsheet`, CSV and TSV get a byte-order mark, and an apostrophe before
    text that a spreadsheet would run as a formula.
    """
    format = format_of(path)
    with atomic_file(path, overwrite=overwrite) as file:
        _write(frame, file, format, for_spreadsheet)


def table_bytes(frame: pd.DataFrame, format: str = "csv", *, for_spreadsheet: bool = False) -> bytes:
    """What `write_table` would write, for a download."""
    file = io.BytesIO()
    _write(frame, file, format_of(f"table.{format}"), for_spreadsheet)
    return file.getvalue()


def _write(frame: pd.DataFrame, file: BinaryIO, format: str, for_spreadsheet: bool) -> None:
    table = arrow_table(frame)
    match format:
        case "parquet":
            from canon.io.tables.parquet import write_parquet

            write_parquet(table, file)
        case "xlsx":
            write_excel({"Table": table}, file)
        case "jsonl":
            jsonl.write_json_lines(table, file)
        case _:
            delimited.write_delimited(table, file, "\t" if format == "tsv" else ",", for_spreadsheet=for_spreadsheet)
