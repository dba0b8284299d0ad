"""CSV and TSV. Arrow reads a large, regular file; the csv module reads the rest and can name a faulty row."""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import BinaryIO, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.errors import InputError
from canon.io import frames, limits
from canon.io.headers import LIST_HEADINGS, filled, header_key, likely_header, named_header, usual_width
from canon.io.sources import Source, Upload, is_utf8, name_of, open_source, read_bytes, read_text, size_of, unfenced

SEPARATORS = "\t,;|"
NO_SEPARATOR = "\x1f"  # a file with one column: its commas are text
HEAD_BYTES = 1 << 18
ROWS_PER_BATCH = 1 << 16

csv.field_size_limit(limits.MOST_FILE_BYTES)


@dataclass(frozen=True)
class Layout:
    separator: str
    above: list[list[str]]  # the rows before the header
    header: list[str]
    named: bool  # whether the header holds an expected name
    spaced: bool = False  # typed as "a, b, c"

    def rows(self, lines: Iterable[str], *, quoted: bool = True) -> Iterator[list[str]]:
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.separator, strict=True, skipinitialspace=self.spaced, quoting=quoting)


def find_layout(text: str, expected: Collection[str] = ()) -> Layout:
    """Choose the separator and the header row from the start of a file."""
    head = text[:HEAD_BYTES]
    declared = re.match(r'"?sep=(.)"?[\r\n]', head, re.IGNORECASE)  # Excel's own hint
    samples = {separator: _sample(head, separator) for separator in (declared[1] if declared else SEPARATORS)}
    if declared:
        samples[declared[1]][0] = []
    layouts = [
        Layout(separator, rows[:at], rows[at], named=True)
        for separator, rows in samples.items()
        if (at := named_header(rows, expected)) is not None
    ]
    if layouts:
        layout = min(layouts, key=lambda option: (-len(option.header), len(option.above)))
    else:
        layout = _unnamed_layout(samples, _sample(head, NO_SEPARATOR))
    if len(layout.header) == 1:
        return replace(layout, separator=NO_SEPARATOR)
    return replace(layout, spaced=all(cell.startswith(" ") for cell in layout.header[1:]))


def _sample(head: str, separator: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), limits.MOST_TITLE_ROWS + 1))


def _unnamed_layout(samples: dict[str, list[list[str]]], lines: list[list[str]]) -> Layout:
    def regularity(separator: str) -> tuple[bool, int, int]:
        rows = [row for row in samples[separator] if filled(row)]
        split = [row for row in rows if len(row) > 1]
        width, count = usual_width(split)
        heading = bool(rows) and len(rows[0]) > 1 and all(cell.isidentifier() for cell in rows[0])
        return heading or (2 * len(split) >= len(rows) and width > 1), len(split) + count, width

    separator = max(samples, key=regularity)
    rows = samples[separator]
    first = next((row for row in rows if filled(row)), [""])
    is_list = len(first) == 1 and header_key(first[0]) in LIST_HEADINGS
    if is_list or not regularity(separator)[0]:
        separator, rows = NO_SEPARATOR, lines
    at = likely_header(rows)
    return Layout(separator, rows[:at], rows[at] if rows else [], named=False)


def read_delimited(source: Source, encoding: str | None, expected: Collection[str]) -> pd.DataFrame:
    name = name_of(source)
    if (
        encoding is None
        and size_of(source) > HEAD_BYTES
        and is_utf8(head := read_bytes(source, HEAD_BYTES), whole=False)
    ):
        frame = _read_regular(source, find_layout(head.decode("utf-8-sig", "ignore"), expected))
        if frame is not None:
            return frame
    text, read_as = read_text(source, encoding)
    tried, encoding = encoding is None and read_as == "utf-8", read_as
    text = unfenced(text).removesuffix("\x1a")  # the end-of-file mark of old Windows programs
    layout = find_layout(text, expected)
    if len(text) > HEAD_BYTES and not tried:
        frame = _read_regular(Upload(name, text.encode()), layout)
        if frame is not None:
            frame.attrs["encoding"] = encoding
            return frame
    rows = _parse(name, text, layout)
    del text
    skipped, width = len(layout.above) + 1, len(layout.header)
    frames.check_size(name, width, len(rows))
    kept, numbers, short, repeats, problems = [], [], [], [], []
    for number, row in enumerate(islice(rows, skipped, None), skipped + 1):
        if len(row) != width:
            if not filled(row):
                continue
            if filled(row[width:]):
                problems.append(
                    f"{name}, row {number}: {len(row)} cells under a header of {width}. "
                    f"Put double quotes around a cell that holds {layout.separator!r}, or name the extra column."
                )
            if len(row) < width:
                short.append(number)
            row = [*row, *[""] * width][:width]
        if row == layout.header and width > 1:
            repeats.append(number)
        else:
            kept.append(row)
            numbers.append(number)
    if problems:
        raise InputError(problems)
    notes = frames.title_notes(name, layout.above)
    if short:
        notes.append(f"{name}, {frames.some_rows(short)}: fewer cells than the header, so the last ones are blank.")
    if repeats:
        notes.append(f"{name}, {frames.some_rows(repeats)}: the header again, left out.")
    frame = frames.frame_from_rows(name, rows[skipped - 1][:width] if rows else [], kept, numbers)
    frame.attrs["header_row"] = skipped
    return frames.describe(frame, name, encoding, notes)


