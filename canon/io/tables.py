"""Reading and writing a table in whichever format its file has."""

import io
import re
from collections.abc import Collection
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from canon.errors import InputError
from canon.io import delimited, excel, frames, jsonl
from canon.io.atomic import atomic_file
from canon.io.headers import header_key
from canon.io.sources import Source, name_of, read_bytes, suffix_of

TABLE_FORMATS = ("csv", "tsv", "xlsx", "jsonl", "parquet")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".parquet", ".pq", *WORKBOOK_SUFFIXES, *JSON_SUFFIXES)
UNREAD_SUFFIXES = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx", ".numbers", ".pages", ".gz", ".7z", ".rar", ".tar")


def container_of(source: Source) -> str:
    """`parquet`, `excel`, `json` or `text`. The first bytes count for more than the name."""
    start, suffix = read_bytes(source, 64), suffix_of(source)
    if suffix in UNREAD_SUFFIXES or start.startswith((b"%PDF-", b"\x1f\x8b", b"{\\rtf")):
        raise InputError(
            f"{name_of(source)} is not a kind of file that Canon reads. "
            "Save it as plain text or CSV, or unpack it if it is compressed."
        )
    if start.startswith(b"PAR1") or suffix in (".parquet", ".pq"):
        return "parquet"
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "excel"
    if suffix in JSON_SUFFIXES or re.match(
        rb'\s*(```\w*\s*)?(\[\s*)?\{\s*"', start.translate(None, b"\0\xef\xbb\xbf\xff\xfe")
    ):
        return "json"
    return "text"


def read_table(
    source: Source, *, encoding: str | None = None, sheet: str | None = None, expected: Collection[str] = ()
) -> pd.DataFrame:
    """Read CSV, TSV, Excel, JSON Lines or Parquet. Every cell is text, and a blank one is "".

    The index holds each row's number in the file. `attrs` holds `source`, `encoding` (None for Excel and Parquet)
    and `notes`, the remarks to show the user. A row with one of the `expected` column names is the header.
    """
    keys = {header_key(name) for name in expected}
    match container_of(source):
        case "parquet":
            from canon.io.parquet import read_parquet

            frame = read_parquet(source)
        case "excel":
            frame = excel.read_excel(source, keys, sheet)
        case "json":
            frame = jsonl.records_frame(jsonl.read_records(source, encoding))
        case _:
            frame = delimited.read_delimited(source, encoding, keys)
    if frame.columns.empty:
        raise InputError(f"{name_of(source)} is empty. It needs a header of column names, and rows below it.")
    return frame


def arrow_table(frame: pd.DataFrame) -> pa.Table:
    """A frame's columns, without its index. A column of mixed types becomes text."""
    columns = []
    for _, series in frame.items():
        try:
            columns.append(pa.array(series, from_pandas=True))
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
            from canon.io.parquet import write_parquet

            write_parquet(table, file)
        case "xlsx":
            excel.write_excel({"Table": table}, file)
        case "jsonl":
            jsonl.write_json_lines(table, file)
        case _:
            delimited.write_delimited(table, file, "\t" if format == "tsv" else ",", for_spreadsheet=for_spreadsheet)