def _parse(name: str, text: str, layout: Layout) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(layout.rows(io.StringIO(text, newline="")))
    except csv.Error:
        if layout.separator not in ("\t", NO_SEPARATOR):
            raise InputError(
                f"{name}, row {len(rows) + 1}: a cell opens with a double quote but does not end with one. "
                'Close it, and write a quote inside it as "".'
            ) from None
        # Tab-separated files and plain lists are often written with no quoting at all.
        return list(layout.rows(io.StringIO(text, newline=""), quoted=False))
    return rows


def _read_regular(source: Source, layout: Layout) -> pd.DataFrame | None:
    """Stream a UTF-8 file into Arrow columns, or return None if any row needs a closer look."""
    from pyarrow import csv as arrow_csv

    name, skipped = name_of(source), len(layout.above) + 1
    frames.check_size(name, len(layout.header))
    if (
        layout.spaced
        or not layout.header
        or any(re.search("[\r\n]", "".join(r)) for r in [*layout.above, layout.header])
    ):
        return None
    keys = [str(position) for position in range(len(layout.header))]
    try:
        with open_source(source) as file:
            table = arrow_csv.read_csv(
                file,
                arrow_csv.ReadOptions(column_names=keys, skip_rows=skipped, block_size=1 << 22),
                arrow_csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(keys, frames.TEXT), strings_can_be_null=False),
            )
        # Arrow forgives a stray quote, which can swallow the rows after it.
        if layout.separator in ("\t", NO_SEPARATOR) or any(_holds(column, b"\r\n") for column in table.columns):
            with io.TextIOWrapper(open_source(source), "utf-8-sig", newline="") as lines:
                deque(layout.rows(lines), maxlen=0)
    except (pa.ArrowInvalid, csv.Error, UnicodeDecodeError):
        return None
    if len(keys) > 1 and all(pc.index(table[at], layout.header[at]).as_py() >= 0 for at in (0, 1)):
        return None  # the header may be repeated
    frame = frames.frame_from_columns(name, layout.header, table.columns, np.arange(len(table)) + skipped + 1)
    frame.attrs["header_row"] = skipped
    return frames.describe(frame, name, "utf-8", frames.title_notes(name, layout.above))


def _joined(column: pa.Array) -> pa.Buffer:
    """The UTF-8 bytes of all cells of a text array, without a copy."""
    _, offsets, data = column.buffers()
    if not len(column) or data is None:
        return pa.py_buffer(b"")
    ends = np.frombuffer(offsets, np.int64, count=column.offset + len(column) + 1)
    return data[ends[column.offset] : ends[-1]]


def _holds(column: frames.Column, marks: bytes) -> bool:
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    return any(mark in data for data in (_joined(chunk).to_pybytes() for chunk in chunks) for mark in marks)


def write_delimited(table: pa.Table, file: BinaryIO, separator: str, *, for_spreadsheet: bool) -> None:
    """Write a table, quoting only the cells that need it (Arrow's own writer quotes all text)."""
    if for_spreadsheet:
        file.write("\ufeff".encode())  # without it, Excel reads UTF-8 as the system's code page
    header = [pa.array([name], frames.TEXT) for name in table.column_names]
    _write_rows(header, file, separator, for_spreadsheet)
    for batch in table.to_batches(ROWS_PER_BATCH):
        _write_rows([frames.text_column(column) for column in batch.columns], file, separator, for_spreadsheet)


def _write_rows(columns: list[pa.Array], file: BinaryIO, separator: str, for_spreadsheet: bool) -> None:
    def join(*parts: pa.Array | str, between: str = "") -> pa.Array:
        return pc.binary_join_element_wise(
            *(pa.scalar(part, frames.TEXT) if isinstance(part, str) else part for part in (*parts, between))
        )

    # A spreadsheet may split on another separator than ours, and a lone column shows none.
    marks = '"\r\n' + (SEPARATORS if for_spreadsheet or len(columns) == 1 else separator)
    cells = []
    for column in columns:
        if for_spreadsheet:
            formula = pc.match_substring_regex(column, r"^(\s*[=+\-@＝＋－＠]|[\t\r])")
            number = pc.match_substring_regex(column, r"^-\d+(\.\d+)?(e[+-]?\d+)?$")
            column = pc.if_else(pc.and_not(formula, number), join("'", column), column)
        if _holds(column, marks.encode()):
            escaped = pc.replace_substring(column, '"', '""') if _holds(column, b'"') else column
            column = pc.if_else(pc.match_substring_regex(column, f"[{marks}]"), join('"', escaped, '"'), column)
        cells.append(column)
    if cells:
        cells[-1] = join(cells[-1], "\n")
        file.write(_joined(join(*cells, between=separator)))
